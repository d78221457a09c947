import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QListWidget


def offered(user):
    choices = user.window.findChild(QListWidget, "completions")
    return [choices.item(row).text() for row in range(choices.count())] if choices.isVisible() else []


def test_tab_completes_an_action_its_node_and_a_name(with_program):
    user = with_program('NAMES = ["😀", "round"]\ndef main():\n    ')
    user.editor.go_to_line(3)
    user.keys("End")
    user.type(user.editor, "pres", replace=False)
    assert offered(user) == ["present(coder, *names, part=1, noise=0)"]
    user.type(user.editor, '\t(\t, "ro\t")', replace=False)
    assert user.document.project.program.endswith('    present(CU, "round")')
    assert offered(user) == []


def test_enter_takes_a_choice_only_after_an_arrow_key(with_program):
    user = with_program("def main():\n    idle()\n")
    user.type(user.editor, "no\nreset(")
    assert offered(user) == ["AF", "BF"]
    QTest.keyClick(user.editor, Qt.Key.Key_Down)
    user.type(user.editor, "\n), ho", replace=False)
    QTest.keyClick(user.editor, Qt.Key.Key_Escape)
    assert (user.editor.text(), offered(user)) == ("no\nreset(BF), ho", [])
    user.keys("Ctrl+Space")
    assert offered(user) == ["hold(field)"]


def test_an_error_is_underlined_while_typing_until_it_is_mended(with_program, qtbot):
    user = with_program("def main():\n    idle()\n")
    user.type(user.editor, "def main():\nreset(AFF)")
    qtbot.waitUntil(lambda: bool(user.editor.extraSelections()))
    assert [mark.cursor.selectedText() for mark in user.editor.extraSelections()] == ["AFF"]
    assert "Did you mean “AF”?" in user.texts("program")
    for keys in ("Left", "Backspace"):
        user.keys(keys)
    qtbot.waitUntil(lambda: not user.editor.extraSelections())
    assert "Did you mean" not in user.texts("program")


def test_the_line_under_the_caret_points_at_its_links(with_program):
    user = with_program("def main():\n    send(AF, BF)\n    idle()\n")
    seen = []
    user.navigator.highlight_requested.connect(seen.append)
    user.editor.go_to_line(2)
    user.keys("Down")
    assert seen == [{user.document.project.links_between("AF", "BF")[0].serial}, set()]


@pytest.mark.parametrize(
    ("program", "line", "keys", "after"),
    [
        ('if "😀😀":idle()', 1, ["Right"] * 8, 'if "😀😀":\n    idle()'),
        ("if x:\n    idle()\nidle()", 2, ["End", "Shift+Down"], "if x:\n    idle()\n    "),
    ],
)
def test_a_new_line_is_indented_by_the_text_before_it(with_program, program, line, keys, after):
    user = with_program(program)
    user.editor.go_to_line(line)
    for each in (*keys, "Return"):
        user.keys(each)
    assert user.editor.text() == after


def test_the_completions_stay_on_top_when_a_panel_opens(with_program, qtbot):
    user = with_program("def main():\n    reset(AF)\n    send(AF, BF)\n")
    user.switch("debug")
    user.type(user.editor, "print(cl")
    qtbot.waitUntil(lambda: "never closed" in user.texts("program"))
    choices = user.window.findChild(QListWidget, "completions")
    assert user.window.childAt(choices.mapTo(user.window, choices.rect().center())) is choices.viewport()
