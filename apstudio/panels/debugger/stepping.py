"""Moving through the program line by line, and its breakpoints."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from PySide6.QtCore import QObject, Signal

from apstudio.app.commands import Command
from apstudio.app.run_controls.run_commands import RunControl
from apstudio.app.session import Session
from apstudio.i18n import N_, _
from apstudio.program.assist import follow_lines, statement_line
from apstudio.simulation.live.snapshot import Snapshot

OVER = Command(
    "debug.over", N_("Step &over"), N_("Run this line, with all that it calls."), "debug-step-over", ("F12",)
)
INTO = Command(
    "debug.into",
    N_("Step &into"),
    N_("Run this line, or enter the procedure that it calls."),
    "debug-step-into",
    ("F11",),
)
OUT = Command(
    "debug.out", N_("Step o&ut"), N_("Run until this procedure returns."), "debug-step-out", ("Shift+F11",)
)
TO_CURSOR = Command(
    "debug.to_cursor",
    N_("Run to the &cursor"),
    N_("Run until the line that the cursor is on."),
    "arrow-collapse-right",
    ("Ctrl+F11",),
)
BREAKPOINT = Command(
    "debug.breakpoint",
    N_("Toggle &breakpoint"),
    N_("Pause, or no longer pause, before the line that the cursor is on."),
    "circle-medium",
    ("Ctrl+F12",),
    1,
)
NO_BREAKPOINTS = Command(
    "debug.no_breakpoints",
    N_("Remove &all breakpoints"),
    N_("Let the program run without pausing at any line."),
    "",
    ("Ctrl+Shift+F12",),
    1,
)


class Stepping(QObject):
    """Breakpoints are lines of the text as it is now; the run gets them as lines of the text that it runs."""

    breakpoints_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._control = session.feature(RunControl)
        self.caret_line = 1
        self.breakpoints: set[int] = set()
        self._text = self._text_in_run = ""
        self._lines_in_run: set[int] = set()
        self._variables_offered = False
        add = session.commands.add
        add(OVER, partial(self._step, "over"))
        add(INTO, partial(self._step, "into"))
        add(OUT, partial(self._step, "out"))
        add(TO_CURSOR, self._run_to_cursor)
        add(BREAKPOINT, lambda: self.toggle_breakpoint(self.caret_line))
        add(NO_BREAKPOINTS, lambda: self._set_breakpoints(set()))
        session.opened.connect(self._start_anew)
        session.edited.connect(self._follow_edit)
        session.snapshot_changed.connect(self._follow_run)
        self._control.starting.connect(lambda: self._tell_runner(self._text))

    def toggle_breakpoint(self, line: int) -> None:
        target = line if line in self.breakpoints else self._statement_at(line)
        if target is not None:
            self._set_breakpoints(self.breakpoints ^ {target})

    def _statement_at(self, line: int) -> int | None:
        found = statement_line(self._text, line)
        if found is None:
            self._session.status.emit(_("There is no statement to pause at, on this line or below it."))
        return found

    def _start_anew(self) -> None:
        self._text = self._session.project.program
        self._set_breakpoints(set())

    def _follow_edit(self) -> None:
        old, self._text = self._text, self._session.project.program
        if old != self._text and self.breakpoints:
            self._set_breakpoints(follow_lines(old, self._text, self.breakpoints))

    def _set_breakpoints(self, lines: set[int]) -> None:
        self.breakpoints = lines
        self._session.commands[NO_BREAKPOINTS.id].setEnabled(bool(lines))
        self._tell_runner(self._session.program_in_run)
        self.breakpoints_changed.emit()

    def _tell_runner(self, text_in_run: str) -> None:
        self._text_in_run = text_in_run
        if (lines := follow_lines(self._text, text_in_run, self.breakpoints)) != self._lines_in_run:
            self._lines_in_run = lines
            self._session.runner.set_breakpoints(lines)

    def _follow_run(self, snapshot: Snapshot) -> None:
        session = self._session
        session.commands[OUT.id].setEnabled(snapshot.procedure is not None)
        if self.breakpoints and session.program_in_run != self._text_in_run:
            self._tell_runner(session.program_in_run)
        if snapshot.status == "paused" and snapshot.line in self.breakpoints:
            self._offer_variables()

    def _offer_variables(self) -> None:
        """Once, so that it does not keep covering the output."""
        if not self._variables_offered:
            self._variables_offered = True
            self._session.panel_wanted.emit("variables")

    def _step(self, how: Literal["into", "over", "out"]) -> None:
        step_line = self._session.runner.step_line
        self._move(partial(step_line, how), partial(step_line, "into"))

    def _run_to_cursor(self) -> None:
        session = self._session
        if (line := self._statement_at(self.caret_line)) is None:
            return

        def run() -> None:
            if lines := follow_lines(self._text, session.program_in_run, [line]):
                session.runner.run_to_line(*lines)
            else:
                session.status.emit(_("This line is not in the text that is running. Stop the run first."))

        self._move(run, run)

    def _move(self, under_way: Callable[[], object], from_start: Callable[[], object]) -> None:
        session = self._session

        def move() -> None:
            if session.snapshot.procedure:
                under_way()
            else:
                self._control.prepare(session.procedure, from_start)
            if session.procedure:
                session.panel_wanted.emit("program")
                self._offer_variables()

        self._control.when_paused(move)
