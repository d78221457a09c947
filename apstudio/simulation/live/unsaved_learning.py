"""Tells whether a simulation has learned anything that is not saved."""

from collections.abc import Iterable, Mapping

from apstudio.runtime.revisions import Revision, any_includes
from apstudio.simulation.simulation import Simulation


class SavedLearning:
    def __init__(self, in_file: Iterable[Revision] = ()) -> None:
        self._in_file = set(in_file)
        self._latest_at_save: set[Revision] = set()
        """The revisions at the last recorded clock, as of the last save. They may be ahead of the file's."""
        self._written = set(self._in_file)
        """Every revision ever saved. Its learning stays on disk, since a save backs up any that it drops."""

    def record_save(self, written: Iterable[Revision], run: Simulation | None) -> None:
        self._in_file = set(written)
        self._written |= self._in_file
        self._latest_at_save = set(run.engine.revisions.latest.values()) if run else set()

    def differs_from(self, present: Iterable[Revision], unmatched: Iterable[Revision] = ()) -> bool:
        """Return whether the nodes' `present` revisions of learning differ from those in the saved file.

        A saved revision does not count as missing if it is in `unmatched`, the learning of deleted or
        resized nodes, because undo can restore it.
        """
        held = set(present)
        return bool(held - self._in_file or self._in_file.difference(held, unmatched))

    def has_unsaved_learning(self, run: Simulation) -> bool:
        """Return whether the run has unsaved learning, including any that stepping back has undone."""
        revisions = run.engine.revisions
        return (
            self.differs_from(revisions.present.values(), run.unmatched_state.revisions)
            or not set(revisions.latest.values()) <= self._in_file | self._latest_at_save
            or bool(self.unsaved_future_nodes(run))
        )

    def unsaved_manual_nodes(self, run: Simulation) -> frozenset[str]:
        """Return the IDs of the nodes that were taught manually and not saved since."""
        return self._unsaved_by_hand(run.engine.revisions.present) | self.unsaved_future_nodes(run)

    def unsaved_future_nodes(self, run: Simulation) -> frozenset[str]:
        """Return the IDs of the nodes whose unsaved manual teaching was undone by stepping back."""
        present, latest = run.engine.revisions.present, run.engine.revisions.latest
        return self._unsaved_by_hand(
            {
                node: revision
                for node, revision in latest.items()
                if node not in present or present[node].by_hand != revision.by_hand
            }
        )

    def _unsaved_by_hand(self, revisions: Mapping[str, Revision]) -> frozenset[str]:
        return frozenset(
            node
            for node, revision in revisions.items()
            if revision.by_hand and revision not in self._written
            if not any_includes(revision.by_hand, self._written)
        )
