from PySide6.QtCore import QPoint
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QTreeWidget, QWidget

PROGRAM = """SHAPES = ["round", "oval"]

def teach(shape):
    present(CU, shape)
    learn(AF)

def main():
    done = 0
    for shape in SHAPES:
        teach(shape)
        done += 1
    assert done == 3
"""


def step(user, keys):
    user.keys(keys)
    return user.wait().clock, user.editor.marked_line


def click_gutter(user, line):
    place = user.editor.cursorRect(QTextCursor(user.editor.document().findBlockByNumber(line - 1)))
    user.click(user.find(QWidget, "gutter"), QPoint(6, place.center().y()))


def scopes(user):
    user.keys("Ctrl+3")
    user.press("show.variables")
    tree = user.find(QTreeWidget, "stack")
    heads = map(tree.topLevelItem, range(tree.topLevelItemCount()))
    return {
        head.text(0): {each.text(0): each.text(1) for each in map(head.child, range(head.childCount()))}
        for head in heads
    }


def test_into_over_and_out(with_program):
    user = with_program(PROGRAM)
    assert [step(user, "F12") for _step in range(3)] == [(0, 8), (0, 9), (0, 10)]
    assert step(user, "F11") == (0, 4)
    assert scopes(user) == {
        "teach, line 4": {"shape": "'round'"},
        "main, line 10": {"done": "0", "shape": "'round'"},
        "Global variables": {"SHAPES": "['round', 'oval']"},
    }
    assert step(user, "F12") == (1, 5)
    assert step(user, "Shift+F11") == (2, 11)
    assert [step(user, "F12") for _step in range(3)] == [(2, 9), (2, 10), (4, 11)]


def test_run_to_the_cursor_starts_the_procedure(with_program):
    user = with_program(PROGRAM)
    user.editor.go_to_line(11)
    assert step(user, "Ctrl+F11") == (2, 11)


def test_a_breakpoint_follows_its_line_and_can_be_removed(with_program):
    user = with_program(PROGRAM)
    click_gutter(user, 5)
    user.type(user.editor, "# one\n# two\n", replace=False)
    assert step(user, "F5") == (1, 7)
    user.type(user.editor, "# typed during the run\n", replace=False)
    assert step(user, "F5") == (3, None)
    user.keys("Shift+F5")
    assert step(user, "F5") == (4, 8)
    click_gutter(user, 8)
    assert step(user, "F5") == (7, 15)


def test_a_failed_assert_stops_at_its_line_with_both_sides_and_the_variables(with_program):
    user = with_program(PROGRAM)
    assert step(user, "F5") == (4, 12)
    assert "The left side is 2 and the right side is 3." in user.texts("program")
    assert scopes(user)["main, line 12"]["done"] == "2"
    assert step(user, "F9") == (3, 5)
    assert "left side" not in user.texts("program")
