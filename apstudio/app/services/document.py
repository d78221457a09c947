"""The open project with its file, undo stack, selection and problems."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar, cast

from PySide6.QtCore import QObject, QTimer, Signal

from apstudio.app.services.background_tasks import BackgroundTasks
from apstudio.app.services.requests import Notifier
from apstudio.canvas.editing.editor import Editor, InnerEditor
from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.model.changes import Change, SettingChange, alters_live_values, alters_structure
from apstudio.model.diagram import Diagram
from apstudio.model.problems import Problem
from apstudio.model.project import Project
from apstudio.program.validation import validate
from apstudio.runtime.worker_process import WorkerProcess

_VALIDATION_DELAY_MS = 300
_OPENING_DELAY_MS = 10
# A larger project is checked in the background, and a still longer program in another process.
_MAX_NODES_AT_ONCE = 1000
_MAX_CHARACTERS_AT_ONCE = 2500
_MAX_CHARACTERS_IN_THREAD = 12_000
Result = TypeVar("Result")


@dataclass(frozen=True)
class Selection:
    """The IDs of the selected nodes, and the serial numbers of the selected links, notes and groups."""

    nodes: tuple[str, ...] = ()
    links: tuple[int, ...] = ()
    annotations: tuple[int, ...] = ()


class Document(QObject):
    """The project that the window edits. It knows nothing of the run.

    The canvas shows `diagram`, which is the project or, after `enter_node`, the graph inside one node.
    `selection` and `diagram_editor` belong to that diagram. `editor` always edits the project, and an
    open inner graph is updated after its edits.
    """

    opened = Signal()
    """Emitted when another project is opened, after which `project` and `editor` are new objects."""
    edited = Signal()
    """Emitted after an edit is made, undone or redone."""
    diagram_changed = Signal()
    """Emitted when `diagram` is replaced: a node was entered or left or its inner graph was rebuilt."""
    selection_changed = Signal()
    problems_changed = Signal()
    file_changed = Signal()
    """Emitted when the file's name, or whether there are unsaved edits, may have changed."""
    commit_requested = Signal()
    """Emitted to make each widget that holds half-typed text write it to the project at once."""

    def __init__(self, notifier: Notifier, tasks: BackgroundTasks) -> None:
        super().__init__()
        self._notifier, self._tasks = notifier, tasks
        self._worker = WorkerProcess()
        self._revision = 0
        """A counter of the changes that can alter the result of `analyse`."""
        self._validation_timer = QTimer(self, interval=_VALIDATION_DELAY_MS, singleShot=True)
        self._validation_timer.timeout.connect(self.validate)
        self.open(Project())

    def open(self, project: Project, path: Path | None = None, name: str = "") -> None:
        """Replace the open project. `name` is the title of a project that has no `path`."""
        self.project = project
        self.path = path
        self._untitled_name = name or _("Untitled")
        self.editor = Editor(project)
        self._inner: InnerEditor | None = None
        self.editor.edited.connect(self._on_edited)
        self.editor.undo_stack.cleanChanged.connect(self.file_changed)
        self.selection = Selection()
        self.problems: list[Problem] = []
        self._is_checking = False
        self._after_check: Callable[[], object] | None = None
        project.listeners.append(self._on_change)
        self.opened.emit()
        self.validate()
        if self._is_checking:
            # Panels finish opening a project on `problems_changed`. So it is emitted without waiting for the
            # slow check, after the window has handled its events.
            QTimer.singleShot(_OPENING_DELAY_MS, self, self.problems_changed.emit)

    def close(self) -> None:
        self._validation_timer.stop()
        self._worker.close()
        # The undo stack emits `cleanChanged` even while it is being destroyed.
        self.editor.undo_stack.blockSignals(True)

    @property
    def name(self) -> str:
        return self.path.stem if self.path else self._untitled_name

    @property
    def entered_node(self) -> str | None:
        """The ID of the node whose inner graph is on the canvas, if any."""
        return self._inner.outer.id if self._inner else None

    @property
    def entered_key(self) -> str | None:
        """The `Node.key`, which survives renaming, of the node whose inner graph is on the canvas."""
        return self._inner.outer.key if self._inner else None

    @property
    def diagram_editor(self) -> Editor:
        return self._inner or self.editor

    @property
    def diagram(self) -> Diagram:
        return self.diagram_editor.diagram

    @property
    def current_node(self) -> str | None:
        """The ID of the node whose inner graph is on the canvas, or else of the only selected node."""
        selected = self.selection.nodes
        current = self.entered_node or (selected[0] if len(selected) == 1 else None)
        return current if current in self.project else None

    @property
    def unsaved_edits(self) -> bool:
        return not self.editor.undo_stack.isClean()

    @property
    def has_errors(self) -> bool:
        """Whether the last validation found errors. Read it in `when_checked` to include the latest edits."""
        return any(problem.severity == "error" for problem in self.problems)

    def finish_typing(self) -> None:
        """Make every text box store its unfinished text in the project, and validate without delay."""
        self.commit_requested.emit()
        if self._validation_timer.isActive():
            self.validate()

    def when_checked(self, callback: Callable[[], object]) -> None:
        """Call back once `problems` is up to date. This replaces any callback that is still waiting."""
        self.finish_typing()
        if self._is_checking:
            self._after_check = callback
        else:
            callback()

    def select(self, selection: Selection) -> None:
        """Record what is selected on the canvas. To change that, use `Navigator.selection_requested`."""
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def enter_node(self, node_id: str | None) -> None:
        """Put the graph inside this node on the canvas, or the project if `node_id` is None."""
        if node_id != self.entered_node:
            self.commit_requested.emit()
            self._set_diagram(node_id)

    def validate(self) -> None:
        """Update `problems`: at once or, for a long program or many nodes, in the background."""
        self._validation_timer.stop()
        if (
            len(self.project.program) > _MAX_CHARACTERS_AT_ONCE
            or len(self.project.graph) > _MAX_NODES_AT_ONCE
        ):
            self._is_checking = True
            self.analyse(validate, self._set_problems)
        else:
            self._set_problems(validate(self.project))

    def analyse(
        self,
        function: Callable[[Project], Result],
        on_result: Callable[[Result], object],
        key: Hashable = None,
    ) -> None:
        """Call `function` on a copy of the project in the background, and pass its result to `on_result`.

        If the project is edited meanwhile, the call is repeated. With a long program it runs in another
        process, so the function and its result must be picklable. `key` identifies the background task, and
        defaults to the function.
        """
        copy, revision = self.project.deferred_copy(), self._revision
        call = partial(self._worker.call, function) if self.has_long_program else function

        def deliver(result: Result) -> None:
            if revision == self._revision:
                on_result(result)
            else:
                self.analyse(function, on_result, key)

        self._tasks.compute(key or function, lambda: cast(Result, call(copy())), deliver)

    @property
    def has_long_program(self) -> bool:
        """Whether parsing the program in this process would stall the window."""
        return len(self.project.program) > _MAX_CHARACTERS_IN_THREAD

    def _set_problems(self, problems: list[Problem]) -> None:
        self._validation_timer.stop()
        self.problems, self._is_checking = problems, False
        callback, self._after_check = self._after_check, None
        self.problems_changed.emit()
        if callback:
            callback()

    def _on_change(self, change: Change) -> None:
        if isinstance(change, SettingChange):
            needs_check = change.name not in ("annotations", "breakpoints")
        else:
            needs_check = alters_structure(change) or alters_live_values(change)
        if needs_check:
            self._revision += 1
            self._validation_timer.start()

    def _on_edited(self) -> None:
        if self._inner:
            outer = self.project.node_by_key(self._inner.outer.key)
            if not (outer and self._inner.sync_with(outer)):
                self._set_diagram(outer.id if outer else None)
        self.edited.emit()

    def _set_diagram(self, node_id: str | None) -> None:
        try:
            self._inner = None if node_id is None else InnerEditor(self.editor, self.project.node(node_id))
        except ModelError as error:
            self._inner = None
            self._notifier.status.emit(str(error))
        self.selection = Selection()
        self.diagram_changed.emit()
        self.selection_changed.emit()
