"""`Unit`, the interface through which the engine queries any node, whether a field or a network."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

from numpy.typing import NDArray

from apstudio.model.actions import Neurons
from apstudio.model.control_signals import ClockSignals
from apstudio.runtime.explanation import Explanation
from apstudio.runtime.history import History
from apstudio.runtime.raster import Raster, RasterRequest
from apstudio.runtime.state import NodeState


class Unit(Protocol):
    graded: bool
    """Whether a neuron's output is a number, as in a cognitive map, and not just firing or silent."""

    def width(self, node: str, port: str = "") -> int:
        """Return the number of neurons at an output port, by default the first."""

    def neuron_names(self, node: str) -> Sequence[str]: ...

    def sample(self, node: str, port: str) -> tuple[NDArray[Any], int]:
        """Return a port's output (a field's firing neurons, or a network's values) and how many fire."""

    def version(self, node: str) -> object:
        """Return a value that changes whenever the node's outputs do, to detect changes cheaply."""

    def explain(
        self, node: str, neuron: int, history: History, now: int, signals: ClockSignals
    ) -> Explanation:
        """Explain a neuron's output at the present clock, `now`, which was taken with these signals."""

    def raster(
        self, request: RasterRequest, history: History, now: int, clocks: range, cache: dict[object, Any]
    ) -> Raster:
        """Return a spike raster of a node over these clocks, while the run is at `now`.

        `cache` keeps the grouping of neurons by assembly, for later calls to reuse.
        """

    def count(self, node: str) -> int: ...

    def active(self, node: str) -> Neurons: ...

    def changed(self, node: str) -> bool: ...

    def fingerprint(self, node: str) -> int:
        """Return a 64-bit hash of the node's state, leaving out what it has learned."""

    def knows(self, node: str, name: str) -> bool: ...

    def overlap(self, node: str, name: str) -> float: ...

    def best_matches(self, node: str, at_least: float) -> list[tuple[str, float]]:
        """Return (name, overlap with the output) of known patterns with overlap ≥ `at_least`, best first."""

    def has_learned(self, node: str) -> bool: ...

    def store(self, node: str, patterns: Iterable[Any]) -> None: ...

    def recall(
        self, node: str, cues: Iterable[Any], clocks: int
    ) -> Sequence[NDArray[Any]] | NDArray[Any]: ...

    def state(self, node: str) -> NodeState: ...

    def load_state(self, node: str, state: NodeState) -> bool:
        """Load a saved state before the first clock. Return False if its arrays do not suit the node."""


def sort_by_overlap(overlaps: Iterable[tuple[str, float]]) -> list[tuple[str, float]]:
    return sorted(overlaps, key=lambda pair: (-pair[1], pair[0]))
