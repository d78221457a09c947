from PySide6.QtWidgets import QComboBox, QLabel


def test_clocks_by_hand_become_a_procedure_in_one_undo_step(tiny):
    tiny.press("run.step")
    tiny.press("debug.record")
    tiny.teach()
    assert tiny.commands["debug.record"].isChecked()
    tiny.press("debug.record")
    assert not tiny.commands["debug.record"].isChecked()
    assert tiny.editor.isVisible()
    assert tiny.editor.text().startswith('def recorded_1():\n    present(CU, "round")\n    learn(AF)')
    tiny.keys("Ctrl+Z")
    assert tiny.document.project.program == ""


def test_the_outcome_becomes_a_test_that_passes(tiny):
    tiny.teach()
    tiny.pick("CU", "round")
    tiny.press("run.step")
    tiny.keys("Ctrl+F6")
    tiny.wait()
    assert 'assert names(AF) == ["round"]' in tiny.editor.text()
    assert tiny.find(QComboBox, "procedure").currentText() == "By hand"
    tiny.keys("Shift+F7")
    tiny.wait()
    assert "1 passed, 0 failed" in tiny.texts("tests")


def test_a_structure_edit_cuts_the_history_and_the_refusal_says_so(tiny):
    tiny.teach()
    assert tiny.find(QLabel, "reach").text() == "history from 0"
    tiny.select("BF")
    tiny.keys("Del")
    clock = tiny.wait().clock
    assert tiny.find(QLabel, "reach").text() == f"history from {clock}"
    with tiny.document.editor.edit("cue"):
        tiny.document.project.configure(
            program='def main():\n    present(CU, "round", part=0.5)\n    idle()\n'
        )
    tiny.full_speed()
    tiny.press("run.run")
    tiny.keys("Ctrl+F6")
    tiny.wait()
    assert f"reaches back only to clock {clock}" in tiny.output
    assert "test_" not in tiny.editor.text()


def test_a_recording_waits_for_a_broken_program_to_be_mended(with_program):
    user = with_program("x = (")
    user.press("debug.record")
    user.teach()
    user.press("debug.record")
    assert "Fix the program first" in user.output
    user.keys("Ctrl+3")
    user.type(user.editor, "x = 1")
    user.press("debug.record")
    assert "learn(AF)" in user.editor.text()
