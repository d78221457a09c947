"""What a run has learned, in the form that is saved to disk and carried across an edit of the structure."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from apstudio.model.actions import Neurons
from apstudio.model.elements import Node
from apstudio.model.project import Project
from apstudio.runtime.revisions import Revision

_CACHE_LINE = 64


@dataclass(frozen=True)
class StateKey:
    """State has a meaning only for a node that agrees with it in all of these."""

    key: str
    kind: str
    neurons: int
    assembly: int
    seed: int

    @classmethod
    def of(cls, project: Project, node: Node) -> "StateKey":
        neurons = project.settings_of(node)["neurons"]
        return cls(node.key, node.kind.name, neurons, project.assembly, project.seed)


class Calibration(NamedTuple):
    """The range and spans that place a number coder's values, and the widest range that it has had since."""

    lowest: float
    highest: float
    spans: int
    least: float
    greatest: float

    def agrees_with(self, other: "Calibration") -> bool:
        """Whether a number has the same mask under both."""
        return self[:3] == other[:3]

    def fits(self, project: Project) -> bool:
        return (self.spans + 1) * project.assembly <= project.neurons


class Stored(NamedTuple):
    name: str
    neurons: Neurons


@dataclass(frozen=True)
class NodeState:
    """The arrays are the run's own, not copies: use them before its next clock."""

    id: str
    fit: StateKey
    learned: bool
    """Whether it holds more than passing activity."""
    arrays: Mapping[str, NDArray[Any]]
    labels: Mapping[str, Neurons] = field(default_factory=dict)
    scales: Mapping[str, Calibration] | None = None
    """By key, the number coders that a field's learning, or else its output, rests on. None if unrecorded."""
    revision: Revision | None = None


@dataclass(frozen=True)
class RunState:
    clock: int = 0
    names: tuple[str, ...] = ()
    nodes: tuple[NodeState, ...] = ()

    @property
    def revisions(self) -> list[Revision]:
        return [node.revision for node in self.nodes if node.revision]


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike = np.uint64) -> NDArray[Any]:
    """Zeros that start on a cache line, so no vector load straddles two. Untouched pages are free."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    return raw[start : start + size].view(dtype).reshape(shape)
