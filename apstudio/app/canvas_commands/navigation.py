"""The commands that find nodes and links, toggle the minimap, and highlight related nodes."""

from functools import partial

from PySide6.QtCore import QSettings

from apstudio.app.canvas_commands.base import CanvasFeature
from apstudio.app.services import Command, Commands, Document
from apstudio.canvas.controls.chooser import Entry, matching
from apstudio.canvas.items.marks import MarkItem
from apstudio.canvas.view import Canvas
from apstudio.i18n import N_, _
from apstudio.model.arranging.reach import Relation, related
from apstudio.model.sheet import Note

FIND = Command(
    "edit.find",
    N_("&Find a node…"),
    N_("Go to a node, a group or a note by its name."),
    "magnify",
    ("Ctrl+F",),
    4,
)
GO_TO_LINK = Command(
    "edit.links",
    N_("Go to a l&ink…"),
    N_("Select one of the links of the selected node."),
    "",
    ("Ctrl+J",),
    4,
)
CANVAS = Command("view.canvas", N_("&Canvas"), N_("Give the keyboard to the canvas."), "", ("Alt+0",), 1)
MINIMAP = Command(
    "view.minimap",
    N_("&Minimap"),
    N_("Show the whole diagram in a corner when it does not fit."),
    "",
    ("Ctrl+M",),
)
HIGHLIGHTS: dict[Relation, Command] = {
    "sources": Command(
        "arrange.sources",
        N_("Highlight what &feeds it"),
        N_("Fade all that does not feed the selected node."),
        "",
        ("Alt+1",),
        4,
    ),
    "targets": Command(
        "arrange.targets",
        N_("Highlight w&hat it feeds"),
        N_("Fade all that the selected node does not feed."),
        "",
        ("Alt+2",),
        4,
    ),
    "loops": Command(
        "arrange.loops",
        N_("Highlight its l&oops"),
        N_("Fade all that is on no loop through the selected node."),
        "",
        ("Alt+3",),
        4,
    ),
}


class Finding(CanvasFeature):
    def __init__(self, document: Document, commands: Commands, settings: QSettings, canvas: Canvas) -> None:
        super().__init__(document, commands, canvas)
        self._settings = settings
        commands.add(FIND, self._find)
        self.add(GO_TO_LINK, self._list_links, lambda: len(document.selection.nodes) == 1)
        commands.add(CANVAS, canvas.setFocus)
        canvas.minimap.wanted = bool(settings.value("minimap", True, bool))
        commands.add_switch(MINIMAP, self._toggle_minimap, canvas.minimap.wanted)
        self._switches = {
            relation: commands.add_switch(command, lambda _on: self._update_highlight())
            for relation, command in HIGHLIGHTS.items()
        }
        document.selection_changed.connect(self._update_highlight)
        document.edited.connect(self._update_highlight)

    def _find(self) -> None:
        canvas, diagram = self.canvas, self._document.diagram
        entries = [
            Entry(diagram.name(node), partial(canvas.reveal, node.id), _(node.kind.title), node.label)
            for node in diagram.nodes
        ]
        for item in canvas.diagram_scene.marks.values():
            mark = item.mark
            text, category = (mark.text, _("Note")) if isinstance(mark, Note) else (mark.title, _("Group"))
            entries.append(Entry(text, partial(self._show_mark, item), category))
        canvas.setFocus()
        canvas.choose(_("Find…"), partial(matching, entries))

    def _show_mark(self, item: MarkItem) -> None:
        self.canvas.diagram_scene.select([item])
        self.canvas.show_selection(shrink=False)

    def _list_links(self) -> None:
        canvas, entries = self.canvas, []
        for link in self._document.diagram.links_at(self._document.selection.nodes[0]):
            title, *details = canvas.diagram_scene.links[link.serial].description()
            entries.append(Entry(title, partial(canvas.reveal, link=link.serial), "", " · ".join(details)))
        canvas.choose(_("Find…"), partial(matching, entries))

    def _toggle_minimap(self, on: bool) -> None:
        self.canvas.minimap.wanted = on
        self.canvas.minimap.follow_view()
        self._settings.setValue("minimap", on)

    def _update_highlight(self) -> None:
        relations = [relation for relation, action in self._switches.items() if action.isChecked()]
        diagram = self.canvas.editor.diagram
        chosen = [node_id for node_id in self._document.selection.nodes if node_id in diagram]
        if relations and chosen:
            self.canvas.overlay.show_related(*related(diagram, chosen, relations))
        else:
            self.canvas.overlay.show_related({}, {})
