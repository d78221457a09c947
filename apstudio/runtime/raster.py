"""The data of a spike raster: which neurons of a node fired when, grouped into a band for each name."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from apstudio.model.actions import NO_NEURONS
from apstudio.runtime.behaviour import Behaviour, State, distinct_states


@dataclass(frozen=True)
class RasterRequest:
    node: str
    by_assembly: bool = True
    pinned: tuple[str, ...] = ()
    max_bands: int = 6
    rows: int = 128
    """The most rows in an assembly's strip. A row that stands for several neurons is lit if any fires."""


@dataclass(frozen=True)
class Band:
    """A raster's strip: one assembly or, without `name`, a field's other neurons or all of a network's."""

    name: str | None
    spikes: NDArray[np.bool_]
    """A bool for each `[row, clock]`: whether any neuron drawn in that row of the plot fires."""
    overlap: NDArray[np.float32]
    """For each clock, the share of the band's neurons that fire, or a network's output or overlap."""
    neurons: NDArray[np.int32]
    """The indices of the band's neurons from top to bottom, divided evenly among its raster rows."""


@dataclass(frozen=True)
class Raster:
    node: str
    bands: tuple[Band, ...]
    counts: NDArray[np.int32]


def behaviour_raster(behaviour: Behaviour, states: list[State], request: RasterRequest) -> Raster:
    """Return a network's raster: bands for pinned and strongest patterns or neurons, and one for all."""
    distinct, shown = distinct_states(states)
    port = behaviour.node.kind.outputs[0].name
    outputs = np.array([behaviour.output(state, port) for state in distinct])
    firing = (outputs > 0)[shown].T
    bands = []
    if request.by_assembly:
        if names := list(behaviour.neuron_names()):
            levels = outputs
        else:
            overlaps = [behaviour.overlaps(state) for state in distinct]
            names = list(overlaps[-1])
            levels = np.array([[each.get(name, 0) for name in names] for each in overlaps])
        for index in _band_indices(names, levels, request):
            level = levels[shown, index].astype(np.float32)
            neuron = np.array([index], np.int32) if levels is outputs else NO_NEURONS
            bands.append(Band(names[index], (level != 0)[None], level, neuron))
    size = len(firing)
    rows = min(size, max(request.rows, 1))
    spikes = np.logical_or.reduceat(firing, -(np.arange(rows) * -size // rows)) if size else firing
    share = (firing.sum(axis=0) / max(size, 1)).astype(np.float32)
    bands.append(Band(None, spikes, share, np.arange(size, dtype=np.int32)))
    return Raster(request.node, tuple(bands), firing.sum(axis=0, dtype=np.int32))


def _band_indices(names: list[str], levels: NDArray[np.float64], request: RasterRequest) -> list[int]:
    pinned = [names.index(name) for name in request.pinned if name in names]
    ranked = [
        index
        for index in np.argsort(-np.abs(levels).max(axis=0), kind="stable").tolist()
        if index not in pinned
    ]
    return [*pinned, *sorted(ranked[: max(request.max_bands - len(pinned), 0)])]
