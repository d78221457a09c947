"""The main window, which creates the services, the features and the panels."""

from PySide6.QtCore import QSettings
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow

from apstudio.app.appearance.language import LanguageChoice
from apstudio.app.appearance.saved_layout import Arrangement
from apstudio.app.appearance.themes import ThemeChoice
from apstudio.app.canvas_commands.adding import Building
from apstudio.app.canvas_commands.arranging import Tidying
from apstudio.app.canvas_commands.clipboard import Clipboard
from apstudio.app.canvas_commands.figure_export import Figures
from apstudio.app.canvas_commands.navigation import Finding
from apstudio.app.command_search import CommandSearch
from apstudio.app.extension import Extension, Features, Injector
from apstudio.app.frame.canvas_area import Workspace
from apstudio.app.frame.docking import Docks
from apstudio.app.frame.status_bar import StatusBar
from apstudio.app.persistence.file_commands import Files
from apstudio.app.persistence.recovery import Recovery
from apstudio.app.run_controls.run_commands import RunControl
from apstudio.app.run_controls.stepping import Stepping
from apstudio.app.run_controls.toolbar import Transport
from apstudio.app.services import Commands, Document, LiveRun, Navigator
from apstudio.app.style import style_sheet
from apstudio.app.undo import UndoCommands
from apstudio.model.project import Project

# Within a group of a menu, commands stand in the order in which their features are created.
_BASIC_FEATURES: Features = (UndoCommands, RunControl, CommandSearch, Stepping)
_WINDOW_FEATURES: Features = (Recovery, Arrangement, ThemeChoice, LanguageChoice)
_CANVAS_FEATURES: Features = (Workspace, Clipboard, Building, Tidying, Finding, Figures)


class MainWindow(QMainWindow):
    def __init__(self, settings: QSettings, extension: Extension) -> None:
        super().__init__()
        self.setStyleSheet(style_sheet())
        self._may_close = False
        injector = Injector(self, {QSettings: settings})
        self.get = get = injector.get
        self.document, self.run, self.commands = get(Document), get(LiveRun), get(Commands)
        self.files = get(Files)
        for feature in (*_BASIC_FEATURES, *extension.features, *_WINDOW_FEATURES, *_CANVAS_FEATURES):
            get(feature)
        self.workspace = get(Workspace)
        self.setCentralWidget(self.workspace)
        self.addToolBar(get(Transport))
        self.setStatusBar(get(StatusBar))
        self.docks = Docks(self, self.document, self.commands, injector.create_panel, extension.panels)
        get(Navigator).panel_requested.connect(self.docks.show)
        self.commands.build_menus(self.menuBar())
        self.document.file_changed.connect(self._update_title)
        self.run.snapshot_changed.connect(self._update_title)
        self.document.open(Project())

    def show_at(self, width: int, height: int) -> None:
        self.resize(width, height)
        self.docks.share_out()
        self.show()
        self.workspace.canvas.setFocus()

    def shut_down(self) -> None:
        """Stop the timers and threads, without asking about unsaved work."""
        self.document.close()
        self.run.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close:
            self.files.when_safe(self._finish_closing)
        event.setAccepted(self._may_close)

    def _finish_closing(self) -> None:
        self._may_close = True
        self.shut_down()
        # This does nothing inside `closeEvent`, but closes the window if a save had to finish first.
        self.close()

    def _update_title(self) -> None:
        star = "*" if self.run.unsaved_work else ""
        self.setWindowTitle(f"{self.document.name}{star} — apstudio")
