"""The open document and its run. Panels talk to this and never to each other.

The canvas shows `diagram`: the project or, after `enter`, the `Interior` of the node `inside`. `selection`
is of that diagram. `editor` always edits the project, and a panel that changes a node's options through it
need do nothing more: an open interior follows. To edit the open diagram itself, use `diagram_editor`.
"""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Any

from PySide6.QtCore import QObject, QSettings, QTimer, Signal
from PySide6.QtWidgets import QWidget

from apstudio.canvas.editor import Editor
from apstudio.canvas.inner_editor import InnerEditor
from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.model.actions import Action
from apstudio.model.changes import Change, SettingChange, alters_structure
from apstudio.model.diagram import Diagram
from apstudio.model.problems import Problem
from apstudio.model.project import Project
from apstudio.program.validation import validate
from apstudio.simulation.live.runner import Runner
from apstudio.simulation.live.snapshot import Snapshot
from apstudio.simulation.losses import learning_lost
from apstudio.window import dialogs
from apstudio.window.by_hand.armed import Armed
from apstudio.window.commands import Commands
from apstudio.window.errands import Errands

_FRAME_MS = 15
# Nobody can read text that changes this fast, and painting it takes the GIL from the run.
_RACING_CLOCKS = 10
_RACING_SECONDS = 0.25
_CHECK_AFTER_MS = 300


def restarts_history(change: Change) -> bool:
    return alters_structure(change) or (isinstance(change, SettingChange) and change.name == "tables")


@dataclass(frozen=True)
class Selection:
    nodes: tuple[str, ...] = ()
    links: tuple[int, ...] = ()
    marks: tuple[int, ...] = ()
    """The numbers of notes and groups."""


