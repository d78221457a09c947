from itertools import combinations

from PySide6.QtCore import QMimeData, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QPlainTextEdit, QTreeWidget, QWidget

from apstudio.app.canvas_commands.clipboard import MIME_TYPE
from apstudio.formats.projects.project_toml import dumps
from apstudio.model.project import Project
from tests.canvas.hand import drag, port_point


def ends(user):
    return [link.ends for link in user.document.diagram.links]


def places(user, *ids):
    return [user.document.project.node(each).at for each in ids]


def test_a_structure_is_built_from_the_keyboard_alone(user, pick):
    QTest.keyClick(user.canvas, "c")
    pick("oder")
    user.keys("Ctrl+L")
    pick("new")
    pick("AF")
    assert ends(user) == [("CU1", "AF1")]
    user.keys("F2")
    QTest.keyClicks(QApplication.focusWidget(), "Words")
    user.keys("Return")
    user.keys("Ctrl+Left")
    user.keys("Ctrl+J")
    pick("words")
    assert [link.ends for link in user.canvas.selected_links()] == [("CU1", "Words")]
    user.keys("Del")
    assert not ends(user)


def test_typing_inside_a_node_names_the_new_one(inside, pick):
    QTest.keyClick(inside.canvas, "S")
    pick("oil quality")
    assert inside.canvas.selected_nodes()[0].label == "Soil quality"


def test_a_link_dropped_on_nothing_makes_its_target_in_one_step(tiny, pick):
    first = dumps(tiny.document.project)
    drag(tiny.canvas, port_point(tiny.canvas, "AF"), tiny.canvas.node_point("BF") + QPoint(0, 100), "i")
    pick("diff")
    assert (ends(tiny)[-1], tiny.document.project.links[-1].effect) == (("AF", "DF1"), "inhibit")
    tiny.keys("Ctrl+Z")
    assert dumps(tiny.document.project) == first


def test_either_end_of_a_link_is_moved(tiny, pick):
    canvas = tiny.canvas
    item = canvas.diagram_scene.links[tiny.document.project.links[0].serial]
    drag(canvas, canvas.view_point(item.curve.end - 9), canvas.node_point("BF"))
    assert ends(tiny)[0] == ("CU", "BF")
    drag(canvas, canvas.view_point(item.curve.start + 18 * item.curve.heading(0)), canvas.node_point("BF"))
    assert (item.link.ends, item.link.open) == (("BF", "BF"), "gated")
    tiny.keys("Ctrl+Shift+L")
    pick("AF")
    assert ends(tiny)[0] == ("BF", "AF")


def test_copies_keep_inner_links_and_cross_to_another_project(football):
    football.document.project.program = ""
    football.canvas.select(["Buffer", "Objects"])
    football.keys("Ctrl+D")
    assert ends(football)[8:] == [("Buffer1", "Objects1")] * 2
    football.keys("Ctrl+X")
    assert len(ends(football)) == 8
    football.document.open(Project())
    football.keys("Ctrl+V")
    assert [(link.ends, link.effect) for link in football.document.project.links] == [
        (("Buffer1", "Objects1"), "excite"),
        (("Buffer1", "Objects1"), "inhibit"),
    ]


def test_what_does_not_belong_is_not_pasted(inside):
    said = []
    inside.notifier.status.connect(said.append)
    inside.keys("Ctrl+A")
    inside.keys("Ctrl+C")
    inside.keys("Ctrl+V")
    assert (inside.canvas.selected_nodes()[0].label, len(ends(inside))) == ("Rain 2", 4)
    inside.keys("Alt+Up")
    inside.keys("Ctrl+V")
    assert "cannot stand here" in said[-1]
    content = QMimeData()
    content.setData(MIME_TYPE, b'{"nodes": 3}')
    QApplication.clipboard().setMimeData(content)
    inside.keys("Ctrl+V")
    assert "not a part of a diagram" in said[-1]
    assert len(inside.document.project.nodes) == 1
    QApplication.clipboard().clear()


def test_many_are_edited_at_once(football):
    project = football.document.project
    football.canvas.select(["Names", "Buffer"])
    assert football.find(QLineEdit, "inspector", "label").placeholderText() == "several values"
    football.enter("assembly", "64")
    assert [node.options for node in project.nodes if node.options] == [{"assembly": 64}] * 2
    assert project.node("Names").label == "AF(N)"
    football.keys("Ctrl+Z")
    assert not any(node.options for node in project.nodes)


