import pytest
from PySide6.QtWidgets import QApplication

from apstudio.app.persistence import autosave
from apstudio.app.persistence.recovery import CrashRecovery


@pytest.fixture
def other_path(tmp_path):
    return tmp_path / "other.aps"


@pytest.fixture
def store(tmp_path):
    return tmp_path / "recovery"


@pytest.fixture
def start(user, store, monkeypatch):
    """Turns autosave on, with no waits, and answers the offers."""
    monkeypatch.setattr(autosave, "TICK_MS", 10)
    for name in ("DESIGN_SECONDS", "PAUSED_SECONDS", "RETRY_SECONDS", "WRITE_BACKOFF_FACTOR"):
        monkeypatch.setattr(autosave, name, 0)
    recovery = user.window.findChild(CrashRecovery)

    def start(*answers):
        user.answers = list(answers)
        recovery.start(store)
        QApplication.processEvents()
        user.wait()

    yield start
    recovery.close()
