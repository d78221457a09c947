"""The commands that find nodes and links, toggle the minimap, and highlight related nodes."""

from functools import partial

from apstudio.app.canvas_commands.base import CanvasCommands
from apstudio.app.services import Command, CommandRegistry, Document
from apstudio.canvas.controls.search_popup import SearchEntry, filter_entries
from apstudio.canvas.interactive_view import Canvas
from apstudio.canvas.items.annotations import AnnotationItem
from apstudio.i18n import N_, _
from apstudio.model.annotations import Note
from apstudio.model.reachability import Relation, find_related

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
FOCUS_CANVAS = Command(
    "view.canvas", N_("&Canvas"), N_("Give the keyboard to the canvas."), "", ("Alt+0",), 1
)
MINIMAP = Command(
    "view.minimap",
    N_("&Minimap"),
    N_("Show the whole diagram in a corner when it does not fit."),
    "",
    ("Ctrl+Shift+M",),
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


class NavigationCommands(CanvasCommands):
    def __init__(self, document: Document, commands: CommandRegistry, canvas: Canvas) -> None:
        super().__init__(document, commands, canvas)
        commands.add(FIND, self._find)
        self.add(GO_TO_LINK, self._list_links, lambda: len(document.selection.nodes) == 1)
        commands.add(FOCUS_CANVAS, canvas.setFocus)
        commands.add_setting(MINIMAP, "minimap", True, canvas.minimap.set_wanted)
        self._switches = {
            relation: commands.add_toggle(command, lambda _on: self._update_highlight())
            for relation, command in HIGHLIGHTS.items()
        }
        document.selection_changed.connect(self._update_highlight)
        document.edited.connect(self._update_highlight)

    def _find(self) -> None:
        canvas, diagram = self.canvas, self._document.diagram
        entries = [
            SearchEntry(diagram.name(node), partial(canvas.reveal, node.id), _(node.kind.title), node.label)
            for node in diagram.nodes
        ]
        for item in canvas.diagram_scene.annotations.values():
            show = partial(self._show_annotation, item)
            if isinstance(item.annotation, Note):
                entries.append(SearchEntry(item.annotation.text, show, _("Note")))
            else:
                entries.append(SearchEntry(item.annotation.title, show, _("Group")))
        canvas.setFocus()
        canvas.show_search_popup(_("Find…"), partial(filter_entries, entries))

    def _show_annotation(self, item: AnnotationItem) -> None:
        self.canvas.diagram_scene.select([item])
        self.canvas.show_selection(shrink=False)

    def _list_links(self) -> None:
        canvas, entries = self.canvas, []
        for link in self._document.diagram.links_at(self._document.selection.nodes[0]):
            title, *details = canvas.diagram_scene.links[link.serial].tooltip_lines()
            entries.append(
                SearchEntry(title, partial(canvas.reveal, link=link.serial), "", " · ".join(details))
            )
        canvas.show_search_popup(_("Find…"), partial(filter_entries, entries))

    def _update_highlight(self) -> None:
        relations = [relation for relation, action in self._switches.items() if action.isChecked()]
        diagram = self.canvas.editor.diagram
        chosen = [node_id for node_id in self._document.selection.nodes if node_id in diagram]
        if relations and chosen:
            self.canvas.overlay.show_related(*find_related(diagram, chosen, relations))
        else:
            self.canvas.overlay.show_related({}, {})
