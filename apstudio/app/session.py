"""The open document and its run. Panels talk to this and never to each other.

The canvas shows `diagram`: the project or, after `enter`, the `Interior` of the node `inside`. `selection`
is of that diagram. `editor` always edits the project, and a panel that changes a node's options through it
need do nothing more: an open interior follows. To edit the open diagram itself, use `diagram_editor`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QSettings, QTimer, Signal
from PySide6.QtWidgets import QWidget

from apstudio.app import dialogs
from apstudio.app.commands import Commands
from apstudio.app.live_run import LiveRun
from apstudio.app.pending_actions import PendingActions
from apstudio.canvas.editing.editor import Editor
from apstudio.canvas.editing.inner_editor import InnerEditor
from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.model.changes import Change, SettingChange, alters_structure, restarts_history
from apstudio.model.diagram import Diagram
from apstudio.model.problems import Problem
from apstudio.model.project import Project
from apstudio.program.validation import validate
from apstudio.simulation.state_compatibility import learning_lost

_CHECK_AFTER_MS = 300
Feature = TypeVar("Feature", bound=QObject)


@dataclass(frozen=True)
class Selection:
    nodes: tuple[str, ...] = ()
    links: tuple[int, ...] = ()
    marks: tuple[int, ...] = ()
    """The numbers of notes and groups."""


class Session(LiveRun):
    opened = Signal()
    """Another document: `project` and `editor` are new objects."""
    edited = Signal()
    """Emitted after each edit, undo and redo."""
    diagram_changed = Signal()
    """`diagram` is another object: a node was entered or left, or its interior was built afresh."""
    selection_wanted = Signal(object)
    """Select this `Selection` of `diagram` on the canvas, and bring it into view."""
    file_changed = Signal()
    """The name, or whether anything is unsaved, may have changed."""
    problems_changed = Signal()
    selection_changed = Signal()
    procedure_changed = Signal()
    typing_due = Signal()
    """Whoever holds text that is still being typed puts it into the project now."""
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
        self.pending_actions = PendingActions(self)
        self._checker = QTimer(self, interval=_CHECK_AFTER_MS, singleShot=True)
        self._checker.timeout.connect(self.check)
        self.snapshot_changed.connect(self.file_changed)
        self.open(Project())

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
        self.selection = Selection()
        self.problems: list[Problem] = []
        self.procedure: str | None = None
        """The one that Step and Run would start; None is by hand."""
        self._programs_run = {0: project.program}
        """By the clock from which each text was in use."""
        self._runner_behind = False
        project.listeners += [self.pending_actions.follow, self._note_change]
        self._open_run(project, path)
        self.pending_actions.reset()
        self.opened.emit()
        self.frame_due.emit(self.snapshot)
        self._announce()
        self.check()

    def close(self) -> None:
        self._checker.stop()
        # The stack reports being emptied even as it is destroyed.
        self.editor.undo_stack.blockSignals(True)
        super().close()

    def feature(self, kind: type[Feature]) -> Feature:
        """The one object of that class which the window or an extension has made for this session."""
        found = self.findChild(kind)
        assert found is not None
        return found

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
    def unsaved(self) -> bool:
        return self.unsaved_edits or self.unsaved_learning

    @property
    def has_errors(self) -> bool:
        return any(problem.severity == "error" for problem in self.problems)

    @property
    def program_in_run(self) -> str:
        """The text that the snapshot's line belongs to, also after stepping back into an earlier run."""
        used = (text for clock, text in reversed(self._programs_run.items()) if clock <= self.snapshot.clock)
        return next(used, "")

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

    def go_to_line(self, line: int) -> None:
        self.place_wanted.emit(Problem("warning", "", line=line))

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

    def may_drop_future(self) -> bool:
        """Whether the clocks that were stepped back may go. It asks if they hold unsaved teaching by hand."""
        return not self.snapshot.taught_ahead or dialogs.confirm_loss(self.window, self.snapshot.taught_ahead)

    def _may_edit(self, changes: list[Change]) -> bool:
        lost = set(learning_lost(changes, self.project, self.unsaved_by_hand))
        if any(map(restarts_history, changes)):
            lost |= self.snapshot.taught_ahead
        return not lost or dialogs.confirm_loss(self.window, lost)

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
