"""Copy and paste: a fragment is a part of a diagram (nodes, links, notes and groups) as plain data."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.model.annotation_data import (
    create_annotations,
    read_group,
    read_note,
    serialize_groups,
    serialize_notes,
)
from apstudio.model.annotations import Annotations, Note
from apstudio.model.arranging.layout import Point, offset_to_free_space
from apstudio.model.diagram import Diagram, validate_position
from apstudio.model.elements import Link, Node

Fragment = dict[str, Any]


@dataclass
class InsertedItems:
    nodes: list[str] = field(default_factory=list)
    marks: list[int] = field(default_factory=list)


def extract(diagram: Diagram, places: Mapping[str, Point], marks: Collection[int] = ()) -> Fragment:
    """Copy the nodes in `places`, the links and whole groups among them, and the notes in `marks`."""
    nodes = [node for node in diagram.nodes if node.id in places]
    ids = {node.key: node.id for node in nodes}
    annotations = Annotations(
        tuple(note for note in diagram.annotations.notes if note.number in marks),
        tuple(group for group in diagram.annotations.groups if group.members <= ids.keys()),
    )
    return {
        "nodes": [_serialize_node(node, places[node.id]) for node in nodes],
        "links": [
            _serialize_link(diagram, link)
            for link in diagram.links
            if link.source in places and link.target in places
        ],
        "annotations": _serialize_annotations(annotations.rename_members(ids)),
    }


def insert(
    diagram: Diagram, fragment: Fragment, centre: Point, taken: Collection[Point] = ()
) -> InsertedItems:
    """Paste a fragment as near to `centre` as the `taken` positions allow, keeping IDs that are unused.

    The caller must roll back if this raises.
    """
    try:
        return _insert(diagram, fragment, centre, taken)
    except (LookupError, TypeError, AttributeError):
        raise ModelError(_("What was copied is not a part of a diagram. Copy it again.")) from None


def bounding_centre(points: Collection[Point]) -> Point:
    xs, ys = [x for x, _y in points] or [0], [y for _x, y in points] or [0]
    return (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2


def _insert(diagram: Diagram, fragment: Fragment, centre: Point, taken: Collection[Point]) -> InsertedItems:
    annotations = _read_annotations(fragment["annotations"], diagram.annotations.next_number())
    places = [validate_position(entry["at"], entry["id"]) for entry in fragment["nodes"]]
    from_x, from_y = bounding_centre(places + [note.at for note in annotations.notes])
    by_x, by_y = centre[0] - from_x, centre[1] - from_y
    aside_x, aside_y = offset_to_free_space(diagram, [(x + by_x, y + by_y) for x, y in places], taken)

    def moved(at: Point) -> Point:
        return float(round(at[0] + by_x + aside_x)), float(round(at[1] + by_y + aside_y))

    added = {
        entry["id"]: _add_node(diagram, entry, moved(at))
        for entry, at in zip(fragment["nodes"], places, strict=True)
    }
    ids = {old: node.id for old, node in added.items()}
    for entry in fragment["links"]:
        source, target = (_rename_end(end, ids) for end in entry["ends"])
        diagram.link(source, target, **entry["options"])
    notes = tuple(replace(note, at=moved(note.at)) for note in annotations.notes)
    groups = annotations.rename_members({old: node.key for old, node in added.items()}).groups
    diagram.set_annotations(
        Annotations(diagram.annotations.notes + notes, diagram.annotations.groups + groups)
    )
    return InsertedItems(
        list(ids.values()), [each.number for each in notes] + [each.number for each in groups]
    )


def _rename_end(end: str, ids: Mapping[str, str]) -> str:
    node_id, dot, port = end.partition(".")
    return ids[node_id] + dot + port


def _add_node(diagram: Diagram, entry: Fragment, at: Point) -> Node:
    kind = next((kind for kind in diagram.kinds if kind.name == entry["kind"]), None)
    if kind is None:
        message = _("A node of the kind “{kind}” cannot stand here. Paste it into a graph like its own.")
        raise ModelError(message.format(kind=f"{entry['kind']:.60}"))
    node_id = entry["id"]
    if node_id in diagram:
        node_id = diagram.unique_id(re.sub(r"[0-9]+$", "", node_id))
    node = diagram.add(
        node_id, kind.name, label=diagram.unique_label(kind, entry["label"]), at=at, **entry["options"]
    )
    return diagram.set_inner_annotations(node.id, _read_annotations(entry["annotations"], 1))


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
    notes: list[Note] = [read_note(each, number) for number, each in enumerate(values["notes"], first)]
    groups = [read_group(each, number) for number, each in enumerate(values["groups"], first + len(notes))]
    return create_annotations([*notes, *groups])
