"""Immutable snapshots of a simulation, which its thread builds and the window draws."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from time import monotonic
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ProgramError
from apstudio.model.control_signals import describe_signals
from apstudio.model.problems import Problem
from apstudio.runtime.history import History
from apstudio.runtime.raster import Raster, RasterRequest
from apstudio.runtime.revisions import Revision
from apstudio.runtime.unit import Unit
from apstudio.simulation.simulation import Simulation

if TYPE_CHECKING:
    from apstudio.runtime.engine import Engine

_LINES_SHOWN = 2000
_MIN_OVERLAP = 0.08
_KEEP_BANDS_SECONDS = 0.25
_MAX_VALUE_LENGTH = 400


@dataclass(frozen=True)
class NodeActivity:
    """A summary of one node's output at the present clock."""

    count: int
    best_matches: tuple[tuple[str, float], ...] = ()
    """Up to three (name, overlap) pairs for the known patterns that best match the output, best first."""
    verbs: tuple[str, ...] = ()
    """The names of the actions that the node received in the last clock."""


_SILENT = NodeActivity(0)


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
    """The signal's arguments as text, such as the names presented, by offset from the first shown clock."""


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
    """The run's status. "invalid" means that the diagram has errors, so no clock can be run."""
    clock: int = 0
    earliest: int = 0
    """The first clock that the run can step back to."""
    latest: int = 0
    activity: Mapping[str, NodeActivity] = field(default_factory=dict)
    open_links: frozenset[int] = frozenset()
    """The `Link.serial` of each link opened in the last clock, or always open with a firing source."""
    procedure: str | None = None
    """The name of the procedure in progress, whether paused or running."""
    line: int | None = None
    """The number of the program's line that runs next."""
    failure: str | None = None
    """Why the procedure failed at this clock. `line` is then the line that failed."""
    watches: tuple[WatchValue, ...] = ()
    states: Mapping[str, Mapping[str, NDArray[Any]]] = field(default_factory=dict)
    """The state of each Hopfield net, map or other node that has a `Behaviour`, by `Node.key`.

    It is not keyed by ID, because a later edit may have given that ID to a node of another kind.
    """
    names: tuple[str, ...] = ()
    """Every name, such as "cat", that was presented to a coder in this run."""
    output: tuple[str, ...] = ()
    """The most recent lines that the program printed."""
    lines_printed: int = 0
    warnings: tuple[Problem, ...] = ()
    charts: Mapping[str, tuple[tuple[float, float], ...]] = field(default_factory=dict)
    learned: frozenset[str] = frozenset()
    """The IDs of the nodes that have learned something."""
    revisions: frozenset[Revision] = frozenset()
    """The `Revision` (a version number for learning) of each node that has learned, at the present clock."""
    unsaved_manual_nodes: frozenset[str] = frozenset()
    """The IDs of the nodes that were taught manually since the last save."""
    unsaved_future_nodes: frozenset[str] = frozenset()
    """The IDs of the nodes whose unsaved manual teaching was undone by stepping back."""
    unsaved_learning: bool = False
    """Whether anything was learned or forgotten since the last save, by hand or by program."""
    trace: Trace = Trace()


class SnapshotBuilder:
    """Builds one `Snapshot` after another, reusing the plots' watch curves and raster layouts."""

    def __init__(self) -> None:
        self._curves = _WatchCurveCache()
        self._bands: dict[object, Any] = {}
        self._chosen_at = 0.0
        self._last_shown = 0

    def build(self, simulation: Simulation, request: TraceRequest, running: bool) -> Snapshot:
        engine = simulation.engine
        charts = defaultdict(list)
        for series, x, y in simulation.points:
            charts[series].append((x, y))
        return replace(
            _activity_snapshot(engine),
            earliest=simulation.earliest,
            latest=simulation.latest,
            procedure=simulation.procedure,
            line=simulation.line,
            failure=simulation.failure.message if simulation.failure else None,
            watches=tuple(
                _evaluate_watch(simulation, each.expression) for each in simulation.project.watches
            ),
            names=tuple(engine.fields.masks.known.assemblies),
            output=tuple(simulation.output[-_LINES_SHOWN:]),
            lines_printed=len(simulation.output),
            warnings=tuple(simulation.warnings),
            charts={series: tuple(points) for series, points in charts.items()},
            learned=frozenset(node for node, unit in engine.units.items() if unit.has_learned(node)),
            revisions=frozenset(engine.revisions.present.values()),
            trace=self.trace(simulation, request, running),
        )

    def trace(self, simulation: Simulation, request: TraceRequest, running: bool) -> Trace:
        engine = simulation.engine
        clocks = _clock_range(simulation, request)
        # A fast run keeps each raster's choice of assemblies for a moment, so that the labels stay readable.
        is_fast = running and clocks.start > self._last_shown
        if not (is_fast and monotonic() < self._chosen_at + _KEEP_BANDS_SECONDS):
            self._bands, self._chosen_at = {}, monotonic()
        self._last_shown = clocks[-1]
        rasters = _rasters(engine, request, clocks, self._bands)
        signals = _signal_rows(engine.history, clocks) if request.signals else ()
        return Trace(clocks.start, rasters, signals, self._curves.over(simulation, clocks))


