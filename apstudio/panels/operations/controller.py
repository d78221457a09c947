"""The logic of the Operations panel, which runs Teach, Recognize and Decode on the selected field."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from apstudio.app import dialogs
from apstudio.app.run_controls.run_commands import RunCommands
from apstudio.app.services import Command, CommandRegistry, Document, LiveRun, Navigator, Notifier
from apstudio.i18n import N_, _
from apstudio.model.fields import ASSOCIATIVE
from apstudio.program.operations.codegen import UNKNOWN
from apstudio.program.operations.generated import has_generated
from apstudio.program.operations.planning import WiringStatus, WiringSurvey, read_status, survey_wiring
from apstudio.program.operations.table_rows import Whole
from apstudio.program.operations.wiring import Level
from apstudio.simulation.live.command_loop import RunMessage
from apstudio.simulation.live.snapshot import Snapshot
from apstudio.simulation.simulation import Simulation
from apstudio.text_utils import join_names

PANEL = "operations"
COMMANDS = {
    "teach": Command(
        "run.teach_field",
        N_("Teach the f&ield…"),
        N_("Teach the selected field a name and its parts, or the rows of a table."),
        "school-outline",
        group=3,
    ),
    "recognize": Command(
        "run.recognize",
        N_("Recogni&ze…"),
        N_("Ask the selected field what has these parts."),
        "magnify",
        group=3,
    ),
    "decode": Command(
        "run.decode",
        N_("&Decode…"),
        N_("Ask the selected field for the parts of a name."),
        "sitemap-outline",
        group=3,
    ),
}
_MAX_NAMED = 8


class KnownNames(NamedTuple):
    """The sorted names of the objects that a field learned, and of the parts in the fields that feed it."""

    wholes: Sequence[str] = ()
    parts: Sequence[str] = ()


def _known_names(level: Level, simulation: Simulation) -> KnownNames:
    labels = simulation.engine.fields.labels
    parts = {label for lower in level.parts for label in labels(lower.id)}
    return KnownNames(sorted(labels(level.field)), sorted(parts))


class OperationsController(QObject):
    """Generates and runs the Teach, Recognize and Decode procedures of the selected associative field."""

    changed = Signal()
    """Emitted when the selected field, its generated procedures' status or its known names change."""
    operation_requested = Signal(str)
    answered = Signal(str, bool)
    """Emitted with a text to show, and with True if it is an error message and not a result."""
    taught = Signal()

    def __init__(
        self,
        document: Document,
        run: LiveRun,
        commands: CommandRegistry,
        control: RunCommands,
        navigator: Navigator,
        notifier: Notifier,
        window: QWidget,
    ) -> None:
        super().__init__()
        self._document, self._run, self._control = document, run, control
        self._navigator, self._notifier, self._window = navigator, notifier, window
        self.steps_through = False
        """Whether Teach, Recognize and Decode pause before their first clock, for stepping through."""
        self._chosen_names: str | None = None
        self._question: tuple[str, Callable[[Any], str]] | None = None
        self._procedure: str | None = None
        """The procedure that the run was in at the last snapshot, or None."""
        self._actions = [commands.add(each, partial(self._request, name)) for name, each in COMMANDS.items()]
        self._on_opened()
        document.opened.connect(self._on_opened)
        document.selection_changed.connect(self._on_selection_changed)
        document.problems_changed.connect(self._refresh)
        run.snapshot_changed.connect(self._on_snapshot)
        notifier.output.connect(self._on_message)
        control.starting.connect(self._forget_question)

    @property
    def field(self) -> str | None:
        """The ID of the associative field that the panel shows, which is usually the one selected last."""
        node = self._document.project.node_by_key(self._key)
        return node.id if node else None

    def choose_names(self, names: str) -> None:
        """Choose the ID of the field that stores the taught objects' names, or "" to use only labels."""
        self._chosen_names = names
        self._refresh()

    def teach(self, wholes: Sequence[Whole]) -> None:
        """Teach the selected field these objects, each a name with its parts.

        If all parts come from other associative fields, not from a coder, and one part has been learned by
        none of those fields, show an error instead.
        """
        key = self._key

        def ask_names() -> None:
            if level := self.status.level:
                self._announce_wait()
                self._run.ask(object(), partial(_known_names, level), teach, self._fail)

        def teach(known: KnownNames) -> None:
            # The answer can take long, and another field may have been selected meanwhile.
            if key == self._key:
                self._teach(wholes, known)

        if self.status.level:
            ask_names()
        else:
            self._read_status(ask_names)

    def recognize(self, parts: list[str]) -> None:
        self._call("recognize", [parts], lambda name: f"{', '.join(parts)} → {_describe(name)}")

    def decode(self, name: str) -> None:
        self._call("decode", [name], lambda parts: f"{name} → {_describe(parts)}")

    def write(self) -> None:
        """Generate the field's procedures and missing links. Ask before overwriting the user's edits."""
        self._read_status(partial(self._write, lambda: None))

    def _write(self, then: Callable[[], object]) -> None:
        """Add the generated procedures and their links to the project as one undo step, and then call `then`.

        If that would overwrite the user's edits, ask first. `then` is called even if the user declines.
        """
        plan = self.status.plan
        if self.status.level is None or (plan.edited and not self._may_overwrite(plan.edited)):
            then()
            return
        with self._document.editor.edit(_("Write operations")):
            plan.apply(self._document.project)
        self._chosen_names = None
        self._read_status(then)

    def _may_overwrite(self, fields: list[str]) -> bool:
        question = _("Replace the procedures that you edited?")
        details = _("Rewriting loses your edits in the procedures of {fields}. Undo brings them back.")
        details = details.format(fields=join_names(fields, _MAX_NAMED))
        return dialogs.confirm(self._window, question, details, _("Rewrite"))

    def _teach(self, wholes: Sequence[Whole], known: KnownNames) -> None:
        level = self.status.level
        new = sorted({part for _name, parts in wholes for part in parts}.difference(known.parts))
        if new and level and level.parts and len(level.lower_levels) == len(level.parts):
            message = _("Teach these in {field} first: {parts}.")
            self._fail(message.format(field=level.lower_levels[0], parts=join_names(new, _MAX_NAMED)))
            return

        def describe(_result: None) -> str:
            self.taught.emit()
            return _("Taught: {names}").format(
                names=join_names([name for name, _parts in wholes], _MAX_NAMED)
            )

        if len(wholes) == 1:
            self._call("teach", wholes[0], describe)
        else:
            self._call("teach_many", [list(wholes)], describe)

    def _call(self, role: str, arguments: Sequence[Any], describe: Callable[[Any], str]) -> None:
        start = partial(self._start, role, arguments, describe)

        def write_if_needed() -> None:
            # Edited procedures run as they are. Only the Rewrite button offers to replace them.
            if self.status.plan and not (self.status.suffix and self.status.plan.edited):
                self._write(start)
            else:
                start()

        self._read_status(write_if_needed)

    def _start(self, role: str, arguments: Sequence[Any], describe: Callable[[Any], str]) -> None:
        if self.status.suffix is None:
            return
        procedure = f"{role}_{self.status.suffix}"

        def on_started() -> None:
            self._question = procedure, describe
            if self.steps_through:
                self.answered.emit(_("Press Step or Run in the toolbar to go on."), False)
            else:
                self.answered.emit("", False)
                # Stepping out of the procedure runs it at full speed, but still pauses at breakpoints.
                self._run.step_line("out")
                self._navigator.panel_suggested.emit(PANEL)

        self._announce_wait()
        self._control.call(procedure, arguments, on_started)

    def _announce_wait(self) -> None:
        """Clear the panel's last result or, while numba compiles, say that the user's request must wait."""
        is_compiling = self._run.snapshot.status == "compiling"
        self.answered.emit(_("This will run as soon as compiling ends.") if is_compiling else "", False)

    def _on_message(self, message: RunMessage) -> None:
        if self._question and message.kind == "error":
            self._fail(message.text)
        elif self._question and message.kind == "finished" and self._question[0] in message.text:
            describe = self._question[1]
            self._forget_question()
            self._run.ask(
                "answer", lambda run: run.result, lambda result: self.answered.emit(describe(result), False)
            )

    def _fail(self, reason: str) -> None:
        self._forget_question()
        self.answered.emit(reason, True)

    def _forget_question(self) -> None:
        self._question = None

    def _request(self, operation: str) -> None:
        self._navigator.panel_requested.emit(PANEL)
        self.operation_requested.emit(operation)

    def _on_opened(self) -> None:
        self._offered: set[str] = set()
        """The keys of the fields for which the Operations panel has already been brought to the front."""
        self._outdated: set[str] = set()
        self._revisions: object = None
        self._show_field("")
        self._on_selection_changed()

    def _on_selection_changed(self) -> None:
        document = self._document
        node = document.project.node(document.current_node) if document.current_node else None
        for action in self._actions:
            action.setEnabled(node is not None and node.kind is ASSOCIATIVE)
        if node and node.kind is ASSOCIATIVE:
            if node.key != self._key:
                self._show_field(node.key)
            self._refresh()

    def _show_field(self, key: str) -> None:
        self._key = key
        self._chosen_names = None
        self.status, self.known = WiringStatus(), KnownNames()
        self._forget_question()
        self.answered.emit("", False)
        self.changed.emit()

    def _read_status(self, then: Callable[[], object]) -> None:
        """Find in the background if procedures can be generated for the selected field, and set `status`.

        Then call `then`. The result is dropped if the user selects another field meanwhile.
        """
        self._document.finish_typing()
        field, names = self.field, self._chosen_names
        if field is None:
            return

        def accept(status: WiringStatus) -> None:
            if (field, names) == (self.field, self._chosen_names):
                self._set_status(status)
                then()
            elif field == self.field:
                self._read_status(then)

        self._document.analyse(partial(read_status, field_id=field, chosen_names=names), accept)

    def _refresh(self) -> None:
        field, names = self.field, self._chosen_names

        def show(survey: WiringSurvey) -> None:
            if (field, names) == (self.field, self._chosen_names):
                self._on_surveyed(*survey)

        if field or has_generated(self._document.project.program):
            self._document.analyse(partial(survey_wiring, field_id=field, chosen_names=names), show, "wiring")
        else:
            self.changed.emit()

    def _on_surveyed(self, status: WiringStatus, written: list[str], outdated: list[str]) -> None:
        project = self._document.project
        new = [each for each in outdated if each not in self._outdated]
        self._outdated = set(outdated)
        wanted = new or ([] if self.field else written[::-1])
        if wanted and self.field not in wanted:
            self._show_field(project.node(wanted[0]).key)
            self._refresh()
        else:
            self._set_status(status)
        if new:
            message = _("The wiring of {id} has changed. Rewrite its procedures in Operations.")
            self._notifier.status.emit(message.format(id=new[0]))
        # The panel is not raised for a project whose program was written by hand, which needs no generated
        # procedures.
        is_offered = bool(status.level and status.level.parts) and (bool(written) or not project.program)
        if new or (is_offered and self._key not in self._offered):
            self._offered.add(self._key)
            self._navigator.panel_suggested.emit(PANEL)

    def _set_status(self, status: WiringStatus) -> None:
        self.status = status
        self.changed.emit()
        self._read_known_names()

    def _on_snapshot(self, snapshot: Snapshot) -> None:
        # An operation that the user stops gives no answer to replace the advice to press Step.
        if self._question and self._procedure and not snapshot.procedure:
            self.answered.emit("", False)
        self._procedure = snapshot.procedure
        if snapshot.status == "paused" and snapshot.revisions != self._revisions:
            self._revisions = snapshot.revisions
            self._read_known_names()

    def _read_known_names(self) -> None:
        def show(known: KnownNames) -> None:
            if level == self.status.level:
                self.known = known
                self.changed.emit()

        if (level := self.status.level) and self._run.snapshot.status == "paused":
            self._run.ask("known names", partial(_known_names, level), show, lambda _reason: None)


def _describe(answer: object) -> str:
    if isinstance(answer, list):
        return ", ".join(map(str, answer))
    return _("unknown") if answer == UNKNOWN else str(answer)
