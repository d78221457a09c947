"""The popups that add a node, a block or a note at the pointer, or the target node of a new link."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from apstudio.canvas.controls.search_popup import SearchEntry, filter_entries
from apstudio.canvas.diagram_view import DiagramView
from apstudio.canvas.gestures.weight_entry import has_weights, parse_weight
from apstudio.i18n import _
from apstudio.model.arranging.blocks import Block, available_blocks
from apstudio.model.arranging.layout import node_spacing
from apstudio.model.elements import Node
from apstudio.model.kinds import Kind


def show_add_popup(canvas: DiagramView, text: str = "") -> None:
    centre = canvas.insertion_point()
    others = [
        *(
            SearchEntry(_(block.title), partial(insert_block, canvas, block), _("block"), _(block.help))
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
    """Insert a block to the right of the selected field that it builds on, or else below the diagram."""
    diagram, scene = canvas.editor.diagram, canvas.diagram_scene
    base = next((node for node in reversed(canvas.selected_nodes()) if block.builds_on(node)), None)
    wide, high = node_spacing(diagram)
    extent = scene.extent()
    at = (round(extent.left() + wide / 2), round(extent.bottom() + high)) if scene.nodes else (0, 0)
    if base:
        centre = scene.node_item(base.id).centre
        in_the_way = [x for x, y in scene.places() if abs(y - centre.imag) < 2.5 * high]
        at = round(max(in_the_way) + 1.15 * wide), round(centre.imag)
    if canvas.edits.insert(_("Insert a block"), partial(block.insert, diagram, at, base)):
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
    # Where nodes have free-text names, the typed text is the name, unless it starts a kind's title.
    title = _("{kind} “{name}”")
    named = [
        SearchEntry(title.format(kind=_(kind.title), name=name), partial(add, kind, name), "", _(kind.help))
        for kind in kinds
    ]
    begun = [each for each in plain if len(name) > 2 and each.title.casefold().startswith(name.casefold())]
    return begun + named + filter_entries(others, text)
