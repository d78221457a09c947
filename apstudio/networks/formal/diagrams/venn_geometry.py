"""The geometry of Venn diagrams of up to four sets: their ellipses and the regions between them."""

from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Points: TypeAlias = NDArray[np.complex128]
"""Points in the plane, each stored as x + iy."""

VENN_WIDTH, VENN_HEIGHT = 400, 290
_SAMPLES = 720
_OUTLINE_STRIDE = 6


class VennEllipse(NamedTuple):
    centre: complex
    radii: tuple[float, float]
    degrees: float
    label_position: complex

    def points(self) -> Points:
        angles = np.linspace(0, 2 * np.pi, _SAMPLES, endpoint=False)
        upright = self.radii[0] * np.cos(angles) + 1j * self.radii[1] * np.sin(angles)
        return np.asarray(self.centre + upright * np.exp(1j * np.radians(self.degrees)))

    def contains(self, points: Points) -> NDArray[np.bool_]:
        upright = (points - self.centre) * np.exp(-1j * np.radians(self.degrees))
        return np.asarray(np.hypot(upright.real / self.radii[0], upright.imag / self.radii[1]) < 1)


class VennRegion(NamedTuple):
    """One region of a Venn diagram. It is stored as a polygon, because Qt's SVG renderer cannot clip."""

    outline: Points
    """The region's boundary, which is empty for the region outside all ellipses."""
    middle: complex
    clearance: float
    """The distance from the region's label point to its boundary, which limits the size of the label."""


ELLIPSES: tuple[tuple[VennEllipse, ...], ...] = (
    (),
    (VennEllipse(200 + 150j, (100, 100), 0, 200 + 32j),),
    (VennEllipse(148 + 150j, (100, 100), 0, 110 + 36j), VennEllipse(252 + 150j, (100, 100), 0, 290 + 36j)),
    (
        VennEllipse(153 + 104j, (88, 88), 0, 45 + 40j),
        VennEllipse(247 + 104j, (88, 88), 0, 355 + 40j),
        VennEllipse(200 + 186j, (88, 88), 0, 315 + 252j),
    ),
    (
        VennEllipse(144 + 170j, (136, 81), 38, 36 + 56j),
        VennEllipse(182 + 133j, (136, 81), 38, 108 + 16j),
        VennEllipse(218 + 133j, (136, 81), -38, 292 + 16j),
        VennEllipse(256 + 170j, (136, 81), -38, 364 + 56j),
    ),
)
"""The ellipses of each diagram, indexed by its number of sets."""


@cache
def venn_regions(sets: int) -> list[VennRegion]:
    """Return the regions of a Venn diagram. The bits of a region's index say which sets it lies in."""
    curves = ELLIPSES[sets]
    outside = 34 + 262j if curves else complex(VENN_WIDTH / 2, VENN_HEIGHT / 2)
    found = [VennRegion(np.empty(0, complex), outside, 30)]
    grid = (np.arange(0, VENN_WIDTH, 2) + 1j * np.arange(0, VENN_HEIGHT, 2)[:, None]).ravel()
    words = _words_at(curves, grid)
    for word in range(1, 2**sets):
        outline, inside = _join_arcs(_arcs(curves, word)), grid[words == word]
        clearance = np.abs(inside[:, None] - outline).min(axis=1)
        found.append(VennRegion(outline, complex(inside[clearance.argmax()]), float(clearance.max())))
    return found


def _words_at(curves: tuple[VennEllipse, ...], points: Points) -> NDArray[np.int64]:
    words = np.zeros(len(points), np.int64)
    for curve in curves:
        words = 2 * words + curve.contains(points)
    return words


def _arcs(curves: tuple[VennEllipse, ...], word: int) -> list[Points]:
    """Return the arcs of the ellipses that bound the Venn region of one combination of inputs."""
    arcs = []
    for place, curve in enumerate(reversed(curves)):
        points, own = curve.points(), 1 << place
        borders = (_words_at(curves, points) | own) == (word | own)
        # Start outside any arc, so that none is cut in two.
        order = np.roll(np.arange(_SAMPLES), -int(borders.argmin()))
        for run in np.split(order, np.flatnonzero(np.diff(borders[order])) + 1):
            if borders[run[0]]:
                arcs.append(points[[*run[:-1:_OUTLINE_STRIDE], run[-1]]])
    return arcs


def _join_arcs(arcs: list[Points]) -> Points:
    chain = [arcs.pop()]
    while arcs:
        ends = np.array([(arc[0], arc[-1]) for arc in arcs])
        nearest, backwards = divmod(int(np.abs(ends - chain[-1][-1]).argmin()), 2)
        chain.append(arcs.pop(nearest)[:: -1 if backwards else 1])
    return np.concatenate(chain)
