"""The window: a session, and the features and panels that work on it. A new one is a line in a list here."""

from PySide6.QtCore import QSettings
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow

from apstudio.i18n import N_
from apstudio.model.project import Project
from apstudio.window import (
    arranging,
    debugging,
    formal,
    insight,
    keeping,
    looks,
    maps,
    memories,
    sweeps,
    tables,
)
from apstudio.window.by_hand.next_clock import NextClock
from apstudio.window.core.extension import Panel
from apstudio.window.core.session import Session
from apstudio.window.core.style import style_sheet
from apstudio.window.core.undo import UndoCommands
from apstudio.window.frame.docking import Docks
from apstudio.window.frame.status_bar import StatusBar
from apstudio.window.frame.workspace import Workspace, make_palette
from apstudio.window.inspecting.inspector import Inspector
from apstudio.window.keeping.files import Files
from apstudio.window.maps import importing
from apstudio.window.programming.output import Output
from apstudio.window.programming.problem_list import ProblemList
from apstudio.window.programming.program_panel import ProgramPanel
from apstudio.window.running.plot_panels import make_charts, make_plots
from apstudio.window.running.run_control import RunControl
from apstudio.window.running.transport import Transport

EXTENSIONS = [
    package.EXTENSION
    for package in (
        arranging,
        debugging,
        insight,
        tables,
        importing,
        maps,
        memories,
        formal,
        sweeps,
        keeping,
        looks,
    )
]
FEATURES = (
    UndoCommands,
    RunControl,
    *(feature for extension in EXTENSIONS for feature in extension.features),
)

PANELS = (
    Panel("palette", N_("Palette"), "left", make_palette, "Ctrl+1"),
    Panel("next_clock", N_("Next clock"), "beside", NextClock, "Ctrl+2"),
    Panel("program", N_("Program"), "beside", ProgramPanel, "Ctrl+3"),
    Panel("inspector", N_("Inspector"), "right", Inspector, "Ctrl+4"),
    Panel("plots", N_("Activity"), "below", make_plots, "Ctrl+5"),
    Panel("charts", N_("Charts"), "below", make_charts, "Ctrl+6"),
    Panel("output", N_("Output"), "corner", Output, "Ctrl+7"),
    Panel("problems", N_("Problems"), "corner", ProblemList, "Ctrl+8"),
    *(panel for extension in EXTENSIONS for panel in extension.panels),
)


class MainWindow(QMainWindow):
    def __init__(self, settings: QSettings) -> None:
        super().__init__()
        self.setStyleSheet(style_sheet())
        self._may_close = False
        self.session = session = Session(self, settings)
        self.files = Files(session)
        for feature in FEATURES:
            feature(session)
        self.workspace = Workspace(session)
        self.setCentralWidget(self.workspace)
        self.addToolBar(Transport(session))
        self.setStatusBar(StatusBar(session))
        self.docks = Docks(self, session, PANELS)
        session.commands.build_menus(self.menuBar())
        session.file_changed.connect(self._show_title)
        session.open(Project())

    def show_at(self, width: int, height: int) -> None:
        self.resize(width, height)
        self.docks.share_out()
        self.show()
        self.workspace.canvas.setFocus()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close:
            self.files.when_safe(self._close_for_good)
        event.setAccepted(self._may_close)

    def _close_for_good(self) -> None:
        """Called from within `closeEvent`, where `close` does nothing, or later when a save has ended."""
        self._may_close = True
        self.session.close()
        self.close()

    def _show_title(self) -> None:
        star = "*" if self.session.unsaved else ""
        self.setWindowTitle(f"{self.session.name}{star} — apstudio")
