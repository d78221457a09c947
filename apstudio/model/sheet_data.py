"""Notes and groups as plain data, for the project file and the clipboard."""

from collections.abc import Iterable, Mapping
from typing import Any

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.model.diagram import plain_position, position
from apstudio.model.options import accept_all
from apstudio.model.sheet import GROUP_OPTIONS, NOTE_OPTIONS, Group, Note, Sheet


def plain_notes(sheet: Sheet) -> list[dict[str, Any]]:
    return [{"text": note.text, "at": plain_position(note.at)} for note in sheet.notes]


def plain_groups(sheet: Sheet) -> list[dict[str, Any]]:
    return [
        {"title": group.title, "nodes": sorted(group.members)}
        | ({"collapsed": True} if group.collapsed else {})
        for group in sheet.groups
    ]


def read_note(values: Mapping[str, Any], number: int) -> Note:
    text = accept_all(NOTE_OPTIONS, {"text": values["text"]}, _("A note"))["text"]
    return Note(number, text, position(values["at"], f"{text:.30}"))


def read_group(values: Mapping[str, Any], number: int) -> Group:
    given = {option.name: values.get(option.name, option.default) for option in GROUP_OPTIONS}
    members = values["nodes"]
    if not (isinstance(members, list) and members and all(isinstance(each, str) for each in members)):
        raise ModelError(_('“nodes” must be a list of one or more nodes, such as ["AF1", "BF1"].'))
    return Group(number, members=frozenset(members), **accept_all(GROUP_OPTIONS, given, _("A group")))


def sheet_of(marks: Iterable[Note | Group]) -> Sheet:
    listed = list(marks)
    groups = tuple(mark for mark in listed if isinstance(mark, Group))
    seen: set[str] = set()
    for group in groups:
        if twice := seen & group.members:
            raise ModelError(_("“{id}” is in two groups. Take it out of one.").format(id=min(twice)))
        seen |= group.members
    return Sheet(tuple(mark for mark in listed if isinstance(mark, Note)), groups)
