"""Copy and paste. A fragment is a copied part of a diagram, with its procedures, as plain data.

A fragment may also list *outer* nodes: neighbours that were not selected, but that its links or procedures
refer to. Pasting matches each with a node of the diagram, or else adds it if it is needed.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import networkx as nx

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.model.annotations import (
    Annotations,
    create_annotations,
    read_group,
    read_note,
    serialize_groups,
    serialize_notes,
)
from apstudio.model.arranging.layout import Point, grouped_layout, offset_to_free_space
from apstudio.model.changes import Change
from apstudio.model.copying.procedures import ProgramCopy, ProgramOutline, own_procedures
from apstudio.model.diagram import Diagram
from apstudio.model.elements import Link, Node
from apstudio.model.options import validate_position
from apstudio.model.project import Project
from apstudio.model.reachability import forward_graph, project_flow, upstream
from apstudio.model.tables import Table

Fragment = dict[str, Any]

_LARGE_FRAGMENT = 500


@dataclass
class InsertedItems:
    nodes: list[str] = field(default_factory=list)
    annotations: list[int] = field(default_factory=list)


def extract(
    diagram: Diagram,
    node_ids: Collection[str],
    note_numbers: Collection[int] = (),
    places: Mapping[str, Point] | None = None,
    procedures: Collection[str] | None = None,
    all_links: bool = False,
) -> Fragment:
    """Return a copy of some nodes and notes as plain data, with their links, groups and procedures.

    Args:
        diagram: The diagram to copy from.
        node_ids: The nodes to copy.
        note_numbers: The numbers of the notes to copy.
        places: Positions by node ID, which take the place of any saved ones.
        procedures: The procedures to copy. The default is those that `own_procedures` finds for the nodes.
        all_links: Whether to keep all links to other nodes, and not only those that the procedures need.
    """
    own = set(node_ids)
    ids = {node.key: node.id for node in diagram.nodes if node.id in own}
    annotations = Annotations(
        tuple(note for note in diagram.annotations.notes if note.number in note_numbers),
        tuple(group for group in diagram.annotations.groups if group.members <= ids.keys()),
    )
    outer: set[str] = set()
    program, tables = "", {}
    if isinstance(diagram, Project):
        if procedures is None:
            procedures = own_procedures(diagram, own, len(own) > 1 or bool(annotations.groups))
        outer, program, names = _extract_program(diagram, own, procedures, all_links)
        tables = {name: dict(vars(table)) for name, table in diagram.tables.items() if name in names}
    copied = own | outer
    nodes = [node for node in diagram.nodes if node.id in copied]
    places = {node.id: node.at for node in nodes if node.at} | dict(places or {})
    if not copied <= places.keys():
        places = grouped_layout(diagram, copied)
    return {
        "nodes": [_serialize_node(node, places[node.id]) for node in nodes],
        "outer": [node.id for node in nodes if node.id in outer],
        "links": [
            _serialize_link(diagram, link) for link in diagram.links if {link.source, link.target} <= copied
        ],
        "annotations": _serialize_annotations(annotations.rename_members(ids)),
        "program": program,
        "tables": tables,
    }


def paste(
    diagram: Diagram, fragment: Fragment, centre: Point, taken: Collection[Point] = ()
) -> InsertedItems:
    """Insert copied nodes, and link them to their original neighbours if the diagram has all of those."""
    try:
        kinds, outer = node_kinds(fragment), fragment["outer"]
        is_home = all(each in diagram and diagram.node(each).kind.name == kinds[each] for each in outer)
        return insert(diagram, fragment, centre, taken, {each: each for each in outer if is_home})
    except (LookupError, TypeError, AttributeError, ValueError):
        raise ModelError(_("What was copied is not a part of a diagram. Copy it again.")) from None


def is_large(fragment: object) -> bool:
    """Return whether clipboard data has so many nodes and links that pasting it would stall the window."""
    match fragment:
        case {"nodes": list(nodes), "links": list(links)}:
            return len(nodes) + len(links) > _LARGE_FRAGMENT
    return False


def plan_paste(
    fragment: Fragment, centre: Point, taken: Collection[Point], project: Project
) -> tuple[list[Change], InsertedItems]:
    """Paste into `project`, a throwaway copy, and return the changes to replay and the added items."""
    with project.transaction() as changes:
        inserted = paste(project, fragment, centre, taken)
    return changes, inserted


def insert(
    diagram: Diagram,
    fragment: Fragment,
    centre: Point,
    taken: Collection[Point],
    bound: Mapping[str, str],
    numbered: bool = False,
) -> InsertedItems:
    """Paste copied nodes, links and procedures near `centre`. If this raises, the caller must roll back.

    The nodes keep clear of the `taken` positions. `bound` maps the IDs of unselected nodes that the copy
    refers to onto existing nodes. IDs that are in use get a new number. With `numbered`, so does an ID that
    ends in the same number as an existing name: A1 is renumbered if B1 exists.
    """
    outline = ProgramOutline(fragment["program"], node_kinds(fragment))
    created, used = nodes_to_create(fragment, outline, bound)
    entries = [entry for entry in fragment["nodes"] if entry["id"] in created]
    annotations = _read_annotations(fragment["annotations"], diagram.annotations.next_number())
    places = [validate_position(entry["at"], entry["id"]) for entry in entries]
    from_x, from_y = bounding_centre(places + [note.at for note in annotations.notes])
    by_x, by_y = centre[0] - from_x, centre[1] - from_y
    aside_x, aside_y = offset_to_free_space(diagram, [(x + by_x, y + by_y) for x, y in places], taken)

    def moved(at: Point) -> Point:
        return float(round(at[0] + by_x + aside_x)), float(round(at[1] + by_y + aside_y))

    copy = ProgramCopy(outline, diagram, [entry["id"] for entry in entries], bound, numbered)
    added = {
        entry["id"]: _add_node(diagram, entry, copy.ids[entry["id"]], moved(at))
        for entry, at in zip(entries, places, strict=True)
    }
    for entry in fragment["links"]:
        ends = set(_link_nodes(entry))
        if ends <= copy.ids.keys():
            source, target = (_rename_end(end, copy.ids) for end in entry["ends"])
            # Two existing nodes are linked only if the link is missing and the copied procedures may need it.
            if ends & created or (
                ends <= used
                and not diagram.validate_link(diagram.draft_link(source, target, **entry["options"]))
            ):
                diagram.link(source, target, **entry["options"])
    if isinstance(diagram, Project):
        copy.append_to(diagram, {name: _read_table(values) for name, values in fragment["tables"].items()})
    annotations = Annotations(
        tuple(replace(note, at=moved(note.at)) for note in annotations.notes),
        annotations.rename_members({old: node.key for old, node in added.items()}).groups,
    )
    return InsertedItems([node.id for node in added.values()], _add_annotations(diagram, annotations))


def bounding_centre(points: Collection[Point]) -> Point:
    xs, ys = [x for x, _y in points] or [0], [y for _x, y in points] or [0]
    return (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2


def node_kinds(fragment: Fragment) -> dict[str, str]:
    return {entry["id"]: entry["kind"] for entry in fragment["nodes"]}


def _link_nodes(entry: Fragment) -> tuple[str, str]:
    source, target = (end.partition(".")[0] for end in entry["ends"])
    return source, target


def fragment_flow(fragment: Fragment) -> "nx.DiGraph[str]":
    return forward_graph(node_kinds(fragment), map(_link_nodes, fragment["links"]))


def _extract_program(
    project: Project, own: set[str], procedures: Collection[str], all_links: bool
) -> tuple[set[str], str, set[str]]:
    """Return the IDs of other nodes that a copy of `own` needs, its code, and the strings in that code.

    Those nodes are the ones that `procedures` use, all upstream of them and, with `all_links`, all next to or
    upstream of `own`. The code is `procedures` and any procedures that use only those other nodes.
    """
    outline = ProgramOutline(project.program, project.graph)
    outer = outline.nodes_used_by(procedures) - own
    if outer or all_links:
        outer = upstream(project_flow(project), own | outer if all_links else outer) - own
    if all_links:
        outer |= {other for each in own for other in nx.all_neighbors(project.graph, each)} - own
    statements = outline.statements_for([*procedures, *outline.procedures_using(outer, outer)])
    return outer, outline.join(statements), {text for each in statements for text in each.strings}


def nodes_to_create(
    fragment: Fragment, outline: ProgramOutline, bound: Mapping[str, str]
) -> tuple[set[str], set[str]]:
    """Return the IDs of the nodes that pasting `fragment` adds, and of those that its procedures use.

    Only procedures that use the nodes selected for copying count. The fragment also lists unselected nodes
    that those refer to. `bound` maps such IDs to existing nodes, so that they are not added.
    """
    own = node_kinds(fragment).keys() - fragment["outer"]
    used = outline.nodes_used_by(outline.procedures_using(own))
    if not fragment["outer"]:
        return own, used
    flow = fragment_flow(fragment)
    flow.remove_nodes_from(bound)
    return upstream(flow, (own | used) - bound.keys()), used


def _add_annotations(diagram: Diagram, added: Annotations) -> list[int]:
    """Add notes and groups, making the outermost groups' titles unique. Return the added items' numbers."""
    outermost = set(added.outermost_groups().values())
    annotations = replace(diagram.annotations, notes=diagram.annotations.notes + added.notes)
    for group in added.groups:
        title = annotations.unique_title(group.title) if group in outermost else group.title
        annotations = replace(annotations, groups=(*annotations.groups, replace(group, title=title)))
    diagram.set_annotations(annotations)
    return [each.number for each in added.notes] + [each.number for each in added.groups]


def _read_table(values: Fragment) -> Table:
    rows = tuple(tuple(map(str, row)) for row in values["rows"])
    return Table(tuple(map(str, values["columns"])), rows, bool(values["named"]))


def _rename_end(end: str, ids: Mapping[str, str]) -> str:
    node_id, dot, port = end.partition(".")
    return ids[node_id] + dot + port


def _add_node(diagram: Diagram, entry: Fragment, node_id: str, at: Point) -> Node:
    kind = next((kind for kind in diagram.kinds if kind.name == entry["kind"]), None)
    if kind is None:
        message = _("A node of the kind “{kind}” cannot stand here. Paste it into a graph like its own.")
        raise ModelError(message.format(kind=f"{entry['kind']:.60}"))
    node = diagram.add(
        node_id, kind.name, label=diagram.unique_label(kind, entry["label"]), at=at, **entry["options"]
    )
    if any(entry["annotations"].values()):
        node = diagram.set_inner_annotations(node.id, _read_annotations(entry["annotations"], 1))
    return node


def _serialize_node(node: Node, at: Point) -> Fragment:
    return {
        "id": node.id,
        "kind": node.kind.name,
        "label": node.label,
        "at": list(at),
        "options": node.serialize_options(),
        "annotations": _serialize_annotations(node.annotations),
    }


def _serialize_link(diagram: Diagram, link: Link) -> Fragment:
    values = diagram.link_values(link)
    options = {option.name: option.serialize(values[option.name]) for option in diagram.link_options}
    return {"ends": list(link.ends), "options": options}


def _serialize_annotations(annotations: Annotations) -> Fragment:
    return {"notes": serialize_notes(annotations), "groups": serialize_groups(annotations)}


def _read_annotations(values: Fragment, first: int) -> Annotations:
    notes = [read_note(each, number) for number, each in enumerate(values["notes"], first)]
    groups = [read_group(each, number) for number, each in enumerate(values["groups"], first + len(notes))]
    return create_annotations([*notes, *groups])
