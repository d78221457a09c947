"""Immutable snapshots of a simulation, which its thread makes and the window draws."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from apstudio.model.problems import Problem
from apstudio.runtime.raster import Raster, RasterRequest
from apstudio.runtime.revisions import Revision


@dataclass(frozen=True)
class NodeActivity:
    """A summary of one node's output at the present clock."""

    count: int
    best_matches: tuple[tuple[str, float], ...] = ()
    """Up to three names with their overlaps with the output, the greatest first."""
    verbs: tuple[str, ...] = ()
    """The names of the actions that the node received in the last clock."""


@dataclass(frozen=True)
class TraceRequest:
    rasters: tuple[RasterRequest, ...] = ()
    clocks: int = 200
    first_clock: int | None = None
    """The first clock to show. With None, the range follows the present clock."""
    signals: bool = False


@dataclass(frozen=True)
class SignalTrace:
    """One control signal over the shown clocks, such as `learn(Features)` or `send(Buffer, Objects)`."""

    name: str
    raised: NDArray[np.bool_]
    details: Mapping[int, str]
    """The text to show at a column, such as the names presented or the label learned."""


@dataclass(frozen=True)
class WatchCurve:
    expression: str
    values: NDArray[np.float64]
    """The value at each clock, or NaN where it is not a number."""


@dataclass(frozen=True)
class Trace:
    """The data of the activity plots. Column `k` of every array belongs to clock `first_clock + k`."""

    first_clock: int = 0
    rasters: tuple[Raster, ...] = ()
    signals: tuple[SignalTrace, ...] = ()
    watches: tuple[WatchCurve, ...] = ()

    def band_names(self) -> list[list[str]]:
        """Return the names of the assemblies that each raster shows."""
        return [[band.name for band in raster.bands if band.name is not None] for raster in self.rasters]


@dataclass(frozen=True)
class WatchValue:
    """A watch's value at the present clock as text, or the error that it raised."""

    text: str
    failed: bool = False


@dataclass(frozen=True)
class Snapshot:
    status: Literal["compiling", "loading", "paused", "running", "invalid"] = "loading"
    """The run's status. It is `invalid` while the structure has errors; the run then keeps its learning and
    takes no clocks.
    """
    clock: int = 0
    earliest: int = 0
    """The first clock of the history. The last is `latest`, which exceeds `clock` after stepping back."""
    latest: int = 0
    activity: Mapping[str, NodeActivity] = field(default_factory=dict)
    """Each node's activity, by node ID."""
    open_links: frozenset[int] = frozenset()
    """Serials of the links that were opened, or are always open and carried a signal, in the last clock."""
    procedure: str | None = None
    """The name of the procedure in progress, whether paused or running."""
    line: int | None = None
    """The line of the program that takes the next clock."""
    failure: str | None = None
    """Why the procedure failed at this clock. `line` is then the line that failed."""
    watches: tuple[WatchValue, ...] = ()
    """The value of each of the project's watches."""
    states: Mapping[str, Mapping[str, NDArray[Any]]] = field(default_factory=dict)
    """The present state of each node that a `Behaviour` runs, such as a map, by `Node.key`. IDs would not do:
    an edit that the run has not yet seen may have given an ID to a node of another kind.
    """
    names: tuple[str, ...] = ()
    """Every name that was presented in this run."""
    output: tuple[str, ...] = ()
    """The last lines printed; `lines_printed` counts them all."""
    lines_printed: int = 0
    warnings: tuple[Problem, ...] = ()
    charts: Mapping[str, tuple[tuple[float, float], ...]] = field(default_factory=dict)
    learned: frozenset[str] = frozenset()
    """The IDs of the nodes that have learned something."""
    revisions: frozenset[Revision] = frozenset()
    """The version of each node's learning at the present clock."""
    unsaved_manual_nodes: frozenset[str] = frozenset()
    """The IDs of the nodes that were taught manually since the last save."""
    unsaved_future_nodes: frozenset[str] = frozenset()
    """The IDs of the nodes with unsaved manual teaching in later clocks, which were stepped back."""
    unsaved_learning: bool = False
    """Whether anything was learned or forgotten since the last save, by hand or by program."""
    trace: Trace = Trace()
