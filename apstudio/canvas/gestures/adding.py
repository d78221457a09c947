"""Adding nodes, notes and blocks (ready-made groups of nodes) to the canvas, mostly through popups."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint

from apstudio.canvas.controls.search_popup import SearchEntry, filter_entries
from apstudio.canvas.diagram_view import DiagramView
from apstudio.canvas.gestures.weight_entry import has_weights, parse_weight
from apstudio.canvas.items.node import NodeItem
from apstudio.formats.projects.block_files import available_blocks, built_in_blocks
from apstudio.i18n import _
from apstudio.model.arranging.layout import node_spacing
from apstudio.model.copying.blocks import Block
from apstudio.model.copying.fragment import bounding_centre
from apstudio.model.elements import Node
from apstudio.model.fields import ASSOCIATIVE
from apstudio.model.kinds import Kind


def show_add_popup(canvas: DiagramView, text: str = "") -> None:
    centre = canvas.insertion_point()
    others = [
        *(
            SearchEntry(block.title, partial(insert_block, canvas, block), _("block"), block.help)
            for block in available_blocks(canvas.editor.diagram)
        ),
        SearchEntry(_("Note"), partial(add_note, canvas, centre), "", _("Free text, shown on the canvas.")),
    ]
    entries = partial(_node_entries, canvas, canvas.editor.diagram.kinds, centre, None, others)
    canvas.show_search_popup(_("Add…"), entries, text, centre)


def show_target_popup(
    canvas: DiagramView, source: str, options: Mapping[str, object], centre: complex
) -> None:
    """Let the user choose a new node at `centre`, and link `source` (written `node.port`) to it."""
    diagram = canvas.editor.diagram

    def link(options: Mapping[str, object], node: Node) -> None:
        drafts = [
            diagram.draft_link(source, f"{node.id}.{port.name}", **options) for port in node.kind.inputs
        ]
        fitting = next((draft for draft in drafts if not diagram.validate_link(draft)), drafts[0])
        diagram.link(fitting.ends[0], fitting.ends[1], **options)
        canvas.link_bar.reset()

    outputs = diagram.node(source.partition(".")[0]).kind.outputs
    signals = {port.signal for port in outputs}
    kinds = tuple(kind for kind in diagram.kinds if any(port.signal in signals for port in kind.inputs))

    def entries(text: str) -> list[SearchEntry]:
        named = _node_entries(canvas, kinds, centre, partial(link, options), [], text)
        if not has_weights(diagram) or (weight := parse_weight(text)) is None:
            return named
        weighted = _node_entries(canvas, kinds, centre, partial(link, {**options, "weight": weight}), [], "")
        title = _("{kind}, linked with weight {weight}")
        return [replace(each, title=title.format(kind=each.title, weight=text)) for each in weighted] + named

    canvas.show_search_popup(_("Link to a new…"), entries, "", centre)


def add_note(canvas: DiagramView, centre: complex) -> None:
    if canvas.edits.add_note(centre):
        canvas.rename_requested.emit()


def insert_block(canvas: DiagramView, block: Block) -> None:
    """Insert a block (a ready-made group of nodes), linked to the selected nodes if it can be.

    A block that is not linked goes below the rest of the diagram.
    """
    bases = canvas.selected_nodes()
    if canvas.selected_annotations():
        # The block inserted last is selected. Only a built-in block joins it, at its last associative field.
        is_built_in = block in built_in_blocks(canvas.editor.diagram)
        bases = [node for node in bases if is_built_in and node.kind is ASSOCIATIVE][-1:]
    _insert_block(canvas, block, bases, None)


def drop_block(canvas: DiagramView, block: Block, position: QPoint) -> None:
    """Insert a block (a ready-made group of nodes) at a viewport position, linked to any node there."""
    bases = []
    if (hit := canvas.hit_at(position)) and isinstance(hit.item, NodeItem):
        bases = canvas.selected_nodes() if hit.item.selected else [hit.item.node]
    _insert_block(canvas, block, bases, canvas.scene_point(position))


def _insert_block(canvas: DiagramView, block: Block, bases: list[Node], point: complex | None) -> None:
    diagram, scene = canvas.editor.diagram, canvas.diagram_scene
    wide, high = node_spacing(diagram)
    bound = block.bind(diagram, bases)
    offset, size = block.span(bound)
    if bound:
        x, y = bounding_centre([scene.node_item(each).place for each in bound.values()])
        y += offset.imag
        in_the_way = [across for across, down in scene.places() if abs(down - y) < size.imag / 2 + 2 * high]
        point = complex(max([x, *in_the_way]) + 1.15 * wide + size.real / 2, y)
    elif point is None:
        extent = scene.extent()
        corner = complex(extent.left() + wide / 2, extent.bottom() + high) if scene.nodes else 0j
        point = corner + size / 2
    taken = [body.place for body in scene.obstacles()]
    build = partial(block.insert, diagram, (point.real, point.imag), bases, taken)
    if canvas.edits.insert(_("Insert a block"), build):
        canvas.show_selection()


def _node_entries(
    canvas: DiagramView,
    kinds: tuple[Kind, ...],
    centre: complex,
    then: Callable[[Node], object] | None,
    others: list[SearchEntry],
    text: str,
) -> list[SearchEntry]:
    def add(kind: Kind, label: str = "") -> None:
        if canvas.edits.add_node(kind.name, centre, label, then, canvas.grid_step):
            canvas.show_selection()
            if then:
                canvas.new_link = canvas.editor.diagram.links[-1].serial

    plain = [
        SearchEntry(_(kind.title), partial(add, kind), kind.abbreviation, _(kind.help)) for kind in kinds
    ]
    name = text.strip()
    if not (name and canvas.editor.diagram.labelled):
        return filter_entries(plain + others, text)
    # The typed text names the new node, unless it is the start of a node kind's title.
    title = _("{kind} “{name}”")
    named = [
        SearchEntry(title.format(kind=_(kind.title), name=name), partial(add, kind, name), "", _(kind.help))
        for kind in kinds
    ]
    begun = [each for each in plain if len(name) > 2 and each.title.casefold().startswith(name.casefold())]
    return begun + named + filter_entries(others, text)
