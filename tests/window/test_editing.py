import re
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget


def test_the_inspector_shows_a_refusal_in_place(tiny):
    tiny.enter("assembly", "5000")
    assert "cannot be larger than a field" in tiny.texts("inspector")
    tiny.enter("assembly", "many")
    assert "a whole number" in tiny.texts("inspector")
    tiny.enter("assembly", "16")
    assert "a whole number" not in tiny.texts("inspector")
    assert (tiny.document.project.assembly, tiny.document.editor.undo_stack.count()) == (16, 1)


def test_the_inspector_edits_a_link(tiny):
    project = tiny.document.project
    tiny.canvas.reveal(link=project.links[1].serial)
    tiny.choose("Inhibits", "effect")
    tiny.enter("shift", "-3")
    assert (project.links[1].effect, project.links[1].shift) == ("inhibit", -3)
    tiny.click(next(box for box in tiny.window.docks["inspector"].findChildren(QCheckBox) if box.isVisible()))
    assert project.links[1].shift == "cross"
    tiny.keys("Ctrl+Z")
    assert tiny.find(QLineEdit, "shift").text() == "-3"


def test_typing_and_renaming_undo_in_one_order(tiny):
    tiny.keys("Ctrl+3")
    tiny.type(tiny.editor, "def main():\nreset(AF)")
    tiny.select("AF")
    tiny.enter("id", "Memory")
    tiny.type(tiny.editor, "#")
    texts = ["#", "def main():\n    reset(Memory)", "def main():\n    reset(AF)", "def main():", ""]
    for text in texts:
        assert tiny.editor.text() == tiny.document.project.program == text
        tiny.keys("Ctrl+Z")
    assert "*" not in tiny.window.windowTitle()
    for text in reversed(texts[:-1]):
        tiny.keys("Ctrl+Shift+Z")
        assert tiny.editor.text() == tiny.document.project.program == text


def test_a_program_runs_as_soon_as_it_is_typed(tiny):
    tiny.keys("Ctrl+3")
    tiny.type(tiny.editor, "def main():\nprint(6 * 7)")
    tiny.press("run.run")
    assert tiny.output.startswith("42")


def test_text_being_typed_goes_to_its_own_node(tiny):
    tiny.select("AF")
    tiny.type(tiny.find(QLineEdit, "inspector", "label"), "<b>x</b>")
    tiny.select("BF")
    assert [node.label for node in tiny.document.project.nodes] == ["", "<b>x</b>", ""]


def test_every_shortcut_is_unique_and_in_the_manual(user):
    manual = "".join(page.read_text("utf-8") for page in (Path(__file__).parents[2] / "docs").glob("*.md"))
    shortcuts = [keys for command in user.commands for keys in command.shortcuts]
    assert len(shortcuts) == len(set(shortcuts))
    assert set(shortcuts) <= set(re.findall("`([^`\n]+)`", manual))


def test_the_window_fits_a_small_screen(user, football_path):
    user.open(football_path)
    assert (user.window.width(), user.window.height()) == (1366, 740)
    assert user.find(QWidget, "run.forget").isVisible()
    assert user.canvas.width() > 500


def test_an_ampersand_in_the_name_of_an_edit_is_shown_in_the_edit_menu(tiny):
    with tiny.document.editor.edit("Make “R&D” a parameter"):
        tiny.document.project.configure(seed=5)
    assert tiny.commands["edit.undo"].text() == "&Undo: Make “R&&D” a parameter"
    tiny.keys("Ctrl+Z")
    assert tiny.commands["edit.redo"].text() == "&Redo: Make “R&&D” a parameter"
