"""Thousands of random gestures, undos, redos, steps and saves leave scene, model and file in agreement."""

import random

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import apstudio as ap
from apstudio.formats.projects.project_toml import dumps
from apstudio.model.interior import create_interior
from apstudio.model.kinds import KINDS
from tests.canvas.hand import drag, port_point

GESTURES = 2000
MAX_NODES = 14
COMMANDS = (
    *("edit.copy", "edit.cut", "edit.paste", "edit.duplicate", "edit.note", "edit.link_to", "edit.move_head"),
    *("arrange.group", "arrange.ungroup", "arrange.fold", "arrange.layout", "arrange.row", "arrange.down"),
    *("arrange.snapping", "arrange.loops", "view.zoom_out", "view.leave", "run.step", "run.back"),
    *("edit.undo", "edit.redo", "view.fit") * 3,
)


def assert_scene_shows_model(user):
    scene, diagram = user.canvas.diagram_scene, user.document.diagram
    assert scene.diagram is diagram
    assert {key: item.node for key, item in scene.nodes.items()} == {node.key: node for node in diagram.nodes}
    assert all(scene.unfiltered_place(item.node) == item.pos().toTuple() for item in scene.nodes.values())
    assert {item.link for item in scene.links.values()} == set(diagram.links)
    assert {item.annotation for item in scene.annotations.values()} == {
        *diagram.annotations.notes,
        *diagram.annotations.groups,
    }
    assert set(scene.items()) == {*scene.nodes.values(), *scene.links.values(), *scene.annotations.values()}
    hidden = {key for group in diagram.annotations.groups if group.collapsed for key in group.members}
    assert {key for key, item in scene.nodes.items() if not item.isVisible()} == hidden
    for item in scene.links.values():
        target = scene.visible_box(scene.node_item(item.link.target))
        assert target.box().adjusted(-15, -15, 15, 15).contains(item.curve.end.real, item.curve.end.imag)
    if user.document.entered_node:
        stored = create_interior(user.document.project.node(user.document.entered_node))
        assert {(each.label, each.at) for each in stored.nodes if each.at} >= {
            (each.label, each.at) for each in diagram.nodes if each.at
        }
        assert (len(stored.nodes), len(stored.links)) == (len(diagram.nodes), len(diagram.links))


def test_scene_model_and_file_stay_in_agreement(user, tiny_path, pick):
    project = ap.load(tiny_path)
    for number, kind in enumerate(kind for kind in KINDS.values() if kind.interior):
        project.add(f"Inner{number}", kind.name, at=(260 * number, 200))
    ap.save(project, tiny_path)
    first = tiny_path.read_bytes()
    user.open(tiny_path)
    window, canvas, chance = user.window, user.canvas, random.Random(7)
    stack = window.document.editor.undo_stack

    def spot():
        return QPoint(chance.randrange(20, 500), chance.randrange(20, 280))

    def node():
        return chance.choice(window.document.diagram.nodes).id

    def add():
        canvas.add_node(chance.choice(window.document.diagram.kinds).name, spot())

    def draw(to_node=True):
        source = node()
        if window.document.diagram.node(source).kind.outputs:
            drag(
                canvas,
                port_point(canvas, source),
                canvas.node_point(node()) if to_node else spot(),
                chance.choice(" i"),
            )

    def drag_head():
        for item in chance.sample(
            list(canvas.diagram_scene.links.values()), min(1, len(window.document.diagram.links))
        ):
            canvas.select(links=[item.link.serial])
            drag(canvas, canvas.view_point(item.curve.end), canvas.node_point(node()))

    def enter():
        openable = [each.id for each in window.document.project.nodes if each.kind.interior]
        window.document.enter_node(chance.choice([*openable, None]))

    def rename():
        with window.document.diagram_editor.edit("Rename"):
            window.document.diagram.rename(node(), window.document.diagram.unique_id("R"))

    def save():
        user.window.files.save()
        user.wait()
        assert tiny_path.read_text("utf-8") == dumps(window.document.project) == dumps(ap.load(tiny_path))

    gestures = {
        add: 4,
        draw: 8,
        (lambda: draw(to_node=False)): 2,
        drag_head: 3,
        (lambda: drag(canvas, canvas.node_point(node()), spot())): 6,
        (lambda: drag(canvas, spot(), spot())): 6,
        (lambda: QTest.keyClick(canvas, chance.choice([Qt.Key.Key_Left, Qt.Key.Key_Down]))): 3,
        (lambda: QTest.keyClick(canvas, Qt.Key.Key_Delete)): 2,
        (lambda: window.commands[chance.choice(COMMANDS)].trigger()): 40,
        (lambda: chance.choice(user.submenu("edit.blocks")).trigger()): 0.5,
        enter: 1,
        rename: 1,
        save: 0.5,
    }
    for step in range(GESTURES):
        nodes = window.document.diagram.nodes
        if len(nodes) > MAX_NODES:
            canvas.select(each.id for each in chance.sample(nodes[2:], len(nodes) // 2))
            canvas.delete_selection()
        else:
            chance.choices(list(gestures), list(gestures.values()))[0]() if nodes else add()
        while popup := QApplication.activePopupWidget():
            pick() if popup.entries else popup.close()
        assert_scene_shows_model(user)
        if step % 100 == 0:
            user.wait()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    save()
    last, depth = tiny_path.read_bytes(), stack.index()
    assert depth > 300
    for index, expected in ((0, first), (depth, last)):
        stack.setIndex(index)
        assert_scene_shows_model(user)
        save()
        assert tiny_path.read_bytes() == expected
    assert "Unexpected" not in user.output
    QApplication.clipboard().clear()
