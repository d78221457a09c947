import random

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QShortcut, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from apstudio.formats.projects.project_toml import dumps, loads
from apstudio.model.kinds import KINDS
from apstudio.model.project import Project
from tests.canvas.hand import LEFT, PLAIN, gate_point, hold_kind, kind_point, port_point

RIGHT, MIDDLE = Qt.MouseButton.RightButton, Qt.MouseButton.MiddleButton
CTRL = Qt.KeyboardModifier.ControlModifier
CORNER = QPoint(5, 5)


def links(desk):
    return [(link.source, link.target, link.effect, link.shift) for link in desk.project.links]


def turn_wheel(desk, position, modifier):
    where, phase = QPointF(position), Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(
        where, where, QPoint(), QPoint(0, 240), Qt.MouseButton.NoButton, modifier, phase, False
    )
    QApplication.sendEvent(desk.viewport, event)


def test_a_kind_lands_where_it_is_dropped(desk):
    desk.drop_kind("coder", QPoint(150, 200))
    desk.drop_kind("coder", QPoint(400, 300))
    assert desk.canvas.node_point("CU1") == QPoint(150, 200)
    assert desk.canvas.node_point("CU2") == QPoint(400, 300)
    assert desk.selected() == ["CU2"]


def test_a_ghost_follows_the_pointer_until_escape(desk):
    end = hold_kind(desk.kinds, "buffer", desk.canvas, QPoint(300, 300))
    [ghost] = desk.findChildren(QLabel, options=Qt.FindChildOption.FindDirectChildrenOnly)
    assert ghost.isVisible()
    assert ghost.geometry().contains(desk.viewport.mapTo(desk, QPoint(300, 300)))
    QTest.keyClick(desk.kinds, Qt.Key.Key_Escape)
    assert not ghost.isVisible()
    QTest.mouseRelease(desk.kinds.viewport(), LEFT, PLAIN, end)
    desk.drop_kind("buffer", QPoint(-60, 400))
    assert not desk.project.nodes


@pytest.mark.parametrize("size", [(1100, 700), (760, 360)])
def test_double_click_and_enter_add_nodes_in_view_and_apart(desk, size):
    desk.resize(*size)
    QApplication.processEvents()
    QTest.mouseDClick(desk.kinds.viewport(), LEFT, PLAIN, kind_point(desk.kinds, "buffer"))
    desk.kinds.setCurrentRow(1)
    for _time in range(4):
        QTest.keyClick(desk.kinds, Qt.Key.Key_Return)
    assert [node.id for node in desk.project.nodes] == ["BF1", "CU1", "CU2", "CU3", "CU4"]
    for item in desk.scene.nodes.values():
        assert desk.canvas.visible_area().contains(item.sceneBoundingRect())
        assert not item.collidingItems()


@pytest.mark.parametrize(
    ("keys", "effect", "shift"),
    [
        ("", "excite", 0),
        ("i", "inhibit", 0),
        ("x", "excite", "cross"),
        ("x12i", "inhibit", 12),
        ("iixx", "excite", 0),
    ],
)
def test_keys_choose_the_link_being_drawn_and_only_that_one(trio, keys, effect, shift):
    trio.draw("AF", "BF", keys)
    trio.draw("CU", "AF")
    assert links(trio) == [("AF", "BF", effect, shift), ("CU", "AF", "excite", 0)]


def test_the_mouse_alone_chooses_effect_and_shift(trio):
    bar = trio.canvas.link_bar
    QTest.mouseClick(bar.inhibit, LEFT)
    QTest.mouseClick(bar.shifted, LEFT)
    trio.draw("AF", "BF")
    QTest.mouseClick(bar.crossed, LEFT)
    end = trio.canvas.node_point("AF")
    trio.hold(port_point(trio.canvas, "BF"), end)
    QTest.mouseClick(trio.viewport, RIGHT, PLAIN, end)
    trio.release(end)
    assert links(trio) == [("AF", "BF", "inhibit", 1), ("BF", "AF", "inhibit", "cross")]


def test_a_target_that_refuses_says_why_and_the_others_light_up(trio, qtbot):
    canvas, end = trio.canvas, trio.canvas.node_point("CU")
    trio.hold(port_point(canvas, "AF"), end)
    assert canvas.hint.isVisible()
    assert "takes no input" in canvas.hint.text()
    assert [item.target_state for item in trio.scene.nodes.values()] == ["refused", "possible", "possible"]
    with qtbot.waitSignal(canvas.status, check_params_cb=lambda text: "takes no input" in text):
        trio.release(end)
    assert not links(trio)
    assert not canvas.hint.isVisible()


