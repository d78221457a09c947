"""Rasters of nodes that are not fields: a band for each pattern or named neuron, and one for the output."""

import numpy as np
from numpy.typing import NDArray

from apstudio.runtime.engine import Engine
from apstudio.simulation.live.snapshot import Band, Raster, RasterRequest

_NO_NEURONS = np.empty(0, np.int32)


def component_raster(engine: Engine, request: RasterRequest, first: int, last: int) -> Raster:
    behaviour = engine.components.behaviours[request.node]
    states = engine.states_between(request.node, first, last)
    distinct = {id(state): state for state in states}
    place = {identity: number for number, identity in enumerate(distinct)}
    shown = np.array([place[id(state)] for state in states])
    port = behaviour.node.kind.outputs[0].name
    outputs = np.array([behaviour.output(state, port) for state in distinct.values()])
    firing = (outputs > 0)[shown].T
    bands = []
    if request.by_assembly:
        if names := list(behaviour.neuron_names()):
            levels = outputs
        else:
            overlaps = [behaviour.overlaps(state) for state in distinct.values()]
            names = list(overlaps[-1])
            levels = np.array([[each.get(name, 0) for name in names] for each in overlaps])
        for index in _leading(names, levels, request):
            level = levels[shown, index].astype(np.float32)
            neuron = np.array([index], np.int32) if levels is outputs else _NO_NEURONS
            bands.append(Band(names[index], (level != 0)[None], level, neuron))
    size = len(firing)
    rows = min(size, max(request.rows, 1))
    spikes = np.logical_or.reduceat(firing, -(np.arange(rows) * -size // rows)) if size else firing
    share = (firing.sum(axis=0) / max(size, 1)).astype(np.float32)
    bands.append(Band(None, spikes, share, np.arange(size, dtype=np.int32)))
    return Raster(request.node, tuple(bands), firing.sum(axis=0, dtype=np.int32))


def _leading(names: list[str], levels: NDArray[np.float64], request: RasterRequest) -> list[int]:
    pinned = [names.index(name) for name in request.pinned if name in names]
    ranked = [
        index
        for index in np.argsort(-np.abs(levels).max(axis=0), kind="stable").tolist()
        if index not in pinned
    ]
    return [*pinned, *sorted(ranked[: max(request.most_bands - len(pinned), 0)])]
