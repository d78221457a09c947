"""The changes that every edit of a diagram is made of. Undo applies their inverses in reverse order."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from apstudio.model.elements import Link, Node


@dataclass(frozen=True)
class NodeChange:
    """Adds a node (`before` is None), removes it (`after` is None) or replaces it with an edited one."""

    before: Node | None
    after: Node | None


@dataclass(frozen=True)
class LinkChange:
    before: Link | None
    after: Link | None


@dataclass(frozen=True)
class SettingChange:
    """Sets a diagram's attribute `name`, such as "seed" or "program", from `before` to `after`."""

    name: str
    before: Any
    after: Any


Change: TypeAlias = NodeChange | LinkChange | SettingChange


def inverse(change: Change) -> Change:
    was: Any = change.before
    now: Any = change.after
    if isinstance(change, SettingChange):
        return SettingChange(change.name, now, was)
    return type(change)(now, was)


def is_arrangement(change: Change) -> bool:
    """Return whether the change only moves a node, or edits the notes and groups."""
    match change:
        case NodeChange(Node() as before, Node() as after):
            return replace(before, at=after.at) == after
        case SettingChange(name):
            return name == "annotations"
    return False


def alters_structure(change: Change) -> bool:
    """Return whether a change to links, sizes, the seed or how nodes run makes a simulation be rebuilt."""
    match change:
        case NodeChange(Node() as before, Node() as after):
            return before.runtime_value() != after.runtime_value()
        case SettingChange(name):
            return name in ("neurons", "assembly", "seed")
    return True


def alters_live_values(change: Change) -> bool:
    """Return whether the change edits data that a simulation rereads as it runs, such as map scenarios."""
    match change:
        case NodeChange(Node() as before, Node() as after) if before.kind is after.kind:
            old, new = before.all_options(), after.all_options()
            options = before.kind.options
            return any(each.live_value(old[each.name]) != each.live_value(new[each.name]) for each in options)
    return False


def restarts_history(change: Change) -> bool:
    return alters_structure(change) or (isinstance(change, SettingChange) and change.name == "tables")
