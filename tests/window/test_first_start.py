import pytest
from PySide6.QtWidgets import QLabel, QProgressBar

import apstudio as ap
from apstudio.runtime import compiling


@pytest.fixture(autouse=True)
def nothing_compiled(monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    compiling.cache_folder.cache_clear()
    yield
    compiling.cache_folder.cache_clear()


def test_the_first_compile_shows_a_status_and_one_can_edit_save_and_close(user, tiny_path, qtbot):
    user.window.files.open(tiny_path)
    qtbot.waitUntil(lambda: user.session.snapshot.status == "compiling")
    assert "Compiling" in user.find(QLabel, "state").text()
    assert user.window.statusBar().findChild(QProgressBar).isVisible()
    user.press("run.step", wait=False)
    user.enter("title", "Meanwhile")
    user.answers = ["Save"]
    user.keys("Ctrl+Q")
    qtbot.waitUntil(lambda: not user.window.isVisible())
    assert ap.load(tiny_path).title == "Meanwhile"
    assert not compiling.is_compiled()
