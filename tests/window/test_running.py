from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLabel, QLineEdit, QListWidget, QSpinBox, QToolButton, QWidget

THREE_CLOCKS = """def main():
    present(CU, "round")
    learn(AF)
    print("<b>taught</b>")
    reset(AF)
    return 7

def greet(name, times=1):
    print(name * times)
    idle(2)

def fail():
    idle()
    return 1 // (clock() - clock())

def forever():
    while True:
        present(CU, "round")
"""


def test_football_runs_from_the_start_page(user):
    user.window.workspaces.show_start_page()
    gallery = user.find(QListWidget, "examples")
    user.qtbot.waitUntil(lambda: gallery.is_complete, timeout=20_000)
    [item] = gallery.findItems("Names and features", Qt.MatchFlag.MatchExactly)
    assert item.icon().availableSizes()
    user.click(gallery.viewport(), gallery.visualItemRect(item).center())
    user.full_speed()
    assert user.press("run.run").clock == 118
    assert "round, leather outside: football" in user.output
    assert "['leather outside', 'round', 'rubber inside']" in user.output
    assert user.find(QLabel, "clock").text() == "Clock 118"


def test_by_hand_is_the_choice_with_no_program(tiny):
    assert tiny.find(QComboBox, "procedure").currentText() == "By hand"


def test_steps_mark_the_line_and_go_back_and_forward(with_program):
    user = with_program(THREE_CLOCKS)
    user.keys("F10")
    user.keys("F10")
    assert (user.wait().clock, user.editor.marked_line) == (2, 5)
    assert user.output == "<b>taught</b>"
    user.press("run.back")
    assert (user.editor.marked_line, user.output) == (3, "")
    assert user.press("run.run").clock == 3
    assert user.editor.marked_line is None
    assert user.output.startswith("<b>taught</b>\n")
    assert "7" in user.output


def test_a_procedure_takes_its_arguments(with_program):
    user = with_program(THREE_CLOCKS)
    place = user.find(QToolButton, "run.run").pos()
    user.choose("greet", "procedure")
    assert user.find(QToolButton, "run.run").pos() == place
    assert user.press("run.run").clock == 0
    word, times = user.find(QWidget, "argument_form").findChildren(QLineEdit)
    QTest.keyClicks(word, "ab")
    QTest.keyClicks(times, "two")
    QTest.keyClick(times, Qt.Key.Key_Return)
    assert "must be a number" in user.texts("argument_form")
    times.selectAll()
    QTest.keyClicks(times, "2")
    QTest.keyClick(times, Qt.Key.Key_Return)
    assert user.wait().clock == 2
    assert "abab" in user.output


def test_an_error_leads_to_its_line(with_program):
    user = with_program(THREE_CLOCKS)
    user.choose("fail", "procedure")
    user.press("run.run")
    assert user.output.startswith("program line 14: ")
    output = user.window.docks["output"]
    user.click(output.viewport(), output.cursorRect(QTextCursor(output.document())).center() + QPoint(20, 0))
    assert user.editor.textCursor().blockNumber() == 13


def test_run_n_clocks_pause_and_stop(with_program, qtbot):
    user = with_program(THREE_CLOCKS)
    user.choose("forever", "procedure")
    user.type(user.find(QSpinBox, "clocks"), "25")
    assert user.press("run.some").clock == 25
    user.press("run.run", wait=False)
    qtbot.waitUntil(lambda: user.run.snapshot.clock > 100)
    assert user.press("run.run").procedure == "forever"
    assert user.press("run.stop").procedure is None


def test_typing_during_a_run_keeps_the_caret_and_drops_the_mark(with_program):
    user = with_program(THREE_CLOCKS)
    user.press("run.step")
    user.type(user.editor, "# note\n", replace=False)
    assert user.press("run.step").line == 5
    assert user.editor.marked_line is None
    assert user.editor.textCursor().position() == len("# note\n")
    assert "earlier text" in user.texts("program")


def test_editing_the_structure_during_a_run_keeps_learning(tiny, qtbot):
    tiny.teach()
    tiny.press("run.run", wait=False)
    qtbot.waitUntil(lambda: tiny.run.snapshot.status == "running")
    tiny.select("BF")
    tiny.keys("Del")
    tiny.keys("Shift+F5")
    snapshot = tiny.wait()
    assert (set(snapshot.activity), snapshot.learned) == ({"CU", "AF"}, {"AF"})


def test_closing_during_a_run_ends_the_thread(with_program, qtbot):
    user = with_program(THREE_CLOCKS)
    user.choose("forever", "procedure")
    user.press("run.run", wait=False)
    qtbot.waitUntil(lambda: user.run.snapshot.status == "running")
    user.keys("Ctrl+Q")
    assert not user.window.isVisible()


def test_stepping_back_into_a_run_of_earlier_text_marks_no_line(with_program):
    user = with_program("def main():\n    idle()\n    idle()\n")
    user.press("run.run")
    user.type(user.editor, "# note\n", replace=False)
    assert (user.press("run.step").clock, user.editor.marked_line) == (3, 4)
    user.press("run.back")
    assert (user.press("run.back").line, user.editor.marked_line) == (3, None)


def test_a_new_document_shows_nothing_of_the_old_run(with_program):
    user = with_program(THREE_CLOCKS)
    user.press("run.run")
    seen = []
    user.run.snapshot_changed.connect(seen.append)
    user.answers = ["Discard"]
    user.keys("Ctrl+N")
    seen.clear()
    user.wait()
    assert {snapshot.clock for snapshot in seen} <= {0}
    assert (user.output, user.editor.text()) == ("", "")
    assert user.find(QComboBox, "procedure").count() == 1


def test_running_a_first_program_with_a_syntax_error_tells_of_it(with_program):
    user = with_program("def main()\n    idle()\n")
    assert user.press("run.step").clock == 0
    assert "line 1: Syntax error" in user.output


def test_stepping_over_the_end_again_does_not_repeat_its_message(with_program):
    user = with_program(THREE_CLOCKS)
    for command in ("run.run", "run.back", "run.step", "run.back", "run.step"):
        user.press(command)
    assert user.output.count("main finished at clock 3") == 1


def test_forgetting_asks_about_teaching_that_a_save_in_the_past_left_out(tiny):
    tiny.teach()
    for command in ("run.back", "file.save"):
        tiny.press(command)
    tiny.answers = ["Cancel", "Cancel"]
    tiny.press("run.forget")
    tiny.press("run.step")
    assert tiny.press("run.forget").learned == {"AF"}
    assert len(tiny.asked) == 2


def test_an_edit_asks_before_it_drops_teaching_that_was_stepped_back(tiny):
    tiny.teach()
    tiny.press("run.back")
    tiny.answers = ["Cancel"]
    tiny.canvas.add_node("buffer")
    assert (len(tiny.asked), len(tiny.document.project.nodes)) == (1, 3)
    assert tiny.press("run.step").learned == {"AF"}


def test_a_procedure_chosen_after_stepping_back_starts_there(user, football_path):
    user.open(football_path)
    user.choose("By hand", "procedure")
    for command in ("run.step", "run.step", "run.back"):
        user.press(command)
    user.choose("main", "procedure")
    assert user.press("run.step").procedure == "main"
