"""The smallest edits. Every edit of a diagram is a list of these, and is undone by their inverses."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from apstudio.model.elements import Link, Node


@dataclass(frozen=True)
class NodeChange:
    """An addition has no `before` and a removal no `after`. A change of ID carries the links along."""

    before: Node | None
    after: Node | None


@dataclass(frozen=True)
class LinkChange:
    before: Link | None
    after: Link | None


@dataclass(frozen=True)
class SettingChange:
    """A change of one of the project's settings, its program or its tables, or of a diagram's sheet."""

    name: str
    before: Any
    after: Any


Change: TypeAlias = NodeChange | LinkChange | SettingChange


def inverse(change: Change) -> Change:
    was: Any = change.before
    now: Any = change.after
    return replace(change, before=now, after=was)


def alters_structure(change: Change) -> bool:
    """Whether a run must be rebuilt for it. Moving, labelling and editing text do not count."""
    match change:
        case NodeChange(Node() as before, Node() as after):
            return before.essence() != after.essence()
        case SettingChange(name):
            return name in ("neurons", "assembly", "seed")
    return True


def restarts_history(change: Change) -> bool:
    return alters_structure(change) or (isinstance(change, SettingChange) and change.name == "tables")
