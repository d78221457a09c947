"""What the window draws: immutable pictures of a run, made by the thread that owns it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from apstudio.model.problems import Problem
from apstudio.runtime.raster import Band as Band
from apstudio.runtime.raster import Raster as Raster
from apstudio.runtime.raster import RasterRequest as RasterRequest
from apstudio.runtime.revisions import Revision


@dataclass(frozen=True)
class Activity:
    """One node at the present clock."""

    count: int
    leaders: tuple[tuple[str, float], ...] = ()
    """Up to three names with their overlaps, the greatest first."""
    verbs: tuple[str, ...] = ()
    """What it was told to do in the clock just taken."""


@dataclass(frozen=True)
class TraceRequest:
    rasters: tuple[RasterRequest, ...] = ()
    clocks: int = 200
    first_clock: int | None = None
    """Where the shown stretch starts. With None it follows the present clock."""
    signals: bool = False


@dataclass(frozen=True)
class SignalRow:
    """One control signal over the shown clocks, such as `learn(Features)` or `send(Buffer, Objects)`."""

    name: str
    raised: NDArray[np.bool_]
    details: Mapping[int, str]
    """By column: the names presented, the label learned."""


@dataclass(frozen=True)
class WatchCurve:
    expression: str
    values: NDArray[np.float64]
    """NaN where it has no number."""


@dataclass(frozen=True)
class Trace:
    """Column `k` of every array is the output after clock `first_clock + k`."""

    first_clock: int = 0
    rasters: tuple[Raster, ...] = ()
    signals: tuple[SignalRow, ...] = ()
    watches: tuple[WatchCurve, ...] = ()


@dataclass(frozen=True)
class Reading:
    """A watch at the present clock: its value as the program would print it, or why it has none."""

    text: str
    failed: bool = False


@dataclass(frozen=True)
class Snapshot:
    status: Literal["compiling", "loading", "paused", "running", "invalid"] = "loading"
    """A structure with errors is `invalid`: it keeps what it learned and takes no clocks."""
    clock: int = 0
    earliest: int = 0
    """The history reaches from `earliest` to `latest`, which is past `clock` after stepping back."""
    latest: int = 0
    activity: Mapping[str, Activity] = field(default_factory=dict)
    """By node ID."""
    open_links: frozenset[int] = frozenset()
    """Serials of the links that were opened, or are always open and carried a signal, in the last clock."""
    procedure: str | None = None
    """The one under way, paused or running."""
    line: int | None = None
    """The line that takes the next clock."""
    failure: str | None = None
    """Why the procedure failed at this clock. `line` is then the line that failed."""
    watches: tuple[Reading, ...] = ()
    """One for each of the project's watches."""
    states: Mapping[str, Mapping[str, NDArray[Any]]] = field(default_factory=dict)
    """The present state of each node that has a behaviour."""
    names: tuple[str, ...] = ()
    """All that were presented in this run."""
    output: tuple[str, ...] = ()
    """The last lines printed; `lines_printed` counts them all."""
    lines_printed: int = 0
    warnings: tuple[Problem, ...] = ()
    charts: Mapping[str, tuple[tuple[float, float], ...]] = field(default_factory=dict)
    learned: frozenset[str] = frozenset()
    """IDs of the nodes that have learned something."""
    revisions: frozenset[Revision] = frozenset()
    """The revisions of what is learned at the present clock."""
    unsaved_by_hand: frozenset[str] = frozenset()
    """IDs of the nodes that were taught by hand since the last save."""
    taught_ahead: frozenset[str] = frozenset()
    """Those of them that were taught in clocks which are now stepped back."""
    unsaved_learning: bool = False
    """Whether anything was learned or forgotten since the last save, by hand or by program."""
    trace: Trace = Trace()
