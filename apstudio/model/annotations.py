"""Annotations of a diagram: notes and groups of nodes. They do not affect a run."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain, count

from apstudio.i18n import N_
from apstudio.model.options import Flag, Text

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
        """Return the groups in an order in which each precedes those inside it."""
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
