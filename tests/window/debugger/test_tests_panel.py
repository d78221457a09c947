from PySide6.QtTest import QTest
from PySide6.QtWidgets import QSlider, QTreeWidget

TESTS = """def test_good():
    idle()
    assert clock() == 1

def test_bad():
    idle(400)
    present(CU, "round")
    assert best(AF) == "<b>oval</b>"
"""


def rows(user):
    tree = user.find(QTreeWidget, "test_list")
    return [tree.topLevelItem(row).text(1) for row in range(tree.topLevelItemCount())]


def test_tests_leave_the_run_alone_and_a_failure_opens_at_its_clock(with_program):
    user = with_program(TESTS)
    taught = user.teach().clock
    user.keys("Shift+F7")
    assert user.wait().clock == taught
    assert rows(user) == ["passed", "failed at clock 401"]
    user.answers = ["Cancel", "Discard"]
    assert user.press("open_failure").learned == {"AF"}
    QTest.keySequence(user.find(QSlider, "speed"), "Home")
    user.editor.gutter_clicked.emit(7)
    snapshot = user.press("open_failure")
    assert (snapshot.clock, snapshot.learned, user.editor.marked_line) == (401, set(), 8)
    assert "'round'" in user.texts("program")
    assert "'<b>oval</b>'" in user.texts("program")


def test_an_endless_test_can_be_stopped_and_does_not_hold_up_closing(with_program, qtbot):
    user = with_program("def test_endless():\n    while True:\n        idle()\n")
    user.keys("Shift+F7")
    assert rows(user) == ["running…"]
    qtbot.wait(100)
    user.press("debug.tests")
    assert rows(user) == [""]
    user.keys("Shift+F7")
    qtbot.wait(100)
    user.keys("Ctrl+Q")
    assert not user.window.isVisible()


def test_verdicts_say_when_the_project_was_edited_since(with_program):
    user = with_program(TESTS)
    user.keys("Shift+F7")
    user.wait()
    user.type(user.editor, "# note\n", replace=False)
    user.document.finish_typing()
    assert "Before your last edits: 1 passed, 1 failed" in user.texts("tests")


def test_a_test_from_the_toolbar_starts_on_a_new_run(with_program):
    user = with_program(TESTS)
    user.teach()
    user.choose("test_good", "procedure")
    user.answers = ["Cancel", "Discard"]
    assert user.press("run.run").learned == {"AF"}
    assert user.press("run.run").learned == set()
    assert user.press("run.run").clock == 1
    assert "assert" not in user.output


def test_saved_learning_is_not_left_behind_unasked(with_program):
    user = with_program(TESTS)
    user.teach()
    user.press("file.save")
    user.choose("test_good", "procedure")
    user.answers = ["Cancel", "Ok"]
    assert user.press("run.run").learned == {"AF"}
    assert user.press("run.run").learned == set()


def test_tests_wait_for_the_check_of_a_long_program(with_program):
    user = with_program(TESTS + "def long():\n" + "    idle()\n" * 500)
    user.editor.appendPlainText("    reset(Nobody)")
    user.keys("Shift+F7")
    user.wait()
    assert (user.document.has_errors, rows(user)) == (True, ["", ""])
    user.commands["edit.undo"].trigger()
    user.keys("Shift+F7")
    user.wait()
    assert rows(user) == ["passed", "failed at clock 401"]
