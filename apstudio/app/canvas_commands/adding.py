"""The menu commands that add nodes, notes, blocks and links, rename items, and move the ends of links."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from apstudio.app.canvas_commands.base import CanvasCommands
from apstudio.app.services import Command, CommandRegistry, Document
from apstudio.canvas.controls.search_popup import SearchEntry, filter_entries
from apstudio.canvas.gestures.adding import add_note, insert_block, show_add_popup, show_target_popup
from apstudio.canvas.interactive_view import Canvas
from apstudio.formats.projects.block_files import available_blocks
from apstudio.i18n import N_, _
from apstudio.model.arranging.layout import free_positions, node_spacing
from apstudio.model.elements import Link, Node
from apstudio.style import escape_mnemonic

ADD = Command(
    "edit.add",
    N_("Add a n&ode…"),
    N_("Add a node at the pointer. Just typing on the canvas does the same."),
    "plus",
    ("Ctrl+Shift+A", "Ins"),
    2,
)
NOTE = Command(
    "edit.note", N_("Add a &note"), N_("Put free text on the canvas."), "note-outline", ("Ctrl+T",), 2
)
BLOCKS = Command("edit.blocks", N_("Insert a &block"), N_("Add ready nodes with their procedures."), group=2)
RENAME = Command(
    "edit.rename", N_("Rena&me"), N_("Type the name or the text of what is selected."), "", ("F2",), 2
)
LINK_TO = Command(
    "edit.link_to",
    N_("Lin&k to…"),
    N_("Draw a link from the selected node, choosing its target by name."),
    "",
    ("Ctrl+L",),
    3,
)
CHANGE_TARGET = Command(
    "edit.move_head",
    N_("Change the link's tar&get…"),
    N_("Lead the selected link to another node."),
    "",
    ("Ctrl+Shift+L",),
    3,
)
CHANGE_SOURCE = Command(
    "edit.move_tail",
    N_("Change the link's &source…"),
    N_("Lead the selected link from another node."),
    group=3,
)


class AddCommands(CanvasCommands):
    def __init__(self, document: Document, commands: CommandRegistry, canvas: Canvas) -> None:
        super().__init__(document, commands, canvas)
        self.add(ADD, lambda: show_add_popup(canvas))
        self.add(NOTE, lambda: add_note(canvas, canvas.insertion_point()))
        commands.add_submenu(BLOCKS, self._fill_blocks_menu)
        self.add(RENAME, canvas.rename_requested.emit, lambda: len(canvas.diagram_scene.selection) == 1)
        self.add(LINK_TO, self._link_to, lambda: len(document.selection.nodes) == 1)
        for command, head in ((CHANGE_TARGET, True), (CHANGE_SOURCE, False)):
            self.add(command, partial(self._move_end, head), lambda: len(document.selection.links) == 1)

    def _fill_blocks_menu(self, menu: QMenu) -> None:
        for block in available_blocks(self._document.diagram):
            action = menu.addAction(escape_mnemonic(block.title), partial(insert_block, self.canvas, block))
            action.setStatusTip(block.help)

    def _link_to(self) -> None:
        canvas, diagram = self.canvas, self._document.diagram
        [node], options = canvas.selected_nodes(), canvas.link_bar.options()

        def draw(source: str, target: str) -> None:
            if canvas.edits.add_link(source, target, options):
                canvas.link_bar.reset()

        x, y = canvas.diagram_scene.node_item(node.id).place
        spot = complex(
            *next(free_positions(diagram, (x + node_spacing(diagram)[0], y), canvas.diagram_scene.places()))
        )
        entries = []
        for source in _port_names(node, output=True):
            targets = [end for other in diagram.nodes for end in _port_names(other, output=False)]
            entries += self._link_entries(
                [diagram.draft_link(source, each, **options) for each in targets], draw
            )
            entries.append(
                SearchEntry(_("A new node…"), partial(show_target_popup, canvas, source, options, spot))
            )
        canvas.show_search_popup(_("Link to…"), partial(filter_entries, entries))

    def _move_end(self, head: bool) -> None:
        diagram, [link] = self._document.diagram, self.canvas.selected_links()
        source, target = link.ends
        ends = [end for node in diagram.nodes for end in _port_names(node, output=not head)]
        drafts = [diagram.draft_move(link, *((source, end) if head else (end, target))) for end in ends]
        entries = self._link_entries(drafts, partial(self.canvas.edits.move_link, link), head)
        self.canvas.show_search_popup(
            _("Link to…") if head else _("Link from…"), partial(filter_entries, entries)
        )

    def _link_entries(
        self, drafts: list[Link], draw: Callable[[str, str], object], head: bool = True
    ) -> list[SearchEntry]:
        """Return a popup entry for each valid link in `drafts`, which calls `draw(source, target)` if chosen.

        An entry is titled with the link's target if `head` is true, and otherwise with its source.
        """
        diagram, entries = self._document.diagram, []
        for link in drafts:
            if not diagram.validate_link(link):
                node = diagram.node(link.target if head else link.source)
                ports = " → ".join(link.ends) if link.source_port or link.target_port else _(node.kind.title)
                entries.append(SearchEntry(diagram.name(node), partial(draw, *link.ends), ports, node.label))
        return entries


def _port_names(node: Node, output: bool) -> list[str]:
    return [f"{node.id}.{port.name}" for port in (node.kind.outputs if output else node.kind.inputs)]
