"""Rasters of a stretch of the history, sorted into bands by assembly."""

from heapq import nlargest
from itertools import pairwise
from time import monotonic
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from apstudio.model.actions import Neurons
from apstudio.runtime.engine import Engine
from apstudio.runtime.fields.patterns import Patterns
from apstudio.runtime.kernels.rasters import draw_bands
from apstudio.simulation.live.component_tracing import component_raster
from apstudio.simulation.live.signal_tracing import signal_rows
from apstudio.simulation.live.snapshot import Band, Raster, RasterRequest, Trace, TraceRequest
from apstudio.simulation.live.watching import Curves
from apstudio.simulation.simulation import Simulation

_WORTH_A_BAND = 0.12
# Names that all won at some time count as equal, and then the more recent lead.
_AS_GOOD_AS_WHOLE = 0.9
_HELD_SECONDS = 0.25


class _Bands(NamedTuple):
    """How a field's neurons are shared out among the rows of its raster."""

    names: list[str]
    members: list[Neurons]
    """Of each name, and last of none."""
    joined: Patterns
    tops: NDArray[np.int64]

    @classmethod
    def chosen_for(cls, engine: Engine, request: RasterRequest, outputs: Patterns) -> "_Bands":
        names = _band_names(engine, request, outputs) if request.by_assembly else []
        members = [engine.fields.assembly(request.node, name) for name in names]
        unnamed = np.ones(engine.project.neurons, np.bool_)
        if members:
            unnamed[np.concatenate(members)] = False
        members.append(np.flatnonzero(unnamed).astype(np.int32))
        sizes = list(map(len, members))
        tops = np.cumsum([0, *(max(min(size, request.rows), 1) for size in sizes)])
        return cls(names, members, Patterns.sized(np.concatenate(members), sizes), tops)

    def drawn(self, outputs: Patterns, shown: NDArray[np.int64], neurons: int) -> tuple[Band, ...]:
        spikes = np.zeros((self.tops[-1], len(outputs.starts) - 1), np.bool_)
        overlaps = np.empty((len(self.members), spikes.shape[1]))
        draw_bands(*self.joined, self.tops, np.full(neurons, -1, np.int32), *outputs, spikes, overlaps)
        spikes, shares = spikes.take(shown, axis=1), overlaps.take(shown, axis=1).astype(np.float32)
        pictures = (spikes[top:beyond] for top, beyond in pairwise(self.tops.tolist()))
        return tuple(map(Band, (*self.names, None), pictures, shares, self.members))


class Tracer:
    """While a run passes the whole view between two frames, its bands stay long enough to be read."""

    def __init__(self) -> None:
        self._curves = Curves()
        self._bands: dict[tuple[RasterRequest, int], _Bands] = {}
        self._chosen_at = 0.0
        self._last_shown = 0

    def trace(self, simulation: Simulation, request: TraceRequest, running: bool) -> Trace:
        engine = simulation.engine
        first, last = _stretch(simulation, request)
        if not (running and first > self._last_shown and monotonic() < self._chosen_at + _HELD_SECONDS):
            self._bands, self._chosen_at = {}, monotonic()
        self._last_shown = last
        rasters = tuple(
            self._raster(engine, wanted, first, last)
            for wanted in request.rasters
            if wanted.node in engine.units
        )
        signals = signal_rows(engine.history, first, last) if request.signals else ()
        return Trace(first, rasters, signals, self._curves.between(simulation, first, last))

    def _raster(self, engine: Engine, request: RasterRequest, first: int, last: int) -> Raster:
        if request.node not in engine.fields.index_of:
            return component_raster(engine, request, first, last)
        outputs, shown = engine.field_clock.outputs_between(request.node, first, last)
        # With the size, because an edit may change it during a run and the kernel checks no bounds.
        key = request, engine.project.neurons
        if key not in self._bands:
            self._bands[key] = _Bands.chosen_for(engine, request, outputs)
        bands = self._bands[key].drawn(outputs, shown, engine.project.neurons)
        return Raster(request.node, bands, np.diff(outputs.starts).astype(np.int32)[shown])


def _stretch(simulation: Simulation, request: TraceRequest) -> tuple[int, int]:
    latest, span, first = simulation.latest, max(request.clocks, 1), request.first_clock
    if first is None:
        # After stepping back, some of what is to come stays in view.
        first = min(latest, simulation.clock + span // 2) - span + 1
    first = min(max(first, simulation.earliest), latest)
    return first, min(first + span - 1, latest)


def _band_names(engine: Engine, request: RasterRequest, outputs: Patterns) -> list[str]:
    """The pinned names, then the leading ones in the order that the run met them, so bands do not swap."""
    peaks = engine.fields.peaks(request.node, outputs, _WORTH_A_BAND, _AS_GOOD_AS_WHOLE)
    for name in request.pinned:
        peaks.pop(name, None)
    leading = set(nlargest(request.most_bands - len(request.pinned), peaks, key=peaks.__getitem__))
    return [*request.pinned, *filter(leading.__contains__, peaks)]
