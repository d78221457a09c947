import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

import apstudio as ap
from apstudio.canvas.items.annotations import GroupItem
from apstudio.formats.projects.block_files import save_block
from apstudio.formats.projects.project_toml import dumps
from apstudio.model.copying.blocks import create_block_project
from tests.canvas.hand import LEFT, PLAIN, drag, hold


@pytest.fixture
def type_into_dialog(user):
    """Type a name into the dialog that a function opens, and accept it."""

    def run(open_dialog, text):
        def answer():
            dialog = QApplication.activeModalWidget()
            QTest.keyClicks(dialog.findChild(QLineEdit), text)
            dialog.accept()
            user.dialog_watch.start()

        user.dialog_watch.stop()
        QTimer.singleShot(0, answer)
        open_dialog()

    return run


def titles(palette):
    return [palette.item(row).text() for row in range(palette.count())]


def point_of(palette, title):
    item = palette.item(titles(palette).index(title))
    palette.scrollToItem(item)
    return palette.visualItemRect(item).center()


def drop(palette, title, canvas, position):
    end = palette.viewport().mapFromGlobal(canvas.viewport().mapToGlobal(position))
    hold(palette.viewport(), point_of(palette, title), end)
    QTest.mouseRelease(palette.viewport(), LEFT, PLAIN, end)


def menu_action(palette, title, text):
    palette.customContextMenuRequested.emit(point_of(palette, title))
    menu = QApplication.activePopupWidget()
    menu.hide()
    return next(each for each in menu.actions() if text in each.text())


def test_a_group_is_saved_dragged_into_another_project_renamed_and_deleted(
    football, type_into_dialog, blocks_folder, monkeypatch
):
    monkeypatch.setattr("PySide6.QtCore.QFile.moveToTrash", lambda file: False)
    user, palette, canvas = football, football.window.docks["palette"], football.canvas
    canvas.select(["Buffer", "Objects"])
    user.keys("Ctrl+G")
    type_into_dialog(user.commands["edit.save_block"].trigger, "My <b>level")
    (blocks_folder / "broken.aps").write_text("format = ")
    user.qtbot.waitUntil(lambda: (user.run.poll(), titles(palette)[-2:])[1] == ["broken", "My <b>level"])

    user.document.open(ap.Project())
    project = user.document.project
    drop(palette, "broken", canvas, QPoint(300, 200))
    assert not project.nodes
    drop(palette, "My <b>level", canvas, QPoint(300, 200))
    first = dumps(project)
    drop(palette, "My <b>level", canvas, canvas.node_point("Features"))
    assert [group.title for group in project.annotations.groups] == ["My <b>level", "My <b>level 2"]
    assert project.links_between("Features", "Buffer1")
    ap.Simulation(project).run("test_the_name_recalls_the_features1")
    user.keys("Ctrl+Z")
    assert dumps(project) == first

    type_into_dialog(menu_action(palette, "My <b>level", "Rename").trigger, "Things")
    user.qtbot.waitUntil(lambda: (user.run.poll(), titles(palette)[-1])[1] == "Things")
    assert user.submenu("edit.blocks")[-1].text() == "Things"
    user.answers.append("Discard")
    menu_action(palette, "Things", "Delete").trigger()
    user.qtbot.waitUntil(lambda: (user.run.poll(), titles(palette)[-1])[1] == "broken")
    assert [path.name for path in blocks_folder.iterdir()] == ["broken.aps"]


def test_groups_nest_collapse_move_duplicate_and_undo(football):
    user, canvas, project = football, football.canvas, football.document.project
    scene, start = canvas.diagram_scene, dumps(project)

    def shown():
        return {box.annotation.title if isinstance(box, GroupItem) else box.node.id for box in scene.boxes()}

    def double_click(group):
        canvas.fit()
        title = complex(group.box().left() + 20, group.box().top() + 10)
        QTest.mouseDClick(canvas.viewport(), Qt.MouseButton.LeftButton, pos=canvas.view_point(title))

    canvas.select(["NameCoder", "Names", "Buffer"])
    user.keys("Ctrl+G")
    canvas.select(["NameCoder", "Names"])
    user.keys("Ctrl+G")
    outer, inner = scene.annotations[1], scene.annotations[2]
    others = {"FeatureCoder", "Features", "Objects"}
    assert outer.box().contains(inner.box().adjusted(-10, -26, 10, 10))
    double_click(inner)
    assert shown() == others | {"Group 1", "Group 2", "Buffer"}
    double_click(outer)
    assert shown() == others | {"Group 1"}
    before = project.node("Names").at
    drag(canvas, canvas.view_point(outer.centre), canvas.view_point(outer.centre + 150j))
    assert project.node("Names").at[1] > before[1] + 100
    double_click(outer)
    assert shown() == others | {"Group 1", "Group 2", "Buffer"}
    assert outer.box().contains(inner.box())

    user.keys("Ctrl+A")
    user.keys("Ctrl+D")
    assert len(project.annotations.groups) == 4
    ap.Simulation(project).run("test_features_recall_the_name1")
    scene.select([outer])
    user.keys("Ctrl+Shift+G")
    assert scene.selection == {inner, scene.node_item("Buffer")}
    while user.document.editor.undo_stack.canUndo():
        user.keys("Ctrl+Z")
    assert (dumps(project), shown()) == (start, {node.id for node in project.nodes})


@pytest.fixture
def saved_block(blocks_folder, football_path):
    save_block(create_block_project(ap.load(football_path), ["Buffer", "Objects"], "Kept"))


def test_a_saved_block_is_listed_in_a_window_that_opens_a_project_at_once(saved_block, user, tiny_path):
    user.open(tiny_path)
    user.qtbot.waitUntil(lambda: (user.run.poll(), titles(user.window.docks["palette"])[-1])[1] == "Kept")
