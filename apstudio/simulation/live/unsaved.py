"""What an open document's run has learned since its last save, and what a save must not destroy."""

from collections.abc import Iterable
from pathlib import Path

from apstudio.errors import FileError
from apstudio.formats.projects import storage
from apstudio.model.project import Project
from apstudio.runtime.state import Fit, RunState
from apstudio.simulation.simulation import Simulation


class Unsaved:
    def __init__(self) -> None:
        self.learning = False
        """Whether it differs from the file in a way that the present run does not know of."""
        self.keeps_old_state = False
        """Whether the file holds learning that the run lacks, which the next save sets aside."""
        self.saved_at = 0
        self._taught_at: dict[str, int] = {}
        """By a node's key, the last clock at which it was taught by hand."""

    def note_new_run(self) -> None:
        self._taught_at.clear()
        self.saved_at = 0

    def note_taught(self, keys: Iterable[str], clock: int) -> None:
        self._taught_at |= dict.fromkeys(keys, clock)

    def note_recovered(self, project: Project, state: RunState, original: Path | None) -> None:
        """The state is a copy of unsaved work, which may have been taught by hand."""
        self.learning = True
        self._taught_at = {node.fit.key: state.clock for node in state.nodes if node.learned}
        try:
            saved = storage.load_state(original) if original else None
        except FileError:
            self.keeps_old_state = True
        else:
            fits = {Fit.of(project, node) for node in project.nodes}
            self.keeps_old_state |= bool(
                saved and any(node.learned and node.fit not in fits for node in saved.nodes)
            )

    def note_saved(self, run: Simulation | None) -> None:
        self.learning = self.keeps_old_state = False
        self._taught_at = self._ahead_of(run) if run else {}
        if run:
            self.saved_at, run.engine.memory_changed = run.clock, False

    def is_before_saved_learning(self, run: Simulation) -> bool:
        return run.engine.memory_changed and run.clock < self.saved_at <= run.latest

    def taught(self, run: Simulation) -> frozenset[str]:
        """The IDs of the nodes that were taught by hand."""
        return _ids(run.project, self._taught_at)

    def taught_ahead(self, run: Simulation) -> frozenset[str]:
        """Those taught in clocks that were stepped back: a save leaves that out, a step brings it back."""
        return _ids(run.project, self._ahead_of(run))

    def _ahead_of(self, run: Simulation) -> dict[str, int]:
        return {key: clock for key, clock in self._taught_at.items() if run.clock < clock <= run.latest}


def _ids(project: Project, keys: Iterable[str]) -> frozenset[str]:
    return frozenset(node.id for node in map(project.node_keyed, keys) if node)
