"""What a run has learned and what is firing, as it is saved to disk or carried across an edit."""

import math
import mmap
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from apstudio.i18n import _
from apstudio.model.actions import Neurons
from apstudio.model.elements import Node
from apstudio.model.project import Project
from apstudio.runtime.revisions import Revision

_CACHE_LINE = 64
_HUGE_PAGE = 2**21


@dataclass(frozen=True)
class StateKey:
    """The values that must match for a node to load a saved state: `Node.key`, kind, sizes and seed."""

    key: str
    kind: str
    neurons: int
    assembly: int
    seed: int

    @classmethod
    def of(cls, project: Project, node: Node) -> "StateKey":
        neurons = project.node_settings(node)["neurons"]
        return cls(node.key, node.kind.name, neurons, project.assembly, project.seed)


class Calibration(NamedTuple):
    """A number coder's scale: the range from `lowest` to `highest`, cut into `spans` equal intervals.

    Numbers at least one interval apart share no neurons. `least` and `greatest` are the ends of the widest
    range that the coder has had, which the scale was extended to cover.
    """

    lowest: float
    highest: float
    spans: int
    least: float
    greatest: float

    def agrees_with(self, other: "Calibration") -> bool:
        """Return whether both scales encode every number with the same neurons."""
        return self[:3] == other[:3]

    def fits(self, project: Project) -> bool:
        return (self.spans + 1) * project.assembly <= project.neurons


class StoredAssembly(NamedTuple):
    name: str
    neurons: Neurons


@dataclass(frozen=True)
class NodeState:
    """One node's state. The arrays are the run's own, not copies, so use them before its next clock."""

    id: str
    state_key: StateKey
    learned: bool
    arrays: Mapping[str, NDArray[Any]]
    labels: Mapping[str, Neurons] = field(default_factory=dict)
    scales: Mapping[str, Calibration] | None = None
    """The scale of each number coder that the state was learned with, by node key, or None if unknown."""
    revision: Revision | None = None


@dataclass(frozen=True)
class RunState:
    clock: int = 0
    names: tuple[str, ...] = ()
    nodes: tuple[NodeState, ...] = ()

    @property
    def revisions(self) -> list[Revision]:
        return [node.revision for node in self.nodes if node.revision]


def aligned_zeros(
    shape: tuple[int, ...], dtype: DTypeLike = np.uint64, huge_pages: bool = True
) -> NDArray[Any]:
    """Return an array of zeros that starts on a cache line, so that no vector load straddles two.

    On Linux, numpy puts a large array in pages of 2 MiB. They are faster to read, but a few scattered writes
    make all of the array take memory. Pass `huge_pages=False` for an array that may stay nearly empty.
    """
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if huge_pages or size < _HUGE_PAGE or sys.platform != "linux":
        raw = np.zeros(size + _CACHE_LINE, np.uint8)
    else:
        raw = np.frombuffer(_map_small_pages(size), np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    return raw[start : start + size].view(dtype).reshape(shape)


def _map_small_pages(size: int) -> mmap.mmap:
    try:
        pages = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    except OSError as error:
        raise MemoryError from error
    # A Linux kernel without huge pages rejects this `madvise` call.
    with suppress(OSError):
        pages.madvise(mmap.MADV_NOHUGEPAGE)
    return pages


def describe_incompatible(saved: NodeState, project: Project) -> str:
    if (node := project.node_by_key(saved.state_key.key)) is None:
        return _("The saved state of “{id}” was left out: the project no longer has that node.").format(
            id=saved.id
        )
    was, now = vars(saved.state_key), vars(StateKey.of(project, node))
    differences = [f"{name} = {was[name]}" for name in was if was[name] != now[name]]
    if not differences:
        return _("The saved state of “{id}” was left out: it does not match the node.").format(id=node.id)
    message = _("The saved state of “{id}” was left out: it was learned with {settings}.")
    return message.format(id=node.id, settings=", ".join(differences))
