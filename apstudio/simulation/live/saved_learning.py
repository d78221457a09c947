"""What an open document has saved. What is unsaved follows from comparing a run's revisions with it."""

from collections.abc import Iterable, Mapping

from apstudio.runtime.revisions import Revision, included
from apstudio.simulation.simulation import Simulation


class SavedLearning:
    def __init__(self, in_file: Iterable[Revision] = ()) -> None:
        self._in_file = set(in_file)
        self._left_ahead: set[Revision] = set()
        """The latest revisions at the last save, which a save at an earlier clock leaves out."""
        self._written = set(self._in_file)
        """All that were ever saved. Each is still on disk, since a save keeps what it drops."""

    def note_save(self, written: Iterable[Revision], run: Simulation | None) -> None:
        self._in_file = set(written)
        self._written |= self._in_file
        self._left_ahead = set(run.engine.revisions.latest.values()) if run else set()

    def differs_from(self, present: Iterable[Revision], set_aside: Iterable[Revision] = ()) -> bool:
        """Whether anything was learned or forgotten. State that is set aside for Undo is not forgotten."""
        held = set(present)
        return bool(held - self._in_file or self._in_file.difference(held, set_aside))

    def is_behind(self, run: Simulation) -> bool:
        """Whether the run holds unsaved learning, at its present clock or in clocks stepped back."""
        revisions = run.engine.revisions
        return (
            self.differs_from(revisions.present.values(), run.set_aside.revisions)
            or not set(revisions.latest.values()) <= self._in_file | self._left_ahead
            or bool(self.taught_ahead(run))
        )

    def taught_by_hand(self, run: Simulation) -> frozenset[str]:
        """The IDs of the nodes with unsaved lessons by hand."""
        return self._unsaved_by_hand(run.engine.revisions.present) | self.taught_ahead(run)

    def taught_ahead(self, run: Simulation) -> frozenset[str]:
        """The IDs of the nodes with unsaved lessons by hand in clocks that are stepped back."""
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
            if not included(revision.by_hand, self._written)
        )
