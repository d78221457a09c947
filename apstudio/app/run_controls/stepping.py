"""Stepping through the program line by line, and breakpoints."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from PySide6.QtCore import QObject, Signal

from apstudio.app.run_controls.run_commands import RunCommands
from apstudio.app.services import Command, CommandRegistry, Document, LiveRun, Navigator, Notifier
from apstudio.i18n import N_, _
from apstudio.model.debugging import remap_lines
from apstudio.program.breakpoints import breakpoint_line
from apstudio.simulation.live.snapshot import Snapshot

STEP_OVER = Command(
    "debug.over", N_("Step &over"), N_("Run this line, with all that it calls."), "debug-step-over", ("F12",)
)
STEP_INTO = Command(
    "debug.into",
    N_("Step &into"),
    N_("Run this line, or enter the procedure that it calls."),
    "debug-step-into",
    ("F11",),
)
STEP_OUT = Command(
    "debug.out", N_("Step o&ut"), N_("Run until this procedure returns."), "debug-step-out", ("Shift+F11",)
)
RUN_TO_CURSOR = Command(
    "debug.to_cursor",
    N_("Run to the &cursor"),
    N_("Run until the line that the cursor is on."),
    "arrow-collapse-right",
    ("Ctrl+F11",),
)
TOGGLE_BREAKPOINT = Command(
    "debug.breakpoint",
    N_("Toggle &breakpoint"),
    N_("Pause, or no longer pause, before the line that the cursor is on."),
    "circle-medium",
    ("Ctrl+F12",),
    1,
)
CLEAR_BREAKPOINTS = Command(
    "debug.no_breakpoints",
    N_("Remove &all breakpoints"),
    N_("Let the program run without pausing at any line."),
    "",
    ("Ctrl+Shift+F12",),
    1,
)


class Debugger(QObject):
    """The commands for stepping by lines and for breakpoints.

    The program may be edited during a run, so line numbers are mapped to those of the running text.
    """

    breakpoints_changed = Signal()

    def __init__(
        self,
        document: Document,
        run: LiveRun,
        commands: CommandRegistry,
        navigator: Navigator,
        notifier: Notifier,
        control: RunCommands,
    ) -> None:
        super().__init__()
        self._document, self._run, self._commands, self._navigator = document, run, commands, navigator
        self._notifier = notifier
        self._control = control
        self.caret_line = 1
        self.breakpoints: set[int] = set()
        self._text = self._running_text = ""
        self._sent_lines: set[int] = set()
        self._variables_shown = False
        commands.add(STEP_OVER, partial(self._step, "over"))
        commands.add(STEP_INTO, partial(self._step, "into"))
        commands.add(STEP_OUT, partial(self._step, "out"))
        commands.add(RUN_TO_CURSOR, self._run_to_cursor)
        commands.add(TOGGLE_BREAKPOINT, lambda: self.toggle_breakpoint(self.caret_line))
        commands.add(CLEAR_BREAKPOINTS, lambda: self._edit_breakpoints(_("Remove all breakpoints"), set()))
        document.opened.connect(self._read_breakpoints)
        document.edited.connect(self._on_edited)
        run.snapshot_changed.connect(self._on_snapshot)
        self._control.starting.connect(lambda: self._send_breakpoints(self._text))

    def toggle_breakpoint(self, line: int) -> None:
        target = line if line in self.breakpoints else self._statement_at(line)
        if target is not None:
            self._edit_breakpoints(_("Toggle breakpoint"), self.breakpoints ^ {target})

    def _statement_at(self, line: int) -> int | None:
        found = breakpoint_line(self._text, line)
        if found is None:
            self._notifier.status.emit(_("There is no statement to pause at, on this line or below it."))
        return found

    def _edit_breakpoints(self, title: str, lines: set[int]) -> None:
        with self._document.editor.edit(title):
            self._document.project.set_breakpoints(lines)

    def _on_edited(self) -> None:
        project = self._document.project
        if project.program != self._text or set(project.breakpoints) != self.breakpoints:
            self._read_breakpoints()

    def _read_breakpoints(self) -> None:
        project = self._document.project
        self._text, self.breakpoints = project.program, set(project.breakpoints)
        self._commands[CLEAR_BREAKPOINTS.id].setEnabled(bool(self.breakpoints))
        self._send_breakpoints(self._run.running_program)
        self.breakpoints_changed.emit()

    def _send_breakpoints(self, running_text: str) -> None:
        self._running_text = running_text
        if (lines := remap_lines(self._text, running_text, self.breakpoints)) != self._sent_lines:
            self._sent_lines = lines
            self._run.set_breakpoints(lines)

    def _on_snapshot(self, snapshot: Snapshot) -> None:
        self._commands[STEP_OUT.id].setEnabled(snapshot.procedure is not None)
        if self.breakpoints and self._run.running_program != self._running_text:
            self._send_breakpoints(self._run.running_program)
        if snapshot.status == "paused" and snapshot.line in self._sent_lines:
            self._show_variables_once()

    def _show_variables_once(self) -> None:
        """Raise the Variables panel the first time only, so that it does not keep covering Output."""
        if not self._variables_shown:
            self._variables_shown = True
            self._navigator.panel_requested.emit("variables")

    def _step(self, how: Literal["into", "over", "out"]) -> None:
        step_line = self._run.step_line
        self._continue_or_start(partial(step_line, how), partial(step_line, "into"))

    def _run_to_cursor(self) -> None:
        if (line := self._statement_at(self.caret_line)) is None:
            return

        def run() -> None:
            if lines := remap_lines(self._text, self._run.running_program, [line]):
                self._run.run_to_line(*lines)
            else:
                self._notifier.status.emit(
                    _("This line is not in the text that is running. Stop the run first.")
                )

        self._continue_or_start(run, run)

    def _continue_or_start(self, if_running: Callable[[], object], if_stopped: Callable[[], object]) -> None:
        run = self._run

        def move() -> None:
            if run.snapshot.procedure:
                if_running()
            else:
                self._control.prepare(run.procedure, if_stopped)
            if run.procedure:
                self._navigator.panel_requested.emit("program")
                self._show_variables_once()

        self._control.when_paused(move)
