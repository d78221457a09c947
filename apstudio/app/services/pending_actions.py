"""What the user has told nodes and links to do in the next clock (time step), without a program."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from PySide6.QtCore import QObject, Signal

from apstudio.model.actions import Action
from apstudio.model.changes import Change, LinkChange, NodeChange
from apstudio.model.control_signals import link_action
from apstudio.model.elements import Link, Node
from apstudio.model.project import Project

SignalKey: TypeAlias = tuple[str, str] | int
"""Identifies a pending node action by its (verb, node ID), or an opened link by its serial number."""


@dataclass(frozen=True)
class ManualSignals:
    """The node actions and the opened links that the user has set by hand for one clock."""

    on_nodes: Mapping[tuple[str, str], Action] = field(default_factory=dict)
    """The action for each (verb, node ID).

    A `present` action whose names are not chosen yet is kept here for its settings, but is not performed.
    """
    links: frozenset[int] = frozenset()
    pinned: frozenset[SignalKey] = frozenset()
    """The keys of the actions and links that the user has pinned to stay set after the next clock."""

    def __bool__(self) -> bool:
        return bool(self.links or self.node_actions())

    def node_actions(self) -> list[Action]:
        return [action for action in self.on_nodes.values() if action.verb != "present" or action.details[0]]

    def actions(self, project: Project) -> list[Action]:
        return [
            *self.node_actions(),
            *(link_action(project.link_by_serial(each)) for each in sorted(self.links)),
        ]

    @property
    def presenting(self) -> set[str]:
        return {action.node for action in self.node_actions() if action.verb == "present"}

    @property
    def is_cue(self) -> bool:
        """Whether a coder is set to present an incomplete or noisy pattern, as in a test of recall."""
        return any(
            action.verb == "present" and action.details[1:] != (1, 0) for action in self.node_actions()
        )

    def with_actions(self, actions: Iterable[Action]) -> "ManualSignals":
        return self._with({(action.verb, action.node): action for action in actions}, self.links)

    def with_links(self, links: frozenset[int]) -> "ManualSignals":
        return self._with(self.on_nodes, links)

    def only_pinned(self) -> "ManualSignals":
        on_nodes = {key: action for key, action in self.on_nodes.items() if key in self.pinned}
        return self._with(on_nodes, self.links & self.pinned)

    def _with(self, on_nodes: Mapping[tuple[str, str], Action], links: frozenset[int]) -> "ManualSignals":
        """Return a copy with exactly these node actions and open links. Others lose any mark to stay set."""
        return ManualSignals(on_nodes, links, self.pinned & {*on_nodes, *links})

    def after_change(self, change: Change) -> "ManualSignals":
        """Return a copy that is updated for a change of the project.

        Actions follow a renamed node and are dropped for a deleted one. A link is no longer set to open if it
        was deleted or is now always open.
        """
        if not (self.on_nodes or self.links):
            return self
        match change:
            case NodeChange(Node(id=old), None):
                return self.with_actions(each for each in self.on_nodes.values() if each.node != old)
            case NodeChange(Node(id=old), Node(id=new)) if old != new:
                renamed = {
                    (verb, new) for verb, node in self.on_nodes if node == old and (verb, old) in self.pinned
                }
                return replace(self, pinned=self.pinned | renamed).with_actions(
                    each._replace(node=new) if each.node == old else each for each in self.on_nodes.values()
                )
            case LinkChange(Link(serial=serial), None | Link(open="always")):
                return self.with_links(self.links - {serial})
        return self


class PendingActions(QObject):
    """Holds the signals that the user sets by hand, in the Next clock panel, instead of running a procedure.

    `now` holds those for the next clock, and `last` holds those that the latest manual clock used.
    """

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.now = self.last = ManualSignals()
        self.keep = False
        """Whether all the actions and open links stay set after a clock has used them."""

    def put(self, signals: ManualSignals) -> None:
        self.now = signals
        self.changed.emit()

    def set_action(self, action: Action) -> None:
        self.put(self.now.with_actions([*self.now.on_nodes.values(), action]))

    def remove_action(self, verb: str, node_id: str) -> None:
        self.put(
            self.now.with_actions(each for key, each in self.now.on_nodes.items() if key != (verb, node_id))
        )

    def toggle_link(self, serial: int) -> None:
        self.put(self.now.with_links(self.now.links ^ {serial}))

    def pin(self, key: SignalKey, pinned: bool) -> None:
        self.put(replace(self.now, pinned=self.now.pinned | {key} if pinned else self.now.pinned - {key}))

    @property
    def kept(self) -> ManualSignals:
        """The signals that stay set after the next clock: all if `self.keep`, else those marked to stay."""
        return self.now if self.keep else self.now.only_pinned()

    def consume(self) -> None:
        """Note that a clock used the pending actions. Clear them, except those the user set to stay on."""
        self.last = self.now
        self.put(self.kept)

    def clear(self) -> None:
        self.put(ManualSignals())

    def reset(self) -> None:
        self.last, self.keep = ManualSignals(), False
        self.clear()

    def on_change(self, change: Change) -> None:
        """Update the pending actions after a node or link of the project was renamed, changed or deleted.

        `changed` is not emitted, because the edit that made the change may be unfinished.
        """
        self.now, self.last = self.now.after_change(change), self.last.after_change(change)
