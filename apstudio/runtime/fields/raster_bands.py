"""Groups a field's neurons into bands: the horizontal strips of its raster, one for each assembly."""

from heapq import nlargest
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError
from apstudio.model.actions import NO_NEURONS, Neurons
from apstudio.runtime.fields.arrays import Fields
from apstudio.runtime.fields.batches import PatternBatch
from apstudio.runtime.kernels.rasters import draw_bands
from apstudio.runtime.raster import Band, RasterRequest

_MIN_OVERLAP = 0.12
# Overlaps above this count as equal, and the names that peaked most recently get the bands.
_FULL_OVERLAP = 0.9


class BandLayout(NamedTuple):
    """The division of a field's neurons among the bands and the rows of its raster."""

    names: list[str]
    members: list[Neurons]
    """The neurons of each band: an array for each of `names`, then one for all the other neurons."""
    joined: PatternBatch
    tops: NDArray[np.int64]

    @classmethod
    def choose(cls, fields: Fields, request: RasterRequest, outputs: PatternBatch) -> "BandLayout":
        names = _band_names(fields, request, outputs) if request.by_assembly else []
        members = [_band_neurons(fields, request.node, name) for name in names]
        unnamed = np.ones(fields.project.neurons, np.bool_)
        if members:
            unnamed[np.concatenate(members)] = False
        members.append(np.flatnonzero(unnamed).astype(np.int32))
        sizes = list(map(len, members))
        tops = np.cumsum([0, *(max(min(size, request.rows), 1) for size in sizes)])
        return cls(names, members, PatternBatch.from_sizes(np.concatenate(members), sizes), tops)

    def draw(self, outputs: PatternBatch, shown: NDArray[np.int64], neurons: int) -> tuple[Band, ...]:
        spikes = np.zeros((self.tops[-1], len(outputs.starts) - 1), np.bool_)
        overlaps = np.empty((len(self.members), spikes.shape[1]))
        draw_bands(*self.joined, self.tops, np.full(neurons, -1, np.int32), *outputs, spikes, overlaps)
        spikes, shares = spikes.take(shown, axis=1), overlaps.take(shown, axis=1).astype(np.float32)
        pictures = (spikes[top:stop] for top, stop in pairwise(self.tops.tolist()))
        return tuple(map(Band, (*self.names, None), pictures, shares, self.members))


def _band_names(fields: Fields, request: RasterRequest, outputs: PatternBatch) -> list[str]:
    """Return the names of a raster's assemblies: those the user chose to keep, then the best matches.

    Of the matches, learned assemblies are chosen and listed before the others. Each group is listed in order
    of first appearance, not of overlap, so that the bands do not swap places.
    """
    peaks = fields.peaks(request.node, outputs, _MIN_OVERLAP, _FULL_OVERLAP)
    for name in request.pinned:
        peaks.pop(name, None)
    learned = {name for name in peaks if _is_learned(fields, request.node, name)}
    vacancies = request.max_bands - len(request.pinned)
    leading = set(nlargest(vacancies, peaks, key=lambda name: (name in learned, peaks[name])))
    chosen = [name for name in peaks if name in leading]
    return [*request.pinned, *sorted(chosen, key=lambda name: name not in learned)]


def _band_neurons(fields: Fields, node: str, name: str) -> Neurons:
    try:
        return fields.assembly(node, name)
    except ActionError:  # A pinned number, such as "Heat=99", may be outside its coder's range.
        return NO_NEURONS


def _is_learned(fields: Fields, node: str, name: str) -> bool:
    if (memory := fields.memories.get(node)) is None:
        return False
    return name in memory.labels.assemblies or fields.assembly(node, name).tobytes() in memory.taught
