"""Groups a field's neurons into the bands of its raster, one for each assembly."""

from heapq import nlargest
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from apstudio.model.actions import Neurons
from apstudio.runtime.fields.arrays import Fields
from apstudio.runtime.fields.patterns import Patterns
from apstudio.runtime.kernels.rasters import draw_bands
from apstudio.runtime.raster import Band, RasterRequest

_WORTH_A_BAND = 0.12
# Names that all won at some time count as equal, and then the more recent lead.
_AS_GOOD_AS_WHOLE = 0.9


class BandLayout(NamedTuple):
    """How a field's neurons are shared out among the rows of its raster."""

    names: list[str]
    members: list[Neurons]
    """Of each name, and last of none."""
    joined: Patterns
    tops: NDArray[np.int64]

    @classmethod
    def chosen_for(cls, fields: Fields, request: RasterRequest, outputs: Patterns) -> "BandLayout":
        names = _band_names(fields, request, outputs) if request.by_assembly else []
        members = [fields.assembly(request.node, name) for name in names]
        unnamed = np.ones(fields.project.neurons, np.bool_)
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


def _band_names(fields: Fields, request: RasterRequest, outputs: Patterns) -> list[str]:
    """The pinned names, then the leading ones in the order that the run met them, so bands do not swap."""
    peaks = fields.peaks(request.node, outputs, _WORTH_A_BAND, _AS_GOOD_AS_WHOLE)
    for name in request.pinned:
        peaks.pop(name, None)
    leading = set(nlargest(request.most_bands - len(request.pinned), peaks, key=peaks.__getitem__))
    return [*request.pinned, *filter(leading.__contains__, peaks)]