def test_aligning_distributing_nudging_and_snapping(football):
    three = ("FeatureCoder", "Names", "Objects")
    football.canvas.select(three)
    football.keys("Alt+W")
    football.keys("Alt+X")
    assert places(football, *three) == [(0, 130), (390, 130), (780, 130)]
    for key in ("Right", "Right", "Shift+Down"):
        football.keys(key)
    assert places(football, "Names") == [(400, 195)]
    football.keys("Ctrl+Z")
    assert places(football, "Names") == [(390, 130)]
    football.keys("Alt+S")
    football.canvas.select([])
    start = football.canvas.node_point("Features")
    drag(football.canvas, start, start + QPoint(47, 9))
    assert places(football, "Features") == [(325, 0)]


def test_nodes_and_commands_are_found_by_typing(football, pick):
    football.keys("Ctrl+F")
    pick("af(o)")
    assert football.document.selection.nodes == ("Objects",)
    football.keys("Ctrl+K")
    QTest.keyClicks(QApplication.activePopupWidget().line, "dupl")
    assert QApplication.activePopupWidget().entries[0].detail == "Ctrl+D"
    pick()
    assert football.document.selection.nodes == ("Objects1",)


def test_a_drag_at_the_edge_scrolls(tiny, qtbot):
    canvas, viewport = tiny.canvas, tiny.canvas.viewport()
    edge = QPoint(viewport.width() - 2, 100)
    QTest.mousePress(viewport, Qt.MouseButton.LeftButton, pos=canvas.node_point("AF"))
    QTest.mouseMove(viewport, edge)
    qtbot.waitUntil(lambda: canvas.node_point("CU").x() < -50)
    QTest.mouseRelease(viewport, Qt.MouseButton.LeftButton, pos=edge)
    assert (canvas.node_point("AF") - edge).manhattanLength() <= 3


def test_copies_never_land_on_other_nodes(football):
    football.canvas.select(["Features"])
    for key in ("Ctrl+D", "Ctrl+A", "Ctrl+C", "Ctrl+V", "Ctrl+V"):
        football.keys(key)
    items = football.canvas.diagram_scene.nodes.values()
    assert len(items) == 21
    assert not any(one.box().intersects(other.box()) for one, other in combinations(items, 2))
    QApplication.clipboard().clear()


def test_naming_gives_the_keyboard_back_unless_the_name_is_refused(football):
    football.canvas.select(["Buffer"])
    football.keys("F2")
    QTest.keyClicks(QApplication.focusWidget(), "Names")
    football.keys("Return")
    assert not football.canvas.hasFocus()
    QTest.keyClicks(QApplication.focusWidget(), "2")
    football.keys("Esc")
    assert football.canvas.hasFocus()
    assert football.document.selection.nodes == ("Buffer",)
    football.keys("Ctrl+T")
    QTest.keyClicks(QApplication.focusWidget(), "Keep this")
    football.keys("Esc")
    assert football.canvas.hasFocus()
    assert [note.text for note in football.document.project.annotations.notes] == ["Keep this"]


def test_a_node_nudged_past_the_edge_moves_the_view_only_as_far(football):
    canvas = football.canvas
    canvas.select(["Objects"])
    before = canvas.node_point("Objects")
    for _time in range(3):
        football.keys("Shift+Right")
    assert canvas.visible_area().contains(canvas.diagram_scene.node_item("Objects").box())
    assert (canvas.node_point("Objects") - before).manhattanLength() < 20


def test_a_command_that_cannot_run_now_is_still_explained(football):
    football.keys("Ctrl+K")
    chooser = QApplication.activePopupWidget()
    QTest.keyClicks(chooser.line, "align left")
    assert "Line up" in chooser.findChild(QLabel).text()
    chooser.close()


def test_a_short_form_is_not_spread_over_a_tall_inspector(football):
    football.keys("F4")
    football.keys("Ctrl+T")
    box = football.find(QPlainTextEdit, "inspector", "text")
    assert box.mapTo(football.find(QWidget, "inspector"), QPoint()).y() < 8 * box.fontMetrics().lineSpacing()


def test_a_click_on_a_command_that_cannot_run_runs_no_other(football):
    football.select("Names")
    first = dumps(football.document.project)
    football.keys("Ctrl+K")
    chooser = QApplication.activePopupWidget()
    QTest.keyClicks(chooser.line, "group")
    listed = chooser.findChild(QTreeWidget)
    [ungroup] = listed.findItems("Ungroup", Qt.MatchFlag.MatchExactly)
    football.click(listed.viewport(), listed.visualItemRect(ungroup).center())
    assert dumps(football.document.project) == first
    chooser.close()


def test_the_start_of_a_word_goes_before_its_middle(football):
    football.keys("Ctrl+K")
    chooser = QApplication.activePopupWidget()
    QTest.keyClicks(chooser.line, "light")
    assert chooser.entries[0].title.endswith("Light")
    chooser.close()
