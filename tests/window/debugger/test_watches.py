import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QLineEdit, QTreeWidget

from apstudio.model.debugging import Watch

PROGRAM = """def main():
    for turn in range(3):
        idle(4)
        present(CU, "round")
"""


@pytest.fixture
def watching(with_program):
    user = with_program(PROGRAM)
    user.press("show.watches")
    user.type(user.find(QLineEdit, "new_watch"), "count(AF) > 0\n")
    user.wait()
    return user


def cell(user, column):
    tree = user.find(QTreeWidget, "watch_list")
    return tree, tree.visualRect(tree.model().index(0, column))


def tick(user, column):
    tree, place = cell(user, column)
    user.click(tree.viewport(), QPoint(place.left() + 10, place.center().y()))


def value(user):
    return user.find(QTreeWidget, "watch_list").topLevelItem(0).text(1)


def test_running_forwards_and_backwards_to_a_condition(watching):
    assert value(watching) == "False"
    assert [watching.press("run_to").clock for _turn in range(2)] == [5, 10]
    assert value(watching) == "True"
    assert watching.press("run_back_to").clock == 5


def test_a_watch_stops_a_run_and_every_change_can_be_undone(watching):
    tick(watching, 3)
    tick(watching, 2)
    assert watching.document.project.watches == (Watch("count(AF) > 0", stops=True, plotted=True),)
    assert watching.press("run.run").clock == 5
    watching.press("remove_watch")
    assert watching.document.project.watches == ()
    for _edit in range(3):
        watching.press("edit.undo")
    assert watching.document.project.watches == (Watch("count(AF) > 0"),)


def test_an_edited_watch_with_a_mistake_says_why(watching):
    tree, _place = cell(watching, 0)
    tree.setFocus()
    watching.keys("Return")
    watching.type(QApplication.focusWidget(), "count(AFF)\n")
    QApplication.processEvents()
    watching.wait()
    assert watching.document.project.watches == (Watch("count(AFF)"),)
    assert "Did you mean “AF”?" in watching.texts("watches")


def test_the_button_takes_the_keyboard_from_the_program_to_the_new_watch(with_program):
    user = with_program(PROGRAM)
    user.editor.setFocus()
    user.press("show.watches")
    assert QApplication.focusWidget() is user.find(QLineEdit, "new_watch")
