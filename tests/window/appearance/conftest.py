import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from apstudio.app.main_window import MainWindow
from apstudio.panels import EXTENSION


@pytest.fixture
def start_again(user):
    """A window with the settings that the user's has left."""
    windows = []

    def start():
        windows.append(MainWindow(user.settings, EXTENSION))
        windows[-1].show_at(1366, 740)
        return windows[-1]

    yield start
    for window in windows:
        window.shut_down()
        window.hide()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