def _activity_snapshot(engine: "Engine") -> Snapshot:
    """Return a snapshot of the nodes and the open links at the engine's clock, with no plots."""
    signals = engine.history.signals_at(engine.clock)
    verbs: dict[str, dict[str, None]] = defaultdict(dict)
    for action in signals.on_nodes if signals else ():
        verbs[action.node][action.verb] = None
    activity = {
        node: _activity(unit, node, tuple(verbs.get(node, ()))) for node, unit in engine.units.items()
    }
    carrying = [link for link in engine.always_open if activity[link.source].count]
    return Snapshot(
        status="paused",
        clock=engine.clock,
        activity=activity,
        open_links=frozenset(link.serial for link in (*carrying, *(signals.opened if signals else ()))),
        states={engine.project.node(node).key: each.state for node, each in engine.components.states.items()},
    )


def read_snapshots(simulation: Simulation, clocks: range) -> list[Snapshot]:
    """Return the activity at each of these recorded clocks. The run stays where it is."""
    engine, snapshots = simulation.engine, []
    with engine.visiting(clocks[0]):
        for clock in clocks:
            engine.seek(clock)
            snapshots.append(_activity_snapshot(engine))
    return snapshots


def read_trace(simulation: Simulation, request: TraceRequest) -> Trace:
    """Return the data of the activity plots for the requested rasters and range of clocks."""
    engine, clocks = simulation.engine, _clock_range(simulation, request)
    trace = SnapshotBuilder().trace(simulation, replace(request, rasters=()), running=False)
    with engine.visiting(clocks[-1]):
        return replace(trace, rasters=_rasters(engine, request, clocks, {}))


def _rasters(
    engine: "Engine", request: TraceRequest, clocks: range, bands: dict[object, Any]
) -> tuple[Raster, ...]:
    return tuple(
        engine.unit(wanted.node).raster(wanted, engine.history, engine.clock, clocks, bands)
        for wanted in request.rasters
        if wanted.node in engine.units
    )


def _activity(unit: Unit, node: str, verbs: tuple[str, ...]) -> NodeActivity:
    count = unit.count(node)
    if not count and not verbs:
        return _SILENT
    return NodeActivity(count, tuple(unit.best_matches(node, _MIN_OVERLAP)[:3]), verbs)


def _clock_range(simulation: Simulation, request: TraceRequest) -> range:
    latest, span, first = simulation.latest, max(request.clocks, 1), request.first_clock
    if first is None:
        # After stepping back, up to half of the range shows the clocks ahead.
        first = min(latest, simulation.clock + span // 2) - span + 1
    first = min(max(first, simulation.earliest), latest)
    return range(first, min(first + span, latest + 1))


def _signal_rows(history: History, clocks: range) -> tuple[SignalTrace, ...]:
    """Return a `SignalTrace` for each action or link opening that occurs in these clocks, sorted by name."""
    details: dict[str, dict[int, str]] = defaultdict(dict)
    named: dict[int, dict[str, str]] = {}
    for column, signals in enumerate(map(history.signals_at, clocks)):
        if signals:
            if id(signals) not in named:
                named[id(signals)] = describe_signals(signals)
            for name, detail in named[id(signals)].items():
                details[name][column] = detail
    rows = []
    for name, by_column in sorted(details.items()):
        raised = np.zeros(len(clocks), np.bool_)
        raised[list(by_column)] = True
        rows.append(SignalTrace(name, raised, {column: text for column, text in by_column.items() if text}))
    return tuple(rows)


def _evaluate_watch(simulation: Simulation, expression: str) -> WatchValue:
    try:
        value = simulation.evaluate(expression)
    except ProgramError as error:
        return WatchValue(error.message, failed=True)
    return WatchValue(f"{value:.6g}" if isinstance(value, float) else f"{value!r:.{_MAX_VALUE_LENGTH}}")


class _WatchCurveCache:
    """Computes the curves of plotted watches by revisiting past clocks, and caches the values in view."""

    def __init__(self) -> None:
        self._cache_key: object = None
        self._values: dict[int, list[float]] = {}

    def over(self, simulation: Simulation, clocks: range) -> tuple[WatchCurve, ...]:
        expressions = [watch.expression for watch in simulation.project.watches if watch.plotted]
        if not expressions:
            return ()
        subject = simulation.scheduler, simulation.scheduler.epoch, expressions
        now = simulation.clock
        known = self._values if subject == self._cache_key else {}
        values = {clock: known[clock] for clock in clocks if clock in known}
        values[now] = [_number(simulation, each) for each in expressions]
        if missing := [clock for clock in clocks if clock not in values]:
            with simulation.scheduler.preserving_position():
                for clock in missing:
                    simulation.scheduler.seek(clock)
                    values[clock] = [_number(simulation, each) for each in expressions]
        table = np.array([values[clock] for clock in clocks])
        # The present value is not cached, because the program may still change it within this clock.
        del values[now]
        self._cache_key, self._values = subject, values
        return tuple(map(WatchCurve, expressions, table.T))


def _number(simulation: Simulation, expression: str) -> float:
    try:
        value = simulation.evaluate(expression)
        return float(value) if isinstance(value, int | float) else math.nan
    except (ProgramError, OverflowError):
        return math.nan
