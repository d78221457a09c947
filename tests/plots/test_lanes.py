import html

from PySide6.QtCore import QEvent
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QApplication, QToolTip

import apstudio as ap
from apstudio.plots.labels import row_height


def choose(bench, node):
    menu = bench.plots.toolbar.nodes_menu
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text() == node).trigger()
    bench.settle()


def test_an_empty_project_says_what_to_do_until_a_field_is_drawn(open_bench):
    bench = open_bench(ap.Project())
    assert bench.plots.placeholder.isVisible()
    assert "palette" in bench.plots.placeholder.text()
    bench.project.add("AF", "associative")
    bench.edited()
    assert bench.lanes() == ["AF"]
    assert not bench.plots.placeholder.isVisible()
    assert "Step" in bench.plots.toolbar.hover_label.text()


def test_each_new_node_gets_a_lane_but_a_large_paste_only_a_few(bench):
    for number in range(5):
        bench.project.add(f"BF{number}", "buffer")
        bench.edited()
    assert bench.lanes() == ["DF", "BF0", "BF1", "BF2", "BF3", "BF4"]
    for number in range(5, 100):
        bench.project.add(f"BF{number}", "buffer")
    bench.edited()
    assert len(bench.lanes()) == 6 + 8


def test_what_a_field_has_learned_gets_the_bands_first(open_bench):
    project = ap.Project()
    project.add("CU", "coder")
    project.add("AF", "associative")
    project.link("CU", "AF")
    bench = open_bench(project)
    bench.plots.resize(780, 120)
    for name, label in (("cat", None), ("fur", "pet")):
        bench.take([ap.present("CU", name)], [ap.learn("AF", label=label)], [ap.reset("AF")])
    for number in range(12):
        bench.take([ap.present("CU", f"other {number}")], [ap.reset("AF")])
    assert {"cat", "pet"} <= set(bench.labels()[:3])
    assert len(bench.labels()) < 10


def test_three_lanes_of_four_bands_fit_a_small_panel_and_hovering_moves_nothing(bench, qtbot):
    for name in ("A", "B"):
        bench.project.add(name, "difference")
        bench.project.link("CU", name)
    bench.edited()
    bench.plots.resize(560, 19 * row_height())
    names = [f"<b>a very long name that no margin could hold, number {number}" for number in range(4)]
    bench.show(*names)
    lane = bench.plots.lanes[2]
    assert sorted(bench.labels(2)[:4]) == names
    assert not bench.plots.scroller.verticalScrollBar().isVisible()
    before = lane.mapTo(bench.plots, lane.rect().bottomRight())
    qtbot.mouseMove(lane.plot.viewport(), lane.cell(0, 1).center())
    qtbot.waitUntil(lambda: "overlap" in bench.plots.toolbar.hover_label.text())
    bench.settle()
    assert lane.mapTo(bench.plots, lane.rect().bottomRight()) == before
    point = lane.margin.label_rect(0).center()
    QApplication.sendEvent(lane.margin, QHelpEvent(QEvent.Type.ToolTip, point, lane.mapToGlobal(point)))
    assert html.escape(bench.labels(2)[0]) in QToolTip.text()


def test_a_renamed_node_keeps_its_lane_and_a_deleted_one_returns_with_undo(bench):
    bench.plots.show_node("CU")
    bench.project.rename("CU", "Eye")
    bench.edited()
    assert bench.lanes() == ["Eye", "DF"]
    with bench.project.transaction() as changes:
        bench.project.remove("Eye")
    bench.edited()
    assert bench.lanes() == ["DF"]
    bench.project.revert(changes)
    bench.edited()
    bench.take([ap.present("Eye", "round")])
    assert bench.ink("Eye", "round", bench.runner.snapshot.clock).min() > 0.95


def test_a_node_taken_out_in_the_menu_stays_out(bench):
    choose(bench, "DF")
    bench.edited()
    assert bench.plots.request.rasters == ()
    assert "Nodes" in bench.plots.placeholder.text()
    choose(bench, "CU")
    assert bench.lanes() == ["CU"]


def test_lanes_that_do_not_fit_scroll_and_the_ruler_stays_under_them(bench):
    for number in range(15):
        bench.project.add(f"BF{number}", "buffer")
    bench.edited()
    for number in range(15):
        bench.plots.show_node(f"BF{number}")
    bench.settle()
    first, last = bench.plots.lanes[0], bench.plots.lanes[-1]
    assert first.margin.visibleRegion().isEmpty()
    assert last.margin.visibleRegion().boundingRect().height() == last.height()
    assert bench.plots.footer.ruler.width() == last.plot.width()
