"""A diagram's notes and groups of nodes, which do not affect a run, and their form in files."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Any

from apstudio.errors import ModelError
from apstudio.i18n import N_, _
from apstudio.model.options import Flag, Text, serialize_position, validate_options, validate_position

NOTE_OPTIONS = (Text("text", N_("Text"), N_("Free text, shown on the canvas."), "", multiline=True),)
GROUP_OPTIONS = (
    Text("title", N_("Title"), N_("What the group is called."), ""),
    Flag("collapsed", N_("Collapsed"), N_("Show the group as one node, with its outer links."), False),
)


@dataclass(frozen=True)
class Note:
    number: int
    """Identifies the note among the annotations, and orders the notes in the file."""
    text: str
    at: tuple[float, float]


@dataclass(frozen=True)
class Group:
    number: int
    title: str
    members: frozenset[str]
    """The keys of all the nodes in the group, including those in nested groups. It is never empty."""
    collapsed: bool = False


@dataclass(frozen=True)
class Annotations:
    notes: tuple[Note, ...] = ()
    groups: tuple[Group, ...] = ()
    """The groups, which overlap only by nesting. Of two with the same members, the later is the outer."""

    def outermost_first(self) -> list[Group]:
        return sorted(self.groups, key=lambda group: len(group.members))[::-1]

    def outermost_groups(self) -> dict[str, Group]:
        """Return the outermost group of each grouped node, by the node's key."""
        return {key: group for group in reversed(self.outermost_first()) for key in group.members}

    def next_number(self) -> int:
        return 1 + max(
            [each.number for each in self.notes] + [each.number for each in self.groups], default=0
        )

    def by_number(self, number: int) -> Note | Group:
        items: tuple[Note | Group, ...] = (*self.notes, *self.groups)
        return {each.number: each for each in items}[number]

    def with_annotation(self, item: Note | Group) -> "Annotations":
        """Return a copy with this note or group added or replaced.

        If a new group partly overlaps an existing one, the shared nodes leave the existing group.
        """
        if isinstance(item, Note):
            notes = {each.number: each for each in (*self.notes, item)}
            return replace(self, notes=tuple(notes.values()))
        if any(each.number == item.number for each in self.groups):
            return self._with_groups(item if each.number == item.number else each for each in self.groups)
        groups = [
            each
            if each.members <= item.members or item.members < each.members
            else replace(each, members=each.members - item.members)
            for each in self.groups
        ]
        # The outer groups come later, so that they stay outside if they lose their other nodes.
        outer = [each for each in groups if item.members < each.members]
        return self._with_groups([*(each for each in groups if each not in outer), item, *outer])

    def unique_title(self, title: str) -> str:
        """Return `title` or, if a group has it, the title with the first free number."""
        taken, stem = {group.title for group in self.groups}, re.sub(r" [0-9]+$", "", title)
        candidates = chain([title], (f"{stem} {number}" for number in count(2)))
        return next(each for each in candidates if not each or each not in taken)

    def without(self, numbers: Iterable[int]) -> "Annotations":
        gone = set(numbers)
        return Annotations(
            tuple(each for each in self.notes if each.number not in gone),
            tuple(each for each in self.groups if each.number not in gone),
        )

    def without_member(self, key: str) -> "Annotations":
        return self._with_groups(
            replace(each, members=each.members - {key}) if key in each.members else each
            for each in self.groups
        )

    def rename_members(self, names: Mapping[str, str]) -> "Annotations":
        """Return a copy with each group member renamed by `names`. Members not in `names` are dropped."""
        return self._with_groups(
            replace(each, members=frozenset(names[member] for member in each.members if member in names))
            for each in self.groups
        )

    def _with_groups(self, groups: Iterable[Group]) -> "Annotations":
        return replace(self, groups=tuple(each for each in groups if each.members))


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
