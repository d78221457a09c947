"""The shape of a Venn diagram of up to four sets. Regions are outlines, since Qt's SVG has no clipping."""

from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Points: TypeAlias = NDArray[np.complex128]
"""Each is x + iy."""

WIDTH, HEIGHT = 400, 290
MAX_SETS = 4
_SAMPLES = 720
_KEPT_EVERY = 6


class Curve(NamedTuple):
    centre: complex
    radii: tuple[float, float]
    degrees: float
    name_at: complex

    def points(self) -> Points:
        angles = np.linspace(0, 2 * np.pi, _SAMPLES, endpoint=False)
        upright = self.radii[0] * np.cos(angles) + 1j * self.radii[1] * np.sin(angles)
        return np.asarray(self.centre + upright * np.exp(1j * np.radians(self.degrees)))

    def holds(self, points: Points) -> NDArray[np.bool_]:
        upright = (points - self.centre) * np.exp(-1j * np.radians(self.degrees))
        return np.asarray(np.hypot(upright.real / self.radii[0], upright.imag / self.radii[1]) < 1)


class Region(NamedTuple):
    outline: Points
    """Empty for the region outside all curves."""
    middle: complex
    room: float
    """The distance from the middle to the nearest curve."""


CURVES: tuple[tuple[Curve, ...], ...] = (
    (),
    (Curve(200 + 150j, (100, 100), 0, 200 + 32j),),
    (Curve(148 + 150j, (100, 100), 0, 110 + 36j), Curve(252 + 150j, (100, 100), 0, 290 + 36j)),
    (
        Curve(153 + 104j, (88, 88), 0, 45 + 40j),
        Curve(247 + 104j, (88, 88), 0, 355 + 40j),
        Curve(200 + 186j, (88, 88), 0, 315 + 252j),
    ),
    (
        Curve(144 + 170j, (136, 81), 38, 36 + 56j),
        Curve(182 + 133j, (136, 81), 38, 108 + 16j),
        Curve(218 + 133j, (136, 81), -38, 292 + 16j),
        Curve(256 + 170j, (136, 81), -38, 364 + 56j),
    ),
)
"""By the number of sets."""


@cache
def regions(sets: int) -> list[Region]:
    """One for each word, in binary order with the first set highest."""
    curves = CURVES[sets]
    found = [Region(np.empty(0, complex), 34 + 262j if curves else complex(WIDTH / 2, HEIGHT / 2), 30)]
    grid = (np.arange(0, WIDTH, 2) + 1j * np.arange(0, HEIGHT, 2)[:, None]).ravel()
    words = _words_at(curves, grid)
    for word in range(1, 2**sets):
        outline, inside = _joined(_arcs(curves, word)), grid[words == word]
        room = np.abs(inside[:, None] - outline).min(axis=1)
        found.append(Region(outline, complex(inside[room.argmax()]), float(room.max())))
    return found


def _words_at(curves: tuple[Curve, ...], points: Points) -> NDArray[np.int64]:
    words = np.zeros(len(points), np.int64)
    for curve in curves:
        words = 2 * words + curve.holds(points)
    return words


def _arcs(curves: tuple[Curve, ...], word: int) -> list[Points]:
    """The stretches of the curves that border on a word's region."""
    arcs = []
    for place, curve in enumerate(reversed(curves)):
        points, own = curve.points(), 1 << place
        borders = (_words_at(curves, points) | own) == (word | own)
        # Begin outside a stretch, so that none is cut in two.
        order = np.roll(np.arange(_SAMPLES), -int(borders.argmin()))
        for run in np.split(order, np.flatnonzero(np.diff(borders[order])) + 1):
            if borders[run[0]]:
                arcs.append(points[[*run[:-1:_KEPT_EVERY], run[-1]]])
    return arcs


def _joined(arcs: list[Points]) -> Points:
    chain = [arcs.pop()]
    while arcs:
        ends = np.array([(arc[0], arc[-1]) for arc in arcs])
        nearest, backwards = divmod(int(np.abs(ends - chain[-1][-1]).argmin()), 2)
        chain.append(arcs.pop(nearest)[:: -1 if backwards else 1])
    return np.concatenate(chain)
