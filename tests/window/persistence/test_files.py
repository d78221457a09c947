import shutil

import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QLineEdit

import apstudio as ap
from apstudio.app.screenshot import take_screenshot
from apstudio.panels import EXTENSION


def test_saving_takes_in_text_being_typed(tiny, tiny_path):
    tiny.type(tiny.find(QLineEdit, "title"), "Half typed")
    tiny.keys("Ctrl+S")
    tiny.wait()
    assert ap.load(tiny_path).title == "Half typed"
    assert tiny.window.windowTitle() == "tiny — apstudio"


def test_an_edit_during_a_save_stays_unsaved(tiny):
    tiny.keys("Ctrl+3")
    tiny.type(tiny.editor, "# a")
    tiny.window.files.save()
    tiny.editor.insertPlainText("b")
    tiny.wait()
    assert tiny.window.windowTitle() == "tiny* — apstudio"


def test_closing_asks_about_text_being_typed(tiny):
    tiny.type(tiny.find(QLineEdit, "title"), "Half typed")
    tiny.answers = ["Cancel"]
    tiny.keys("Ctrl+Q")
    assert tiny.window.isVisible()
    tiny.answers = ["Discard"]
    tiny.keys("Ctrl+Q")
    assert not tiny.window.isVisible()


def test_closing_saves_what_was_learned(tiny, tiny_path, qtbot):
    tiny.teach()
    tiny.answers = ["Save"]
    tiny.keys("Ctrl+Q")
    qtbot.waitUntil(lambda: not tiny.window.isVisible())
    sim = ap.resume(tiny_path)
    assert len(sim.recall("AF", [sim.mask("round")[:16]])[0]) == 32


def test_new_asks_even_before_the_lesson_shows(tiny):
    tiny.pick("CU", "round")
    tiny.press("run.teach", wait=False)
    tiny.answers = ["Discard"]
    tiny.keys("Ctrl+N")
    assert (tiny.document.project.nodes, tiny.wait().learned) == ([], frozenset())
    assert tiny.window.windowTitle() == "Untitled — apstudio"


def test_a_failed_save_keeps_the_window_and_the_work(tiny, tiny_path):
    tiny.enter("title", "Precious")
    tiny_path.unlink()
    tiny_path.mkdir()
    tiny.answers = ["Save", "Ok"]
    tiny.keys("Ctrl+Q")
    tiny.wait()
    assert "was not saved" in tiny.asked[-1]
    assert tiny.window.isVisible()
    assert (tiny.document.project.title, tiny.window.windowTitle()) == ("Precious", "tiny* — apstudio")


def test_a_file_of_a_newer_format_is_refused(tiny, tmp_path):
    (tmp_path / "newer.aps").write_text("format = 99\n")
    tiny.answers = [tmp_path / "newer.aps", "Ok"]
    tiny.keys("Ctrl+O")
    assert "99" in tiny.asked[-1]
    assert "AF" in tiny.document.project


def test_an_example_opens_as_an_untitled_copy(user, tmp_path):
    next(action for action in user.submenu("file.examples") if action.text().endswith("\tfootball")).trigger()
    user.answers = [tmp_path / "mine"]
    user.press("file.save")
    assert ap.load(tmp_path / "mine.aps").title == "Names and features"
    assert [action.text().split()[0] for action in user.submenu("file.recent")] == ["mine.aps"]


def test_an_installed_example_is_never_overwritten(user, tiny_path, monkeypatch):
    monkeypatch.setattr(ap, "__file__", str(tiny_path.with_name("__init__.py")))
    before = tiny_path.read_bytes()
    user.open(tiny_path)
    user.enter("title", "Mine")
    user.answers = [tiny_path.with_name("other.aps"), "Ok"]
    user.press("file.save")
    assert tiny_path.read_bytes() == before
    assert not tiny_path.with_name("other.aps").exists()


def test_a_structure_trained_elsewhere_opens_with_its_learning(user, tiny_path):
    sim = ap.Simulation(ap.load(tiny_path))
    sim.tick(ap.present("CU", "plum"))
    sim.tick(ap.learn("AF"))
    ap.save(sim, tiny_path)
    user.open(tiny_path)
    assert (user.run.snapshot.clock, user.run.snapshot.learned) == (2, {"AF"})
    assert user.chips("CU")[0].text() == "plum"


def test_a_screenshot_shows_the_run_and_writes_nothing_else(football_path, tmp_path):
    path = shutil.copy(football_path, tmp_path / football_path.name)
    take_screenshot(path, tmp_path / "before.png", None, EXTENSION)
    take_screenshot(path, tmp_path / "after.png", "main", EXTENSION)
    before, after = (QImage(str(tmp_path / name)) for name in ("before.png", "after.png"))
    assert (after.width(), after.height()) == (1600, 1000)
    assert before != after
    assert {each.name for each in tmp_path.iterdir()} == {"football.aps", "before.png", "after.png"}


@pytest.mark.parametrize(
    ("out", "procedure", "said"), [("a.png", "mian", "mian"), ("no/folder.png", None, "folder.png")]
)
def test_a_screenshot_that_cannot_be_made_is_an_error(tiny_path, tmp_path, out, procedure, said):
    with pytest.raises(ap.Error, match=said):
        take_screenshot(tiny_path, tmp_path / out, procedure, EXTENSION)
