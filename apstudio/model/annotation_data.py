"""Converts a diagram's notes and groups to and from plain data, for files and the clipboard."""

from collections.abc import Iterable, Mapping
from typing import Any

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.model.annotations import GROUP_OPTIONS, NOTE_OPTIONS, Annotations, Group, Note
from apstudio.model.diagram import serialize_position, validate_position
from apstudio.model.options import validate_options


def serialize_notes(annotations: Annotations) -> list[dict[str, Any]]:
    return [{"text": note.text, "at": serialize_position(note.at)} for note in annotations.notes]


def serialize_groups(annotations: Annotations) -> list[dict[str, Any]]:
    return [
        {"title": group.title, "nodes": sorted(group.members)}
        | ({"collapsed": True} if group.collapsed else {})
        for group in annotations.groups
    ]


def read_note(values: Mapping[str, Any], number: int) -> Note:
    text = validate_options(NOTE_OPTIONS, {"text": values["text"]}, _("A note"))["text"]
    return Note(number, text, validate_position(values["at"], f"{text:.30}"))


def read_group(values: Mapping[str, Any], number: int) -> Group:
    given = {option.name: values.get(option.name, option.default) for option in GROUP_OPTIONS}
    members = values["nodes"]
    if not (isinstance(members, list) and members and all(isinstance(each, str) for each in members)):
        raise ModelError(_('“nodes” must be a list of one or more nodes, such as ["AF1", "BF1"].'))
    return Group(number, members=frozenset(members), **validate_options(GROUP_OPTIONS, given, _("A group")))


def create_annotations(items: Iterable[Note | Group]) -> Annotations:
    listed = list(items)
    annotations = Annotations(
        tuple(item for item in listed if isinstance(item, Note)),
        tuple(item for item in listed if isinstance(item, Group)),
    )
    innermost: dict[str, Group] = {}
    for group in annotations.outermost_first():
        for outer in {innermost[key] for key in group.members if key in innermost}:
            if not group.members <= outer.members:
                message = _("“{id}” is in two groups, and neither is inside the other. Take it out of one.")
                raise ModelError(message.format(id=min(group.members & outer.members)))
        innermost |= dict.fromkeys(group.members, group)
    return annotations
