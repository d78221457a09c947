import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from apstudio.app.main_window import MainWindow


@pytest.fixture
def start_again(user):
    """A window with the settings that the user's has left."""
    windows = []

    def start():
        windows.append(MainWindow(user.session.settings))
        windows[-1].show_at(1366, 740)
        return windows[-1]

    yield start
    for window in windows:
        window.session.close()
        window.hide()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
