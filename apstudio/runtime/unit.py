"""What the engine asks of whatever runs a node, be it the fields' shared kernel or a kind's own behaviour."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

from numpy.typing import NDArray

from apstudio.model.actions import Neurons
from apstudio.model.signals import Signals
from apstudio.runtime.explanation import Account
from apstudio.runtime.history import History
from apstudio.runtime.raster import Raster, RasterRequest
from apstudio.runtime.state import NodeState


class Unit(Protocol):
    graded: bool
    """True if outputs are a number for each neuron, and False if they are spikes."""

    def width(self, node: str, port: str = "") -> int:
        """Return the number of neurons at an output port, by default the first."""

    def neuron_names(self, node: str) -> Sequence[str]: ...

    def sample(self, node: str, port: str) -> tuple[NDArray[Any], int]:
        """Return a port's output as a trace file stores it, and the number of neurons that fire."""

    def version(self, node: str) -> object:
        """Return a value that compares equal to an earlier one only if the node's outputs are the same."""

    def explain(self, node: str, neuron: int, history: History, now: int, signals: Signals) -> Account:
        """Explain a neuron's output at the present clock, `now`, which was taken with these signals."""

    def raster(
        self,
        request: RasterRequest,
        history: History,
        now: int,
        first: int,
        last: int,
        cache: dict[object, Any],
    ) -> Raster:
        """Return a raster of the clocks `first` to `last`. Its bands may be kept in `cache` and reused."""

    def count(self, node: str) -> int: ...

    def active(self, node: str) -> Neurons: ...

    def changed(self, node: str) -> bool: ...

    def fingerprint(self, node: str) -> int:
        """A 64-bit digest of the node's whole passing state."""

    def knows(self, node: str, name: str) -> bool: ...

    def overlap(self, node: str, name: str) -> float: ...

    def leaders(self, node: str, at_least: float) -> list[tuple[str, float]]:
        """Names with their overlaps, the greatest first and equal ones by code point."""

    def has_learned(self, node: str) -> bool: ...

    def store(self, node: str, patterns: Iterable[Any]) -> None: ...

    def recall(
        self, node: str, cues: Iterable[Any], clocks: int
    ) -> Sequence[NDArray[Any]] | NDArray[Any]: ...

    def state(self, node: str) -> NodeState: ...

    def adopt(self, node: str, state: NodeState) -> bool:
        """Take over a saved state before the first clock, unless its arrays are not what the node needs."""


def ranked(overlaps: Iterable[tuple[str, float]]) -> list[tuple[str, float]]:
    return sorted(overlaps, key=lambda pair: (-pair[1], pair[0]))
