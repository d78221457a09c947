"""The window: a session, and the features and panels that work on it. A new one is a line in a list here."""

from PySide6.QtCore import QSettings
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow

from apstudio.app import appearance, canvas_commands, persistence
from apstudio.app.extension import Panel
from apstudio.app.frame.canvas_area import Workspace, make_palette
from apstudio.app.frame.docking import Docks
from apstudio.app.frame.status_bar import StatusBar
from apstudio.app.persistence.file_commands import Files
from apstudio.app.run_controls.run_commands import RunControl
from apstudio.app.run_controls.toolbar import Transport
from apstudio.app.session import Session
from apstudio.app.style import style_sheet
from apstudio.app.undo import UndoCommands
from apstudio.i18n import N_
from apstudio.model.project import Project
from apstudio.panels import debugger, explain, formal_net, maps, memory, sweep, tables
from apstudio.panels.activity import make_charts, make_plots
from apstudio.panels.inspector.panel import Inspector
from apstudio.panels.maps import importing
from apstudio.panels.next_clock.panel import NextClock
from apstudio.panels.program.output import Output
from apstudio.panels.program.panel import ProgramPanel
from apstudio.panels.program.problem_list import ProblemList

EXTENSIONS = [
    package.EXTENSION
    for package in (
        canvas_commands,
        debugger,
        explain,
        tables,
        importing,
        maps,
        memory,
        formal_net,
        sweep,
        persistence,
        appearance,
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
