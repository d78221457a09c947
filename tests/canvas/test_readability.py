"""Pointing, dropping, typing a weight and filtering, with the mouse and keys."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import apstudio as ap
from apstudio.canvas.figure import DiagramFigure, save_figure
from apstudio.canvas.scene.scene import ViewFilter
from apstudio.model.arranging.layout import lay_out
from tests.canvas.hand import port_point
from tests.canvas.test_geometry import faults, interior_of, random_map


def open_map(desk):
    return desk.open(interior_of(ap.CognitiveMap.from_links([("Rain", "Crops", 1), ("Crops", "Price", -1)])))


def test_a_number_typed_after_drawing_a_link_is_its_weight(desk):
    inner = open_map(desk).project
    desk.draw("C3", "C1")
    QTest.keyClicks(desk.canvas, "-0,85")
    QTest.keyClick(desk.canvas, Qt.Key.Key_Backspace)
    QTest.keyClick(desk.canvas, Qt.Key.Key_Return)
    assert (len(inner.nodes), inner.links[-1].options["weight"]) == (3, -0.8)
    QTest.keyClicks(desk.canvas, "0.3")
    QTest.keyClick(desk.canvas, Qt.Key.Key_Escape)
    assert inner.links[-1].options["weight"] == -0.8
    messages = []
    desk.canvas.status.connect(messages.append)
    QTest.keyClicks(desk.canvas, "0\r")
    assert "zero" in messages[-1]
    desk.undo_stack.undo()
    assert inner.links[-1].options["weight"] == 0.5


def test_a_number_typed_for_a_link_into_empty_space_is_its_weight_too(desk):
    inner = open_map(desk).project
    for name, typed, weight in (("Concept 1", "0.8\r", 0.8), ("Tax", "Tax\r-0.2\r", -0.2)):
        desk.drag(
            port_point(desk.canvas, "C1"), desk.canvas.node_point("C2") + QPoint(0, round(200 * weight - 60))
        )
        for character in typed:
            QTest.keyClicks(
                popup.focusWidget() if (popup := QApplication.activePopupWidget()) else desk.canvas, character
            )
        assert (inner.nodes[-1].label, inner.links[-1].options["weight"]) == (name, weight)


def test_dropped_nodes_cover_no_other_and_their_link_shows(trio):
    canvas = trio.canvas
    trio.drop_kind("buffer", canvas.node_point("AF") + QPoint(40, 10))
    trio.drag(canvas.node_point("CU"), canvas.node_point("BF") - QPoint(150, 0))
    for item in trio.scene.nodes.values():
        assert canvas.hit_at(port_point(canvas, item.node.id))[:2] == ("port", item)
    trio.draw("CU", "BF")
    assert faults(trio.scene, all_labels=True) == []
    # The link is selected and starts at the dot, which must still start a new link.
    trio.draw("CU", "AF")
    assert [link.target for link in trio.project.links] == ["BF", "AF"]


def test_a_drag_that_begins_at_the_edge_does_not_scroll_until_it_leaves_the_view(trio, qtbot):
    canvas = trio.canvas
    canvas.pan(QPoint(trio.viewport.width() - 8 - port_point(canvas, "AF").x(), 0))
    before, start = canvas.viewpoint().scroll, port_point(canvas, "AF")
    trio.hold(start, start + QPoint(3, 30))
    qtbot.wait(450)
    assert canvas.viewpoint().scroll == before
    QTest.mouseMove(trio.viewport, start + QPoint(30, 30))
    qtbot.waitUntil(lambda: canvas.viewpoint().scroll != before)
    QTest.keyClick(canvas, Qt.Key.Key_Escape)
    trio.release(start)


def test_pointing_at_a_node_brings_out_its_links_and_their_hidden_labels(desk, qtbot):
    scene = desk.open(random_map(10, 25)).scene
    scene.set_view_filter(ViewFilter(link_labels=False))
    scene.finish_routing()
    own = {link.serial for link in desk.project.links_at("C1")}
    before = desk.picture()
    QTest.mouseMove(desk.viewport, desk.canvas.node_point("C1"))
    qtbot.waitUntil(lambda: {serial for serial, item in scene.links.items() if item.label_shown} == own)
    assert faults(scene, all_labels=False) == []
    assert desk.picture() != before
    QTest.mouseMove(desk.viewport, QPoint(1, desk.viewport.height() - 1))
    qtbot.waitUntil(lambda: desk.picture() == before)


def test_a_filter_changes_the_view_and_the_figure_but_not_the_map(desk, tmp_path):
    scene, canvas = desk.open(random_map(30, 80)).scene, desk.canvas
    hidden = {f"C{number}" for number in range(9, 31)}
    weak = {link.serial for link in desk.project.links if abs(link.options["weight"]) < 0.2}
    places = lay_out(desk.project, sorted(set(desk.project.graph) - hidden), hidden_links=weak)
    scene.set_view_filter(ViewFilter(hidden, weak, {"C1": "#12ab34"}, {"C1": 1.5}, places=places))
    canvas.fit()
    desk.drag(canvas.node_point("C2"), canvas.node_point("C2") + QPoint(0, 20))
    canvas.select_all()
    assert set(desk.selected()) == set(desk.project.graph) - hidden
    assert not any(
        link.serial in weak or hidden & {link.source, link.target} for link in canvas.selected_links()
    )
    save_figure(DiagramFigure(desk.project, view_filter=scene.view_filter), tmp_path / "map.svg")
    svg = (tmp_path / "map.svg").read_text("utf-8")
    assert "#12ab34" in svg
    assert svg.count("Concept") == 8
    assert desk.undo_stack.count() == 0
    scene.select([])
    scene.set_view_filter(ViewFilter())
    assert faults(scene, all_labels=False) == []
    assert all(item.isVisible() for item in (*scene.nodes.values(), *scene.links.values()))


def test_a_note_that_moves_with_the_nodes_of_a_filtered_view_is_stored(desk):
    scene, canvas = desk.open(random_map(10, 25)).scene, desk.canvas
    canvas.edits.add_note(-900 - 900j)
    stored = [node.at for node in desk.project.nodes]
    scene.set_view_filter(ViewFilter(places=lay_out(desk.project, desk.project.graph)))
    canvas.select_all()
    QTest.keyClick(canvas, Qt.Key.Key_Right)
    assert desk.project.annotations.notes[0].at == (-895, -900)
    assert [node.at for node in desk.project.nodes] == stored
