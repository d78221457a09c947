"""Version numbers for what each node has learned, which show whether any learning is unsaved."""

import secrets
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from apstudio.runtime.history import History

RevisionId: TypeAlias = tuple[str, int]
"""The `branch` and `number` that identify a `Revision`, a version of what a node has learned."""


class Revision(NamedTuple):
    """A version of what a node has learned. Like a commit, it lies on a branch and has ancestors.

    Each time the node learns, `number` grows. A new branch starts in each run, and after stepping back.
    """

    branch: str
    number: int = 1
    ancestors: tuple[RevisionId, ...] = ()
    """The ID of the last revision that this one descends from on each earlier branch of learning."""
    by_hand: RevisionId | None = None
    """The last revision that the user taught manually, which rerunning the program would not restore."""

    @property
    def id(self) -> RevisionId:
        return self.branch, self.number

    def includes(self, revision_id: RevisionId) -> bool:
        branch, number = revision_id
        return any(own == branch and last >= number for own, last in (self.id, *self.ancestors))


def any_includes(revision_id: RevisionId, revisions: Iterable[Revision]) -> bool:
    return any(revision.includes(revision_id) for revision in revisions)


class Revisions:
    """Tracks which version of its learned state each node has, by node ID, once it has learned anything."""

    def __init__(self) -> None:
        self.present: dict[str, Revision] = {}
        self.latest: dict[str, Revision] = {}
        """The revisions at the last recorded clock. They differ from `present` only after stepping back."""
        self._branches: dict[str, str] = {}
        """The branch that this run started for each node. Only that one may be extended."""

    def load_state(self, node: str, revision: Revision | None) -> None:
        self.present[node] = self.latest[node] = revision or self._next_revision(node, None)

    def advance(self, node: str, history: History | None, by_hand: bool, anew: bool = False) -> None:
        """Start a new version of what a node has learned. Call it each time the node learns.

        With `anew`, the new version does not descend from the node's earlier ones.
        """
        after = self._next_revision(node, None if anew else self.present.get(node))
        if by_hand:
            after = Revision(after.branch, after.number, after.ancestors, after.id)
        if history:
            history.set_item(self.present, node, after)
        self.present[node] = self.latest[node] = after

    def forget(self, node: str, history: History) -> None:
        if self.latest.pop(node, None):
            history.set_item(self.present, node, None)

    def has_undone_learning(self) -> bool:
        """Return whether stepping back undid learning that no node has at the present clock."""
        undone = set(self.latest.values()).difference(self.present.values())
        return not all(any_includes(each.id, self.present.values()) for each in undone)

    def drop_future(self) -> None:
        for node in list(self._branches):
            if self.latest.get(node) != self.present.get(node):
                del self._branches[node]
        self.latest = dict(self.present)

    def _next_revision(self, node: str, before: Revision | None) -> Revision:
        if before and before.branch == self._branches.get(node):
            return Revision(before.branch, before.number + 1, before.ancestors, before.by_hand)
        branch = self._branches[node] = secrets.token_hex(8)
        if before is None:
            return Revision(branch)
        return Revision(branch, 1, (*before.ancestors, before.id), before.by_hand)
