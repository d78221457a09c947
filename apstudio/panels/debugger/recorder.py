"""The commands that write the run's past time steps into the program, as a procedure or as a test."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject

from apstudio import theme
from apstudio.app.run_controls.run_commands import RunCommands
from apstudio.app.services import (
    BackgroundTasks,
    Command,
    CommandRegistry,
    Document,
    LiveRun,
    Navigator,
    Notifier,
)
from apstudio.i18n import N_, _
from apstudio.model.project import Project
from apstudio.simulation.live.command_loop import RunMessage
from apstudio.simulation.live.snapshot import Snapshot
from apstudio.simulation.recording import ClockRecording, GeneratedProcedure, as_procedure, as_test, record
from apstudio.style import icon

RECORD = Command(
    "debug.record",
    N_("&Record"),
    N_("Record the next clocks. Press again to write them into the program as a procedure."),
    "record-circle-outline",
    ("Shift+F6",),
    2,
)
WRITE_HISTORY = Command(
    "debug.write_history",
    N_("Write the &history as a procedure"),
    N_("Add a procedure that repeats all clocks up to the present one."),
    "script-text-outline",
    (),
    2,
)
MAKE_TEST = Command(
    "debug.make_test",
    N_("&Make a test of this outcome"),
    N_("Add a test that repeats this run and checks what the fields hold now."),
    "flask-plus-outline",
    ("Ctrl+F6",),
    2,
)

CodeWriter = Callable[[Project, ClockRecording], GeneratedProcedure]


class Recorder(QObject):
    """Provides the commands that add code to the program to repeat the run's past clocks.

    Only the clock at which a recording starts is stored, because the run's history supplies the rest.
    """

    def __init__(
        self,
        document: Document,
        run: LiveRun,
        commands: CommandRegistry,
        tasks: BackgroundTasks,
        navigator: Navigator,
        notifier: Notifier,
        control: RunCommands,
    ) -> None:
        super().__init__()
        self._document, self._run, self._tasks, self._navigator = document, run, tasks, navigator
        self._notifier = notifier
        self._control = control
        self._start_clock: int | None = None
        self._action = commands.add(RECORD, lambda: self._control.when_paused(self._toggle))
        self._action.setCheckable(True)
        # Undo Qt's own toggling: the button is checked only once recording has really started.
        self._action.triggered.connect(lambda: self._set_start_clock(self._start_clock))
        commands.add(WRITE_HISTORY, partial(self._write_recording, as_procedure, 0))
        commands.add(MAKE_TEST, self._make_test)
        document.opened.connect(lambda: self._set_start_clock(None))
        run.snapshot_changed.connect(self._on_snapshot)

    def _toggle(self) -> None:
        if self._start_clock is None:
            self._set_start_clock(self._run.snapshot.clock)
            self._notifier.status.emit(_("Recording. Take some clocks, then press Record again."))
        else:
            self._write_recording(as_procedure, self._start_clock)
            # Nothing can be added to a program with errors, so keep recording until they are fixed.
            if not any(each.severity == "error" and each.line for each in self._document.problems):
                self._set_start_clock(None)

    def _set_start_clock(self, clock: int | None) -> None:
        self._start_clock = clock
        self._action.setChecked(clock is not None)
        self._action.setIcon(icon(RECORD.icon, None if clock is None else theme.current().error))

    def _on_snapshot(self, snapshot: Snapshot) -> None:
        """If the user steps back to before the recording's first clock, make the recording start there."""
        if self._start_clock is not None:
            self._start_clock = min(self._start_clock, snapshot.clock)

    def _make_test(self) -> None:
        call = f"{self._run.procedure}({self._control.arguments})" if self._run.procedure else "main()"
        self._write_recording(partial(as_test, calls=[call]), 0)

    def _write_recording(self, write: CodeWriter, since: int) -> None:
        def ask() -> None:
            question = partial(record, since=since)
            self._run.ask("record", question, partial(self._generate_code, write, since), self._show_error)

        self._control.when_paused(ask)

    def _generate_code(self, write: CodeWriter, since: int, recording: ClockRecording) -> None:
        document = self._document
        copy, text = document.project.deferred_copy(), document.project.program

        def add(addition: GeneratedProcedure) -> None:
            if document.project.program != text:
                self._generate_code(write, since, recording)
                return
            self._add_to_program(addition)
            if write is as_procedure and recording.first > since:
                message = _("{name} starts from clock {clock}: the history holds nothing earlier.")
                self._notifier.output.emit(
                    RunMessage("notice", message.format(name=addition.name, clock=recording.first))
                )

        self._tasks.compute("write", lambda: write(copy(), recording), add, self._show_error)

    def _add_to_program(self, addition: GeneratedProcedure) -> None:
        document = self._document
        with document.editor.edit(_("Add {name}").format(name=addition.name)):
            document.project.configure(program=addition.program)
        document.finish_typing()
        self._navigator.go_to_line(addition.line)
        self._navigator.show_chart(addition.name)
        self._notifier.status.emit(_("{name} was added to the program.").format(name=addition.name))

    def _show_error(self, reason: str) -> None:
        self._notifier.output.emit(RunMessage("error", reason))
