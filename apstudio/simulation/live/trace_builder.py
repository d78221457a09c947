"""Builds the data of the activity plots: rasters, the timing diagram and the watches' curves."""

from collections import defaultdict
from time import monotonic
from typing import Any

import numpy as np

from apstudio.model.signals import raised_by
from apstudio.runtime.history import History
from apstudio.simulation.live.snapshot import SignalRow, Trace, TraceRequest
from apstudio.simulation.live.watches import WatchCurveCache
from apstudio.simulation.simulation import Simulation

_KEEP_BANDS_SECONDS = 0.25


class TraceBuilder:
    """Builds a `Trace`. In a fast run it keeps each raster's bands for a moment, so that they can be read."""

    def __init__(self) -> None:
        self._curves = WatchCurveCache()
        self._bands: dict[object, Any] = {}
        self._chosen_at = 0.0
        self._last_shown = 0

    def trace(self, simulation: Simulation, request: TraceRequest, running: bool) -> Trace:
        engine = simulation.engine
        first, last = _clock_range(simulation, request)
        if not (running and first > self._last_shown and monotonic() < self._chosen_at + _KEEP_BANDS_SECONDS):
            self._bands, self._chosen_at = {}, monotonic()
        self._last_shown = last
        rasters = tuple(
            engine.unit(wanted.node).raster(wanted, engine.history, engine.clock, first, last, self._bands)
            for wanted in request.rasters
            if wanted.node in engine.units
        )
        signals = _signal_rows(engine.history, first, last) if request.signals else ()
        return Trace(first, rasters, signals, self._curves.between(simulation, first, last))


def _clock_range(simulation: Simulation, request: TraceRequest) -> tuple[int, int]:
    latest, span, first = simulation.latest, max(request.clocks, 1), request.first_clock
    if first is None:
        # After stepping back, up to half of the range shows the clocks ahead.
        first = min(latest, simulation.clock + span // 2) - span + 1
    first = min(max(first, simulation.earliest), latest)
    return first, min(first + span - 1, latest)


def _signal_rows(history: History, first: int, last: int) -> tuple[SignalRow, ...]:
    """Return a row of the timing diagram for each signal raised in these clocks, sorted by name."""
    details: dict[str, dict[int, str]] = defaultdict(dict)
    named: dict[int, dict[str, str]] = {}
    for column, signals in enumerate(map(history.signals_at, range(first, last + 1))):
        if signals:
            if id(signals) not in named:
                named[id(signals)] = raised_by(signals)
            for name, detail in named[id(signals)].items():
                details[name][column] = detail
    rows = []
    for name, by_column in sorted(details.items()):
        raised = np.zeros(last + 1 - first, np.bool_)
        raised[list(by_column)] = True
        rows.append(SignalRow(name, raised, {column: text for column, text in by_column.items() if text}))
    return tuple(rows)
