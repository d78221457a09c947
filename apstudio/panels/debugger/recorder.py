"""The commands that write clocks into the program, as a procedure or as a test."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject

from apstudio import theme
from apstudio.app.commands import Command
from apstudio.app.run_controls.run_commands import RunControl
from apstudio.app.session import Session
from apstudio.app.style import icon
from apstudio.i18n import N_, _
from apstudio.model.project import Project
from apstudio.simulation.live.run_controller import Message
from apstudio.simulation.live.snapshot import Snapshot
from apstudio.simulation.recording import Addition, Recording, as_procedure, as_test, record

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

Write = Callable[[Project, Recording], Addition]


class Recorder(QObject):
    """The history already holds every clock's signals, so recording only notes where to begin."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._control = session.feature(RunControl)
        self._since: int | None = None
        self._button = session.commands.add(RECORD, lambda: self._control.when_paused(self._toggle))
        self._button.setCheckable(True)
        # A press only asks: the button shows what has come of it.
        self._button.triggered.connect(lambda: self._set_since(self._since))
        session.commands.add(WRITE_HISTORY, partial(self._write, as_procedure, 0))
        session.commands.add(MAKE_TEST, self._make_test)
        session.opened.connect(lambda: self._set_since(None))
        session.snapshot_changed.connect(self._follow_run)

    def _toggle(self) -> None:
        session = self._session
        if self._since is None:
            self._set_since(session.snapshot.clock)
            session.status.emit(_("Recording. Take some clocks, then press Record again."))
        else:
            self._write(as_procedure, self._since)
            # A program with errors takes no procedure, so the recording goes on until it is mended.
            if not any(each.severity == "error" and each.line for each in session.problems):
                self._set_since(None)

    def _set_since(self, clock: int | None) -> None:
        self._since = clock
        self._button.setChecked(clock is not None)
        self._button.setIcon(icon(RECORD.icon, None if clock is None else theme.current().error))

    def _follow_run(self, snapshot: Snapshot) -> None:
        """Going back past the beginning, or to a new run, takes the beginning along."""
        if self._since is not None:
            self._since = min(self._since, snapshot.clock)

    def _make_test(self) -> None:
        session = self._session
        call = f"{session.procedure}({self._control.arguments})" if session.procedure else "main()"
        self._write(partial(as_test, calls=[call]), 0)

    def _write(self, write: Write, since: int) -> None:
        session = self._session

        def ask() -> None:
            question = partial(record, since=since)
            session.background_tasks.ask(
                "record", question, partial(self._compose, write, since), self._refuse
            )

        self._control.when_paused(ask)

    def _compose(self, write: Write, since: int, recording: Recording) -> None:
        session = self._session
        copy, text = session.project.copier(), session.project.program

        def add(addition: Addition) -> None:
            if session.project.program != text:
                self._compose(write, since, recording)
                return
            self._add(addition)
            if write is as_procedure and recording.first > since:
                message = _("{name} starts from clock {clock}: the history holds nothing earlier.")
                session.noted.emit(
                    Message("notice", message.format(name=addition.name, clock=recording.first))
                )

        session.background_tasks.compute("write", lambda: write(copy(), recording), add, self._refuse)

    def _add(self, addition: Addition) -> None:
        session = self._session
        with session.editor.edit(_("Add {name}").format(name=addition.name)):
            session.project.configure(program=addition.program)
        session.finish_typing()
        session.go_to_line(addition.line)
        session.status.emit(_("{name} was added to the program.").format(name=addition.name))

    def _refuse(self, reason: str) -> None:
        self._session.noted.emit(Message("error", reason))
