"""The shared objects, such as the open document, that panels ask for in their constructors."""

from apstudio.app.services.background_tasks import BackgroundTasks
from apstudio.app.services.commands import MENUS, Command, CommandRegistry
from apstudio.app.services.document import Document, Selection
from apstudio.app.services.file_dialogs import FileDialogs
from apstudio.app.services.live_run import LiveRun
from apstudio.app.services.requests import Navigator, Notifier

__all__ = [
    "MENUS",
    "BackgroundTasks",
    "Command",
    "CommandRegistry",
    "Document",
    "FileDialogs",
    "LiveRun",
    "Navigator",
    "Notifier",
    "Selection",
]
