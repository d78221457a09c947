"""The main window, which creates the services, the features and the panels."""

from PySide6.QtCore import QSettings
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow

from apstudio.app.appearance.language import LanguageMenu
from apstudio.app.appearance.saved_layout import LayoutManager
from apstudio.app.appearance.themes import ThemeMenu
from apstudio.app.canvas_commands.adding import AddCommands
from apstudio.app.canvas_commands.arranging import ArrangeCommands
from apstudio.app.canvas_commands.clipboard import ClipboardCommands
from apstudio.app.canvas_commands.figure_export import FigureCommands
from apstudio.app.canvas_commands.navigation import NavigationCommands
from apstudio.app.command_search import CommandSearch
from apstudio.app.extension import Extension, Features, Injector
from apstudio.app.frame.canvas_area import CanvasArea
from apstudio.app.frame.docking import DockManager
from apstudio.app.frame.status_bar import StatusBar
from apstudio.app.persistence.file_commands import FileCommands
from apstudio.app.persistence.recovery import CrashRecovery
from apstudio.app.run_controls.run_commands import RunCommands
from apstudio.app.run_controls.stepping import Debugger
from apstudio.app.run_controls.toolbar import RunToolBar
from apstudio.app.services import CommandRegistry, Document, LiveRun, Navigator
from apstudio.app.style import style_sheet
from apstudio.app.undo import UndoCommands
from apstudio.model.project import Project

# Within a group of a menu, commands stand in the order in which their features are created.
_BASIC_FEATURES: Features = (UndoCommands, RunCommands, CommandSearch, Debugger)
_WINDOW_FEATURES: Features = (CrashRecovery, LayoutManager, ThemeMenu, LanguageMenu)
_CANVAS_FEATURES: Features = (
    CanvasArea,
    ClipboardCommands,
    AddCommands,
    ArrangeCommands,
    NavigationCommands,
    FigureCommands,
)


class MainWindow(QMainWindow):
    def __init__(self, settings: QSettings, extension: Extension) -> None:
        super().__init__()
        self.setStyleSheet(style_sheet())
        self._may_close = False
        injector = Injector(self, {QSettings: settings})
        self.get = get = injector.get
        self.document, self.run, self.commands = get(Document), get(LiveRun), get(CommandRegistry)
        self.files = get(FileCommands)
        for feature in (*_BASIC_FEATURES, *extension.features, *_WINDOW_FEATURES, *_CANVAS_FEATURES):
            get(feature)
        self.workspace = get(CanvasArea)
        self.setCentralWidget(self.workspace)
        self.addToolBar(get(RunToolBar))
        self.setStatusBar(get(StatusBar))
        self.docks = DockManager(self, self.document, self.commands, injector.create_panel, extension.panels)
        get(Navigator).panel_requested.connect(self.docks.show)
        self.commands.build_menus(self.menuBar())
        self.document.file_changed.connect(self._update_title)
        self.run.snapshot_changed.connect(self._update_title)
        self.document.open(Project())

    def show_at(self, width: int, height: int) -> None:
        self.resize(width, height)
        self.docks.apply_default_sizes()
        self.show()
        self.workspace.canvas.setFocus()

    def shut_down(self) -> None:
        """Stop the timers and threads, without asking about unsaved work."""
        self.document.close()
        self.run.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close:
            self.files.maybe_save(self._finish_closing)
        event.setAccepted(self._may_close)

    def _finish_closing(self) -> None:
        self._may_close = True
        self.shut_down()
        # This does nothing inside `closeEvent`, but closes the window if a save had to finish first.
        self.close()

    def _update_title(self) -> None:
        star = "*" if self.run.unsaved_work else ""
        self.setWindowTitle(f"{self.document.name}{star} — apstudio")
