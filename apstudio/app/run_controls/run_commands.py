"""The Run menu's commands: Back, Step, Run, Run N clocks, Stop, Clear activity and Forget learning."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from apstudio import theme
from apstudio.app import dialogs
from apstudio.app.services import Command, CommandRegistry, Document, LiveRun, Navigator, Notifier
from apstudio.errors import Error
from apstudio.i18n import N_, _
from apstudio.program.compiler import parse_arguments
from apstudio.simulation.live.command_loop import RunMessage
from apstudio.simulation.live.snapshot import Snapshot
from apstudio.simulation.testing import is_test
from apstudio.style import icon

BACK = Command(
    "run.back", N_("&Back"), N_("Go back one clock, undoing its learning."), "step-backward", ("F9",)
)
STEP = Command("run.step", N_("&Step"), N_("Take one clock."), "step-forward", ("F10",))
RUN = Command("run.run", N_("&Run"), N_("Run until the procedure ends, or pause."), "play", ("F5",))
RUN_N_CLOCKS = Command(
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


def _confirm_new_run(parent: QWidget) -> bool:
    question = _("Start a new run for the test?")
    details = _("What was learned stays in the saved project only until you save again.")
    return dialogs.confirm(parent, question, details, _("Start"), dialogs.Button.Ok)


class RunCommands(QObject):
    starting = Signal()
    """Emitted just before a procedure starts with the current text of the program."""
    called = Signal(str, object)
    """Emitted with a procedure's name and arguments just before `RunCommands.call` starts the procedure."""

    def __init__(
        self,
        document: Document,
        run: LiveRun,
        commands: CommandRegistry,
        navigator: Navigator,
        notifier: Notifier,
        window: QWidget,
    ) -> None:
        super().__init__()
        self._document, self._run, self._commands, self._navigator = document, run, commands, navigator
        self._notifier, self._window = notifier, window
        self.read_arguments: Callable[[], str | None] = str
        """Returns the arguments typed in the toolbar as source code, or None if some are missing or wrong."""
        self.arguments = ""
        """The arguments, as source code, with which the toolbar's procedure was last started."""
        self.clocks = 10
        self._holds_saved_learning = False
        self._shows_pause: bool | None = None
        self._chosen_at: int | None = None
        """The clock at which the procedure was chosen. There, Step starts it instead of replaying history."""
        commands.add(BACK, self._back)
        commands.add(STEP, partial(self.advance, 1))
        commands.add(RUN, self._run_or_pause)
        commands.add(RUN_N_CLOCKS, lambda: self.advance(self.clocks))
        commands.add(STOP, self.stop)
        commands.add(CLEAR, self._clear_activity)
        commands.add(FORGET, self._forget_learning)
        run.snapshot_changed.connect(self._refresh)
        run.procedure_changed.connect(self._on_procedure_changed)
        run.pending_actions.changed.connect(self._switch_to_manual)

    @property
    def will_start_procedure(self) -> bool:
        """Whether Step or Run would start the toolbar's procedure, instead of continuing or replaying."""
        snapshot = self._run.snapshot
        wanted = snapshot.clock in (snapshot.latest, self._chosen_at)
        return bool(self._run.procedure and not snapshot.procedure and wanted)

    def when_paused(self, then: Callable[[], object]) -> None:
        """Pause the run and call `then` once it is idle. If the structure is invalid, report that instead."""
        self._document.finish_typing()
        if self._running:
            self._run.pause()
        self._run.when_idle(partial(self._if_valid, then))

    def prepare(
        self, procedure: str | None, then: Callable[[], object], arguments: Sequence[object] | None = None
    ) -> None:
        """Start the procedure paused at its beginning, and call `then` if it started."""
        if procedure is None:
            self._notifier.status.emit(_("Choose a procedure in the toolbar first."))
            return

        def if_started() -> None:
            if self._run.snapshot.procedure == procedure:
                then()

        self._start(procedure, 0, if_started, arguments)

    def call(self, procedure: str, arguments: Sequence[object], then: Callable[[], object]) -> None:
        """Select a procedure in the toolbar, start it paused with these arguments, and call `then`."""

        def start() -> None:
            self.called.emit(procedure, arguments)
            self._run.pending_actions.clear()
            self._run.choose_procedure(procedure)
            self.prepare(procedure, then, arguments)

        self.when_paused(start)

    def reset_run_then(self, then: Callable[[], object]) -> None:
        """Restart the run at clock 0 with nothing learned, and then call `then`.

        If the run holds saved learning or unsaved manual teaching, ask first, and do nothing on a refusal.
        """
        run = self._run
        if run.unsaved_manual_nodes:
            agreed = dialogs.confirm_loss(self._window, run.unsaved_manual_nodes)
        else:
            agreed = not self._holds_saved_learning or _confirm_new_run(self._window)
        if agreed:
            self._holds_saved_learning = False
            run.forget_learning()
            run.when_idle(then)

    def advance(self, clocks: int) -> None:
        run = self._run
        if run.starting_up and run.procedure is None:
            self._document.finish_typing()
            run.when_idle_or_compiling(partial(self._advance, clocks))
        else:
            self.when_paused(partial(self._advance, clocks))

    def stop(self) -> None:
        self._run.cancel_callbacks()
        if self._running or self._run.confirm_dropping_future():
            self._run.stop()

    @property
    def _running(self) -> bool:
        return self._run.snapshot.status == "running"

    def _if_valid(self, then: Callable[[], object]) -> None:
        if self._run.snapshot.status == "invalid":
            self._notifier.status.emit(_("The structure has errors, so it cannot run. See Problems."))
            self._navigator.panel_requested.emit("problems")
        else:
            then()

    def _advance(self, clocks: int | None) -> None:
        run = self._run
        if run.pending_actions.now:
            self._advance_by_hand(clocks)
        elif run.procedure and self.will_start_procedure:
            self._start(run.procedure, clocks)
        else:
            run.advance(clocks)

    def _advance_by_hand(self, clocks: int | None) -> None:
        run = self._run
        actions = run.pending_actions.now.actions(self._document.project)
        run.step_by_hand(actions)
        if clocks != 1:
            run.advance(clocks and clocks - 1, run.pending_actions.kept.actions(self._document.project))
        run.pending_actions.consume()

    def _start(
        self,
        procedure: str,
        clocks: int | None,
        then: Callable[[], object] | None = None,
        arguments: Sequence[object] | None = None,
    ) -> None:
        """Start a procedure, run it for `clocks` clocks (None: to its end), and then call `then`.

        If `arguments` is None, the procedure gets those that the user typed in the toolbar's form.
        """
        run = self._run
        if arguments is None and procedure == run.procedure:
            if (code := self.read_arguments()) is None:
                return
            try:
                args, kwargs = parse_arguments(code)
            except Error as error:
                self._notifier.output.emit(RunMessage("error", str(error)))
                return
        else:
            args, kwargs = list(arguments or ()), {}
            code = ", ".join(map(repr, args))

        def start() -> None:
            self.arguments = code
            self.starting.emit()
            run.start(procedure, args, kwargs, clocks)
            if then:
                run.when_idle(then)

        def confirm() -> None:
            # A program with errors will not start, so do not discard the run for it.
            if is_test(procedure) and not self._document.has_errors:
                self.reset_run_then(start)
            elif run.confirm_dropping_future():
                start()

        if is_test(procedure):
            self._document.when_checked(confirm)
        else:
            confirm()

    def _run_or_pause(self) -> None:
        if self._running:
            self._run.pause()
        else:
            self._document.finish_typing()
            self._run.when_idle(self._run_freely, once=True)

    def _run_freely(self) -> None:
        self._if_valid(partial(self._advance, None))

    def _back(self) -> None:
        if self._running:
            self._run.pause()
        self._run.when_idle(self._run.back)

    def _clear_activity(self) -> None:
        self._run.pause()
        if self._run.confirm_dropping_future():
            self._run.when_idle_or_compiling(self._run.clear_activity)

    def _forget_learning(self) -> None:
        run = self._run
        run.pause()
        run.poll()
        if not run.unsaved_manual_nodes or dialogs.confirm_loss(self._window, run.unsaved_manual_nodes):
            run.forget_learning()

    def _on_procedure_changed(self) -> None:
        self._chosen_at, self.arguments = self._run.snapshot.clock, ""

    def _switch_to_manual(self) -> None:
        if self._run.pending_actions.now and self._run.snapshot.procedure is None:
            self._run.choose_procedure(None)

    def _refresh(self, snapshot: Snapshot) -> None:
        if snapshot.clock != self._chosen_at:
            self._chosen_at = None
        self._holds_saved_learning = bool(snapshot.learned) and (
            self._holds_saved_learning or not snapshot.unsaved_learning
        )
        commands = self._commands
        commands[BACK.id].setEnabled(snapshot.clock > snapshot.earliest)
        commands[STOP.id].setEnabled(
            self._running or snapshot.procedure is not None or snapshot.status == "compiling"
        )
        if self._running != self._shows_pause:
            self._shows_pause = self._running
            commands[RUN.id].setText(_("&Pause") if self._running else _(RUN.title))
            commands[RUN.id].setIcon(icon("pause" if self._running else RUN.icon, theme.current().accent))
