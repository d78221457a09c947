"""The main window, which creates the services, the features and the panels."""

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow, QWidget

from apstudio.app.appearance import LanguageMenu, ThemeMenu
from apstudio.app.canvas_commands.adding import AddCommands
from apstudio.app.canvas_commands.arranging import ArrangeCommands
from apstudio.app.canvas_commands.clipboard import ClipboardCommands
from apstudio.app.canvas_commands.figure_export import FigureCommands
from apstudio.app.canvas_commands.navigation import NavigationCommands
from apstudio.app.command_search import CommandSearch
from apstudio.app.frame.auto_switch import AutoSwitcher
from apstudio.app.frame.canvas_area import CanvasArea
from apstudio.app.frame.docking import DockManager
from apstudio.app.frame.hint_bar import HintBar
from apstudio.app.frame.saved_layout import LayoutStore
from apstudio.app.frame.start_page import StartPage
from apstudio.app.frame.status_bar import StatusBar
from apstudio.app.frame.workspaces import WorkspaceBar, WorkspaceManager
from apstudio.app.panel_specs import Extension, Features, Injector
from apstudio.app.persistence.file_commands import FileCommands
from apstudio.app.persistence.recovery import CrashRecovery
from apstudio.app.run_controls.run_commands import RunCommands
from apstudio.app.run_controls.stepping import Debugger
from apstudio.app.run_controls.toolbar import RunToolBar
from apstudio.app.services import CommandRegistry, Document, LiveRun
from apstudio.app.undo import UndoCommands
from apstudio.i18n import _
from apstudio.model.project import Project
from apstudio.style import style_sheet
from apstudio.widgets import stack_pages

# Commands in one section of a menu appear in the order in which their features are created.
_BASIC_FEATURES: Features = (UndoCommands, RunCommands, CommandSearch, Debugger)
_WINDOW_FEATURES: Features = (CrashRecovery, ThemeMenu, LanguageMenu)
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
        self.get = get = Injector(self, {QSettings: settings, Extension: extension, QMainWindow: self}).get
        self.document, self.run, self.commands = get(Document), get(LiveRun), get(CommandRegistry)
        self.files = get(FileCommands)
        for feature in (*_BASIC_FEATURES, *extension.features, *_WINDOW_FEATURES, *_CANVAS_FEATURES):
            get(feature)
        self.canvas_area = get(CanvasArea)
        self._pages = stack_pages(self.canvas_area)
        self.setCentralWidget(self._pages)
        self._toolbar = get(RunToolBar)
        self.addToolBar(self._toolbar)
        self.setStatusBar(get(StatusBar))
        self.docks = get(DockManager)
        self.workspaces = get(WorkspaceManager)
        self.workspaces.changed.connect(self._on_workspace_changed)
        get(AutoSwitcher)
        get(LayoutStore)
        self._add_workspace_bar(get(WorkspaceBar))
        self.commands.build_menus(self.menuBar())
        self.document.file_changed.connect(self._update_title)
        self.run.snapshot_changed.connect(self._update_title)
        self.document.open(Project())

    def show_at(self, width: int, height: int) -> None:
        self.resize(width, height)
        self.show()
        self.canvas_area.canvas.setFocus()

    def shut_down(self) -> None:
        """Stop the timers and threads, without asking about unsaved work."""
        self.document.close()
        self.run.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close:
            self.files.maybe_save(self._finish_closing)
        event.setAccepted(self._may_close)

    def _add_workspace_bar(self, bar: WorkspaceBar) -> None:
        """Put the workspace buttons in the menu bar or, where the system owns that, the status bar."""
        if self.menuBar().isNativeMenuBar():
            self.statusBar().addPermanentWidget(bar)
        else:
            self.menuBar().setCornerWidget(bar, Qt.Corner.TopRightCorner)

    def _on_workspace_changed(self) -> None:
        on_start_page, focused = self.workspaces.on_start_page, self.focusWidget()
        page = self.get(StartPage) if on_start_page else self.canvas_area
        if self._pages.indexOf(page) < 0:
            self._pages.addWidget(page)
        self._pages.setCurrentWidget(page)
        if not on_start_page and self._pages.count() > 1:
            # A stacked widget is as large as its largest page, so the start page is removed to let the canvas
            # shrink.
            self._pages.removeWidget(self.get(StartPage))
        current = self.workspaces.current
        self.get(HintBar).set_empty_hint(_(current.empty_hint))
        self.canvas_area.canvas.set_placeholder(_(current.empty_canvas))
        self._toolbar.set_tools(current.tools)
        self._toolbar.setVisible(not on_start_page)
        self.canvas_area.canvas.keep_in_view()
        # The focused widget is about to be hidden or moved, which would pass the focus to any other.
        (page if on_start_page else self.canvas_area.canvas).setFocus()
        if focused:
            QTimer.singleShot(0, focused, lambda: self._restore_focus(focused))

    def _restore_focus(self, widget: QWidget) -> None:
        if self.focusWidget() is self.canvas_area.canvas and not widget.visibleRegion().isEmpty():
            widget.setFocus()

    def _finish_closing(self) -> None:
        self._may_close = True
        self.shut_down()
        # This does nothing inside `closeEvent`, but closes the window if a save had to finish first.
        self.close()

    def _update_title(self) -> None:
        star = "*" if self.run.unsaved_work else ""
        self.setWindowTitle(f"{self.document.name}{star} — apstudio")