def test_a_twin_link_is_refused_until_its_effect_is_changed(trio):
    trio.draw("AF", "BF")
    end = trio.canvas.node_point("BF")
    trio.hold(port_point(trio.canvas, "AF"), end)
    assert "already a link" in trio.canvas.hint.text()
    QTest.keyClick(trio.canvas, "i")
    assert "inhibitory" in trio.canvas.hint.text()
    trio.release(end)
    assert len(links(trio)) == 2


def test_a_self_link_takes_a_drag_and_not_a_click(trio):
    port = port_point(trio.canvas, "AF")
    trio.click(port)
    trio.drag(port, port - QPoint(12, 0))
    assert not links(trio)
    trio.draw("AF", "AF")
    assert links(trio) == [("AF", "AF", "excite", 0)]


def test_a_link_joins_the_ports_it_was_drawn_between(trio, two_ported):
    trio.project.add("P", two_ported, at=(0, 240))
    trio.drag(port_point(trio.canvas, "P", "y"), trio.canvas.node_point("BF"))
    trio.drag(port_point(trio.canvas, "CU"), trio.canvas.node_point("P") - QPoint(60, 20))
    assert [link.ends for link in trio.project.links] == [("P.y", "BF"), ("CU", "P.x")]


@pytest.mark.parametrize("start", ["port", "node", "empty"])
def test_escape_leaves_no_trace_of_a_drag_even_if_the_window_uses_the_key(trio, start):
    canvas, before = trio.canvas, trio.picture()
    QShortcut(Qt.Key.Key_Escape, trio)
    canvas.setFocus()
    end = canvas.node_point("BF")
    trio.hold(
        {"port": port_point(canvas, "AF"), "node": canvas.node_point("AF"), "empty": CORNER}[start], end
    )
    assert trio.picture() != before
    QTest.keyClick(canvas, Qt.Key.Key_Escape)
    trio.release(end)
    trio.click(CORNER)
    assert trio.picture() == before
    assert trio.undo_stack.count() == 0


def test_selecting(trio):
    canvas = trio.canvas
    trio.draw("CU", "AF")
    trio.click(canvas.node_point("CU"))
    trio.click(canvas.node_point("BF"), CTRL)
    assert (trio.selected(), canvas.selected_links()) == (["CU", "BF"], [])
    trio.click(canvas.node_point("CU"), Qt.KeyboardModifier.ShiftModifier)
    assert trio.selected() == ["BF"]
    trio.click(gate_point(canvas, trio.project.links[0].serial))
    assert (trio.selected(), canvas.selected_links()) == ([], trio.project.links)
    trio.drag(CORNER, canvas.node_point("AF") + QPoint(0, 70))
    assert (trio.selected(), canvas.selected_links()) == (["CU", "AF"], trio.project.links)
    trio.click(CORNER)
    assert (trio.selected(), canvas.selected_links()) == ([], [])


def test_moving_several_nodes_is_one_step(trio):
    start = trio.canvas.node_point("AF")
    trio.canvas.select_all()
    trio.drag(start, start + QPoint(40, -30))
    assert [node.at for node in trio.project.nodes] == [(40, -30), (340, -30), (340, 210)]
    trio.undo_stack.undo()
    assert trio.canvas.node_point("AF") == start
    assert not trio.undo_stack.canUndo()


def test_deleting_takes_the_links_along_and_can_be_declined_or_undone(football):
    before = football.picture()
    football.click(football.canvas.node_point("Buffer"))
    football.editor.guard = lambda changes: False
    QTest.keyClick(football.canvas, Qt.Key.Key_Delete)
    assert football.selected() == ["Buffer"]
    football.editor.guard = lambda changes: True
    QTest.keyClick(football.canvas, Qt.Key.Key_Delete)
    assert (len(football.scene.nodes), len(football.scene.links)) == (5, 4)
    football.undo_stack.undo()
    assert football.picture() == before


def test_an_undo_in_the_middle_of_a_drag_ends_it(desk):
    desk.drop_kind("buffer", QPoint(200, 200))
    desk.hold(QPoint(200, 200), QPoint(300, 300))
    desk.undo_stack.undo()
    desk.release(QPoint(300, 300))
    assert not desk.scene.items()


