"""Moving through the program line by line, and its breakpoints."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from PySide6.QtCore import QObject, Signal

from apstudio.app.run_controls.run_commands import RunControl
from apstudio.app.services import Command, Commands, Document, LiveRun, Navigator, Notifier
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

    def __init__(
        self,
        document: Document,
        run: LiveRun,
        commands: Commands,
        navigator: Navigator,
        notifier: Notifier,
        control: RunControl,
    ) -> None:
        super().__init__()
        self._document, self._run, self._commands, self._navigator = document, run, commands, navigator
        self._notifier = notifier
        self._control = control
        self.caret_line = 1
        self.breakpoints: set[int] = set()
        self._text = self._text_in_run = ""
        self._lines_in_run: set[int] = set()
        self._variables_offered = False
        add = commands.add
        add(OVER, partial(self._step, "over"))
        add(INTO, partial(self._step, "into"))
        add(OUT, partial(self._step, "out"))
        add(TO_CURSOR, self._run_to_cursor)
        add(BREAKPOINT, lambda: self.toggle_breakpoint(self.caret_line))
        add(NO_BREAKPOINTS, lambda: self._set_breakpoints(set()))
        document.opened.connect(self._start_anew)
        document.edited.connect(self._follow_edit)
        run.snapshot_changed.connect(self._follow_run)
        self._control.starting.connect(lambda: self._tell_runner(self._text))

    def toggle_breakpoint(self, line: int) -> None:
        target = line if line in self.breakpoints else self._statement_at(line)
        if target is not None:
            self._set_breakpoints(self.breakpoints ^ {target})

    def _statement_at(self, line: int) -> int | None:
        found = statement_line(self._text, line)
        if found is None:
            self._notifier.status.emit(_("There is no statement to pause at, on this line or below it."))
        return found

    def _start_anew(self) -> None:
        self._text = self._document.project.program
        self._set_breakpoints(set())

    def _follow_edit(self) -> None:
        old, self._text = self._text, self._document.project.program
        if old != self._text and self.breakpoints:
            self._set_breakpoints(follow_lines(old, self._text, self.breakpoints))

    def _set_breakpoints(self, lines: set[int]) -> None:
        self.breakpoints = lines
        self._commands[NO_BREAKPOINTS.id].setEnabled(bool(lines))
        self._tell_runner(self._run.running_program)
        self.breakpoints_changed.emit()

    def _tell_runner(self, text_in_run: str) -> None:
        self._text_in_run = text_in_run
        if (lines := follow_lines(self._text, text_in_run, self.breakpoints)) != self._lines_in_run:
            self._lines_in_run = lines
            self._run.set_breakpoints(lines)

    def _follow_run(self, snapshot: Snapshot) -> None:
        self._commands[OUT.id].setEnabled(snapshot.procedure is not None)
        if self.breakpoints and self._run.running_program != self._text_in_run:
            self._tell_runner(self._run.running_program)
        if snapshot.status == "paused" and snapshot.line in self.breakpoints:
            self._offer_variables()

    def _offer_variables(self) -> None:
        """Once, so that it does not keep covering the output."""
        if not self._variables_offered:
            self._variables_offered = True
            self._navigator.panel_requested.emit("variables")

    def _step(self, how: Literal["into", "over", "out"]) -> None:
        step_line = self._run.step_line
        self._move(partial(step_line, how), partial(step_line, "into"))

    def _run_to_cursor(self) -> None:
        if (line := self._statement_at(self.caret_line)) is None:
            return

        def run() -> None:
            if lines := follow_lines(self._text, self._run.running_program, [line]):
                self._run.run_to_line(*lines)
            else:
                self._notifier.status.emit(
                    _("This line is not in the text that is running. Stop the run first.")
                )

        self._move(run, run)

    def _move(self, under_way: Callable[[], object], from_start: Callable[[], object]) -> None:
        run = self._run

        def move() -> None:
            if run.snapshot.procedure:
                under_way()
            else:
                self._control.prepare(run.procedure, from_start)
            if run.procedure:
                self._navigator.panel_requested.emit("program")
                self._offer_variables()

        self._control.when_paused(move)
