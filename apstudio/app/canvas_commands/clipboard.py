"""Cut, copy, paste and duplicate. They use the system clipboard, so they work between windows."""

import json
from functools import partial

from PySide6.QtCore import QMimeData, QTimer
from PySide6.QtWidgets import QApplication

from apstudio.app.canvas_commands.base import CanvasCommands
from apstudio.app.services import BackgroundTasks, Command, CommandRegistry, Document, Notifier
from apstudio.canvas.editing.edits import EditOperations
from apstudio.canvas.interactive_view import Canvas
from apstudio.i18n import N_, _
from apstudio.model.arranging.layout import node_spacing
from apstudio.model.changes import Change
from apstudio.model.copying.fragment import (
    Fragment,
    InsertedItems,
    bounding_centre,
    extract,
    is_large,
    paste,
    plan_paste,
)
from apstudio.model.copying.procedures import cache_program, cached_program, parse_program
from apstudio.model.project import Project

CUT = Command(
    "edit.cut", N_("Cu&t"), N_("Copy what is selected, and delete it."), "content-cut", ("Ctrl+X",), 1
)
COPY = Command(
    "edit.copy",
    N_("&Copy"),
    N_("Copy the selected nodes with their links and procedures."),
    "content-copy",
    ("Ctrl+C",),
    1,
)
PASTE = Command(
    "edit.paste",
    N_("&Paste"),
    N_("Add what was copied, here or in another window."),
    "content-paste",
    ("Ctrl+V",),
    1,
)
DUPLICATE = Command(
    "edit.duplicate", N_("Dup&licate"), N_("Add a copy of what is selected, below it."), "", ("Ctrl+D",), 1
)

MIME_TYPE = "application/x-apstudio-diagram+json"


class ClipboardCommands(CanvasCommands):
    def __init__(
        self,
        document: Document,
        commands: CommandRegistry,
        notifier: Notifier,
        tasks: BackgroundTasks,
        canvas: Canvas,
    ) -> None:
        super().__init__(document, commands, canvas)
        self._notifier, self._tasks = notifier, tasks
        self._last_edit = object()
        """An object that is replaced at each edit, to tell whether a background result is out of date."""
        document.edited.connect(lambda: setattr(self, "_last_edit", object()))
        self.add(CUT, self._cut, self.movable_count)
        self.add(COPY, self._copy, self.movable_count)
        self.add(PASTE, self._paste)
        self.add(DUPLICATE, self._duplicate, self.movable_count)
        document.selection_changed.connect(self._parse_ahead)

    def _parse_ahead(self) -> None:
        """Parse a long program in the background, so that copying the selected nodes need not wait for it."""
        document = self._document
        if (
            document.has_long_program
            and document.selection.nodes
            and not cached_program(document.project.program)
        ):
            document.analyse(parse_program, cache_program)

    def _selected_fragment(self) -> Fragment:
        scene = self.canvas.diagram_scene
        node_ids = [item.node.id for item in scene.nodes_in(scene.selection)]
        places = {item.node.id: item.place for item in scene.nodes.values()}
        return extract(scene.diagram, node_ids, self.canvas.selected_annotations(), places)

    def _copy(self) -> None:
        content = QMimeData()
        content.setData(MIME_TYPE, json.dumps(self._selected_fragment()).encode())
        QApplication.clipboard().setMimeData(content)

    def _cut(self) -> None:
        self._copy()
        self.canvas.edits.delete(_("Cut"))

    def _paste(self) -> None:
        content = QApplication.clipboard().mimeData()
        try:
            fragment = json.loads(bytes(content.data(MIME_TYPE).data()) if content else b"")
        except ValueError:
            self._notifier.status.emit(_("There are no nodes on the clipboard. Copy some first."))
        else:
            self._insert(_("Paste"), fragment, self.canvas.insertion_point())

    def _duplicate(self) -> None:
        scene = self.canvas.diagram_scene
        points = [each.place for each in scene.movable_items(scene.selection)]
        x, y = bounding_centre(points)
        height = 2 * (max(down for _across, down in points) - y)
        self._insert(
            _("Duplicate"), self._selected_fragment(), complex(x, y + height + node_spacing(scene.diagram)[1])
        )

    def _insert(self, title: str, fragment: Fragment, centre: complex) -> None:
        diagram, at = self._document.diagram, (centre.real, centre.imag)
        taken = [body.place for body in self.canvas.diagram_scene.obstacles()]
        if not (isinstance(diagram, Project) and is_large(fragment)):
            if self.canvas.edits.insert(title, partial(paste, diagram, fragment, at, taken)):
                self.canvas.show_selection()
            return
        copy, last_edit = diagram.deferred_copy(), self._last_edit

        def finish(plan: tuple[list[Change], InsertedItems]) -> None:
            self._document.enter_node(None)
            if last_edit is not self._last_edit:
                self._insert(title, fragment, centre)
            elif self.canvas.edits.apply_changes(title, plan[0]):
                # Unlike `QTimer.singleShot(0)`, a timer lets the window handle its waiting input first.
                timer = QTimer(self, singleShot=True)
                timer.timeout.connect(partial(self._select, self.canvas.edits, plan[1]))
                timer.timeout.connect(timer.deleteLater)
                timer.start()

        self._tasks.compute(object(), lambda: plan_paste(fragment, at, taken, copy()), finish)

    def _select(self, edits: EditOperations, inserted: InsertedItems) -> None:
        if edits is self.canvas.edits:
            edits.select_inserted(inserted)
            self.canvas.show_selection()