def test_a_gate_is_clicked_and_a_node_activated(trio, qtbot):
    trio.draw("AF", "BF")
    serial = trio.project.links[0].serial
    with qtbot.waitSignal(trio.canvas.gate_clicked) as clicked:
        trio.click(gate_point(trio.canvas, serial))
    with qtbot.waitSignal(trio.canvas.node_activated) as activated:
        QTest.mouseDClick(trio.viewport, LEFT, PLAIN, trio.canvas.node_point("BF"))
    assert (clicked.args, activated.args) == ([serial], ["BF"])
    trio.project.edit_link(trio.project.links[0], open="always")
    with qtbot.assertNotEmitted(trio.canvas.gate_clicked):
        trio.click(gate_point(trio.canvas, serial))


def test_zooming_panning_and_fitting(trio):
    canvas, home = trio.canvas, trio.canvas.node_point("CU")
    turn_wheel(trio, home, CTRL)
    assert canvas.zoom > 1.4
    assert (canvas.node_point("CU") - home).manhattanLength() <= 2
    start = canvas.node_point("CU")
    trio.drag(start, start + QPoint(30, 10), MIDDLE)
    QTest.keyPress(canvas, Qt.Key.Key_Space)
    trio.drag(start, start + QPoint(20, 10))
    QTest.keyRelease(canvas, Qt.Key.Key_Space)
    turn_wheel(trio, start, PLAIN)
    assert canvas.node_point("CU") == start + QPoint(50, 140)
    canvas.fit()
    assert (canvas.zoom, canvas.node_point("CU")) == (1, home)
    assert trio.undo_stack.count() == 0


def test_reveal_scrolls_to_a_node_out_of_view(trio):
    trio.project.add("Far", "buffer", at=(9000, -4000))
    trio.canvas.reveal("Far")
    assert trio.selected() == ["Far"]
    assert trio.viewport.rect().contains(trio.canvas.node_point("Far"))


def test_automatic_places_dirty_nothing_never_jump_and_are_saved_with_a_move(desk):
    project = Project()
    for name in "ABC":
        project.add(name, "buffer")
    project.link("A", "B")
    first = dumps(project)
    places = desk.open(project).scene.places()
    assert dumps(project) == first
    with desk.editor.edit("Rework"):
        project.link("C", "A")
        project.rename("B", "Z")
        project.add("D", "buffer")
    assert desk.scene.places()[:3] == places
    desk.drag(desk.canvas.node_point("A"), desk.canvas.node_point("A") + QPoint(0, -50))
    moved, saved = desk.scene.places(), dumps(project)
    desk.undo_stack.setIndex(0)
    assert desk.scene.places() == places
    assert desk.open(loads(saved, "saved")).scene.places() == moved


def test_random_gestures_keep_scene_and_model_in_agreement(football):
    desk, canvas, chance = football, football.canvas, random.Random(1)
    first = dumps(desk.project)

    def spot():
        return QPoint(chance.randrange(1, 700), chance.randrange(1, 600))

    def node():
        return chance.choice(desk.project.nodes).id

    def rename():
        with desk.editor.edit("Rename"):
            desk.project.rename(node(), desk.project.unique_id("R"))

    gestures = [
        lambda: desk.drop_kind(chance.choice(list(KINDS)), spot()),
        *[lambda: desk.draw(node(), node(), chance.choice(["", "i", "x", "3"]))] * 3,
        lambda: desk.drag(canvas.node_point(node()), spot()),
        lambda: desk.drag(spot(), spot()),
        rename,
        canvas.delete_selection,
        desk.undo_stack.undo,
        desk.undo_stack.redo,
        canvas.fit,
        canvas.zoom_out,
    ]
    for step in range(500):
        (chance.choice(gestures) if desk.project.nodes else gestures[0])()
        if step % 10 == 0:
            desk.picture()
        shown = {item.node.id: (item.node, item.pos().toTuple()) for item in desk.scene.nodes.values()}
        assert shown == {node.id: (node, node.at) for node in desk.project.nodes}
        assert {item.link for item in desk.scene.links.values()} == set(desk.project.links)
        assert len(desk.scene.items()) == len(shown) + len(desk.project.links)
    assert desk.undo_stack.index() > 50
    desk.undo_stack.setIndex(0)
    assert dumps(desk.project) == first
