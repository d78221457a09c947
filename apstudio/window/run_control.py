"""The commands that move the run: what Step and Run mean at each moment."""

from functools import partial

from PySide6.QtCore import QObject

from apstudio import theme
from apstudio.errors import Error
from apstudio.i18n import N_, _
from apstudio.program.compiler import parse_arguments
from apstudio.simulation.bench import Message
from apstudio.simulation.snapshot import Snapshot
from apstudio.window import dialogs
from apstudio.window.commands import Command
from apstudio.window.session import Session
from apstudio.window.style import icon

BACK = Command(
    "run.back", N_("&Back"), N_("Go back one clock, undoing its learning."), "step-backward", ("F9",)
)
STEP = Command("run.step", N_("&Step"), N_("Take one clock."), "step-forward", ("F10",))
RUN = Command("run.run", N_("&Run"), N_("Run until the procedure ends, or pause."), "play", ("F5",))
RUN_SOME = Command(
    "run.some", N_("Run &N clocks"), N_("Run as many clocks as the box says."), "skip-forward", ("Ctrl+F5",)
)
STOP = Command("run.stop", N_("S&top"), N_("Pause and drop the procedure under way."), "stop", ("Shift+F5",))
CLEAR = Command(
    "run.clear",
    N_("&Clear activity"),
    N_("Silence every field. What was learned stays."),
    "broom",
    ("F8",),
    2,
)
FORGET = Command(
    "run.forget",
    N_("&Forget learning"),
    N_("Start again at clock 0 with nothing learned."),
    "delete-restore",
    (),
    2,
)


class RunControl(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.arguments = ""
        """As typed between the brackets of a call."""
        self.clocks = 10
        self._shows_pause: bool | None = None
        add = session.commands.add
        add(BACK, self._back)
        add(STEP, partial(self.advance, 1))
        add(RUN, self._run_or_pause)
        add(RUN_SOME, lambda: self.advance(self.clocks))
        add(STOP, self.stop)
        add(CLEAR, self._clear)
        add(FORGET, self._forget)
        session.snapshot_changed.connect(self._refresh)
        session.armed.changed.connect(self._turn_to_hand)

    def advance(self, clocks: int) -> None:
        self._session.finish_typing()
        if self._running:
            self._pause()
        self._session.when_idle(partial(self._advance, clocks))

    def stop(self) -> None:
        self._session.cancel_waiting()
        self._session.runner.stop()

    @property
    def _running(self) -> bool:
        return self._session.snapshot.status == "running"

    def _advance(self, clocks: int | None) -> None:
        session, snapshot = self._session, self._session.snapshot
        if snapshot.status == "invalid":
            session.status.emit(_("The structure has errors, so it cannot run. See Problems."))
            session.panel_wanted.emit("problems")
        elif session.armed.now:
            self._advance_by_hand(clocks)
        elif session.procedure is None or snapshot.procedure or snapshot.clock < snapshot.latest:
            session.runner.run(clocks)
        else:
            self._start(session.procedure, clocks)

    def _advance_by_hand(self, clocks: int | None) -> None:
        session = self._session
        actions = session.armed.now.actions(session.project)
        session.by_hand(actions)
        if clocks != 1:
            session.runner.run(clocks and clocks - 1, actions if session.armed.keep else ())
        session.armed.spend()

    def _start(self, procedure: str, clocks: int | None) -> None:
        session = self._session
        try:
            args, kwargs = parse_arguments(self.arguments)
        except Error as error:
            session.noted.emit(Message("error", str(error), None))
            return
        session.start(procedure, args, kwargs, clocks)

    def _run_or_pause(self) -> None:
        if self._running:
            self._pause()
        else:
            self._session.finish_typing()
            self._session.when_idle(self._run, once=True)

    def _run(self) -> None:
        self._advance(None)

    def _pause(self) -> None:
        self._session.cancel_waiting()
        self._session.runner.pause()

    def _back(self) -> None:
        if self._running:
            self._pause()
        self._session.when_idle(self._session.runner.back)

    def _clear(self) -> None:
        self.stop()
        self._session.when_idle(self._session.runner.clear_activity)

    def _forget(self) -> None:
        session = self._session
        self._pause()
        session.poll()
        if not session.unsaved_by_hand or dialogs.confirm_loss(session.window, session.unsaved_by_hand):
            session.runner.forget_learning()

    def _turn_to_hand(self) -> None:
        if self._session.armed.now and self._session.snapshot.procedure is None:
            self._session.choose_procedure(None)

    def _refresh(self, snapshot: Snapshot) -> None:
        commands = self._session.commands
        commands[BACK.id].setEnabled(snapshot.clock > snapshot.earliest)
        commands[STOP.id].setEnabled(
            self._running or snapshot.procedure is not None or snapshot.status == "compiling"
        )
        if self._running != self._shows_pause:
            self._shows_pause = self._running
            commands[RUN.id].setText(_("&Pause") if self._running else _(RUN.title))
            commands[RUN.id].setIcon(icon("pause" if self._running else RUN.icon, theme.current().accent))