class Session(QObject):
    opened = Signal()
    """Another document: `project` and `editor` are new objects."""
    edited = Signal()
    """After each edit, undo and redo."""
    diagram_changed = Signal()
    """`diagram` is another object: a node was entered or left, or its interior was built afresh."""
    selection_wanted = Signal(object)
    """Select this `Selection` of `diagram` on the canvas, and bring it into view."""
    file_changed = Signal()
    """The name, or whether anything is unsaved, may have changed."""
    snapshot_changed = Signal(object)
    frame_due = Signal(object)
    """Every snapshot, for the plots. While clocks race past, `snapshot_changed` gets only a few a second."""
    problems_changed = Signal()
    selection_changed = Signal()
    procedure_changed = Signal()
    typing_due = Signal()
    """Whoever holds text that is still being typed puts it into the project now."""
    noted = Signal(object)
    """A `Message` for the output."""
    status = Signal(str)
    place_wanted = Signal(object)
    """Show the node, link or line of this `Problem`."""
    panel_wanted = Signal(str)
    naming_wanted = Signal()
    """Put the caret into the inspector's first box."""
    example_wanted = Signal(object)
    """Open a copy of the example at this path."""
    node_wanted = Signal(str)
    """Add a node of this kind where there is room."""
    plot_wanted = Signal(str)
    """Show this node in the plots."""

    links_pointed_at = Signal(object)
    """The serials of the links that the program's line under the caret opens."""

    def __init__(self, window: QWidget, settings: QSettings) -> None:
        super().__init__(window)
        self.window = window
        self.settings = settings
        self.commands = Commands(self)
        self.armed = Armed(self)
        self.runner = Runner()
        self.errands = Errands(self, self.runner)
        self.errands.failed.connect(self.status)
        self._waiting: deque[Callable[[], object]] = deque()
        self._frames = QTimer(self, interval=_FRAME_MS)
        self._frames.timeout.connect(self.poll)
        self._checker = QTimer(self, interval=_CHECK_AFTER_MS, singleShot=True)
        self._checker.timeout.connect(self.check)
        self.open(Project())
        self._frames.start()

    def open(self, project: Project, path: Path | None = None, name: str = "") -> None:
        """With a `path`, its learned state is loaded too. An untitled project goes by `name`."""
        self.project = project
        self.path = path
        self._untitled_name = name or _("Untitled")
        self.editor = Editor(project)
        self._inner: InnerEditor | None = None
        self.editor.guard = self._may_edit
        self.editor.edited.connect(self._follow_edit)
        self.editor.undo_stack.cleanChanged.connect(self.file_changed)
        self.snapshot = Snapshot()
        self.selection = Selection()
        self.problems: list[Problem] = []
        self.procedure: str | None = None
        """The one that Step and Run would start; None is by hand."""
        self._programs_run = {0: project.program}
        """By the clock from which each text was in use."""
        self._opening = True
        self._runner_behind = False
        self._taught_unseen: set[str] = set()
        self._waiting.clear()
        self.errands.drop_all()
        project.listeners += [self.armed.follow, self._note_change]
        self.runner.open(project, path)
        self.armed.reset()
        self.opened.emit()
        self.frame_due.emit(self.snapshot)
        self._announce()
        self.check()

    def close(self) -> None:
        self._frames.stop()
        self._checker.stop()
        # The stack reports being emptied even as it is destroyed.
        self.editor.undo_stack.blockSignals(True)
        self.errands.close()
        self.runner.close()

    @property
    def name(self) -> str:
        return self.path.stem if self.path else self._untitled_name

    @property
    def folder(self) -> Path:
        """Where imports and exports are looked for first."""
        return self.path.parent if self.path else Path.home()

    @property
    def inside(self) -> str | None:
        """The ID of the node whose own graph is on the canvas."""
        return self._inner.outer.id if self._inner else None

    @property
    def diagram_editor(self) -> Editor:
        return self._inner or self.editor

    @property
    def diagram(self) -> Diagram:
        return self.diagram_editor.diagram

    @property
    def current_node(self) -> str | None:
        """The project's node that the user is at: the one entered, or else the only one selected."""
        selected = self.selection.nodes
        current = self.inside or (selected[0] if len(selected) == 1 else None)
        return current if current in self.project else None

    @property
    def unsaved_edits(self) -> bool:
        return not self.editor.undo_stack.isClean()

    @property
    def unsaved_learning(self) -> bool:
        return self.snapshot.unsaved_learning or bool(self._taught_unseen)

    @property
    def unsaved_by_hand(self) -> frozenset[str]:
        return self.snapshot.unsaved_by_hand | self._taught_unseen

    @property
    def program_in_run(self) -> str:
        """The text that the snapshot's line belongs to, also after stepping back into an earlier run."""
        used = (text for clock, text in reversed(self._programs_run.items()) if clock <= self.snapshot.clock)
        return next(used, "")

    @property
    def starting_up(self) -> bool:
        return self.snapshot.status in ("compiling", "loading")

    @property
    def idle(self) -> bool:
        """Whether all that was asked for is done and shown."""
        return (
            not (self._waiting or self.runner.busy or self.errands) and self.snapshot is self.runner.snapshot
        )

    def finish_typing(self) -> None:
        self.typing_due.emit()
        if self._checker.isActive():
            self.check()

    def select(self, selection: Selection) -> None:
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def enter(self, node_id: str | None) -> None:
        """Show the graph inside a node whose kind has an `interior`. None goes back to the project."""
        if node_id != self.inside:
            self.typing_due.emit()
            self._show_inside(node_id)

    def choose_procedure(self, name: str | None) -> None:
        if name != self.procedure:
            self.procedure = name
            self.procedure_changed.emit()

    def check(self) -> None:
        self._checker.stop()
        self.problems = validate(self.project)
        self.problems_changed.emit()

    def start(
        self, procedure: str, args: Sequence[Any], kwargs: Mapping[str, Any], clocks: int | None
    ) -> None:
        now = self.snapshot.clock
        earlier = {clock: text for clock, text in self._programs_run.items() if clock < now}
        self._programs_run = earlier | {now: self.project.program}
        self._update_runner()
        self.runner.start(procedure, args, kwargs, clocks)

    def by_hand(self, *clocks: Sequence[Action]) -> None:
        self._taught_unseen |= {action.node for clock in clocks for action in clock if action.teaches}
        self.runner.by_hand(*clocks)

    def when_idle(self, then: Callable[[], object], once: bool = False) -> None:
        """For a command that depends on the run's state: wait until the snapshot shows all earlier ones.

        With `once`, asking again while it waits adds nothing.
        """
        if not (once and then in self._waiting):
            self._waiting.append(then)
        if self.snapshot.status == "compiling":
            self.status.emit(_("This will be done as soon as compiling ends."))
        self.poll()

    def when_hand_is_free(self, then: Callable[[], object]) -> None:
        """As `when_idle`, for a command that takes the signals set by hand.

        A compile is too long to wait: by its end the user has set others. The runner keeps the order.
        """
        if self.snapshot.status == "compiling" and not self._waiting:
            self.status.emit(_("This will be done as soon as compiling ends."))
            then()
        else:
            self.when_idle(then, once=True)

    def cancel_waiting(self) -> None:
        self._waiting.clear()

    def poll(self) -> None:
        self.errands.deliver()
        # Read in this order, a runner that is not busy has its last word in the snapshot.
        busy, snapshot = self.runner.busy, self.runner.snapshot
        if not busy:
            self._opening = False
            self._taught_unseen.clear()
        if self._opening and snapshot.status != "compiling":
            return  # The snapshot may still be of the document before.
        if snapshot is not self.snapshot:
            before, self.snapshot = self.snapshot, snapshot
            self.frame_due.emit(snapshot)
            racing = (
                before.status == snapshot.status == "running"
                and snapshot.clock - before.clock > _RACING_CLOCKS
            )
            if not racing or monotonic() - self._announced_at > _RACING_SECONDS:
                self._announce()
        # Taken only at rest, so that a run's last word comes after its last prints.
        for message in self.runner.messages() if not busy else ():
            self.noted.emit(message)
        if self._waiting and not busy:
            self._waiting.popleft()()

    def may_drop_future(self) -> bool:
        """Whether the clocks that were stepped back may go. It asks if they hold unsaved teaching by hand."""
        return not self.snapshot.taught_ahead or dialogs.confirm_loss(self.window, self.snapshot.taught_ahead)

    def _may_edit(self, changes: list[Change]) -> bool:
        lost = set(learning_lost(changes, self.project, self.unsaved_by_hand))
        if any(map(restarts_history, changes)):
            lost |= self.snapshot.taught_ahead
        return not lost or dialogs.confirm_loss(self.window, lost)

    def _announce(self) -> None:
        self._announced_at = monotonic()
        self.snapshot_changed.emit(self.snapshot)
        self.file_changed.emit()

    def _note_change(self, change: Change) -> None:
        if isinstance(change, SettingChange) and change.name == "sheet":
            return
        is_typing = isinstance(change, SettingChange) and change.name == "program"
        self._runner_behind |= not is_typing
        if alters_structure(change) or isinstance(change, SettingChange):
            self._checker.start()

    def _update_runner(self) -> None:
        self._runner_behind = False
        self.runner.edit(self.project)

    def _follow_edit(self) -> None:
        # The runner copies the whole project, so it gets typed text when a run starts, not at each key.
        if self._runner_behind:
            self._update_runner()
        if self._inner:
            outer = self.project.node_keyed(self._inner.outer.key)
            if not (outer and self._inner.catch_up(outer)):
                self._show_inside(outer.id if outer else None)
        self.edited.emit()

    def _show_inside(self, node_id: str | None) -> None:
        try:
            self._inner = None if node_id is None else InnerEditor(self.editor, self.project.node(node_id))
        except ModelError as error:
            self._inner = None
            self.status.emit(str(error))
        self.selection = Selection()
        self.diagram_changed.emit()
        self.selection_changed.emit()
