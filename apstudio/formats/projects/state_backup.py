"""Detects learning on disk that a save would overwrite, and describes the backup that keeps it."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from apstudio.errors import FileError
from apstudio.formats.projects import state_file
from apstudio.i18n import _
from apstudio.runtime.revisions import any_includes
from apstudio.runtime.state import NodeState, RunState
from apstudio.texts import join_names

_MAX_NAMED = 8


class StateBackup(NamedTuple):
    """A backup of a state file that a save replaced."""

    path: Path
    nodes: list[str]
    """The IDs of the nodes whose learning the save dropped. It is empty if the file was unreadable."""

    def __str__(self) -> str:
        if not self.nodes:
            message = _("The earlier saved state could not be read. It is kept as “{file}”.")
            return message.format(file=self.path.name)
        message = _("This save leaves out what {nodes} had learned before. That is kept in “{file}”.")
        text = message.format(nodes=join_names(self.nodes, _MAX_NAMED), file=self.path.name)
        if (design := self.path.with_suffix(".aps")).exists():
            text += " " + _("To get it back, open “{file}”.").format(file=design.name)
        return text


def find_dropped_learning(path: Path, state: RunState) -> list[str] | None:
    """Return the IDs of the nodes that lose learning if `state` replaces this file.

    The result is None if the file needs no backup, and an empty list if it is unreadable.
    """
    if not path.is_file():
        return None
    revisions = state.revisions
    try:
        if all(any_includes(saved.lesson, revisions) for saved in state_file.read_revisions(path)):
            return None
        on_disk = state_file.read_state(path)
    except FileError:
        return []
    successors = {node.state_key: node for node in state.nodes}
    dropped = [
        saved.id
        for saved in on_disk.nodes
        if saved.revision and not any_includes(saved.revision.lesson, revisions)
        if not (saved.state_key in successors and _same_learning(saved, successors[saved.state_key]))
    ]
    return dropped or None


def _same_learning(saved: NodeState, new: NodeState) -> bool:
    """Return whether `new` holds all that `saved` has learned, as it may after a second run of a program."""
    if saved.scales and saved.scales != new.scales:
        return False
    names = ["synapses"] if "synapses" in saved.arrays else list(saved.arrays)
    return all(
        name in new.arrays and np.array_equal(saved.arrays[name], new.arrays[name]) for name in names
    ) and all(
        label in new.labels and np.array_equal(neurons, new.labels[label])
        for label, neurons in saved.labels.items()
    )
