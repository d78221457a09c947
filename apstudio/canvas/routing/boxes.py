"""Sets of rectangles, with vectorized tests against points, segments and other rectangles."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF

from apstudio.canvas.style import Points

Mask = NDArray[np.bool_]


class Boxes(NamedTuple):
    """Axis-aligned rectangles. `overlap` and `crossed` return a row per shape given and a column per box."""

    centres: Points
    halves: Points
    """Half the width and half the height of each box, as the real and the imaginary part."""

    @classmethod
    def from_rects(cls, rects: Iterable[QRectF]) -> Self:
        corners, sizes = np.array([rect.getRect() for rect in rects], float).reshape(-1, 4).view(complex).T
        return cls(corners + sizes / 2, sizes / 2)

    def subset(self, chosen: Mask) -> "Boxes":
        return Boxes(self.centres[chosen], self.halves[chosen])

    def grown(self, margin: float) -> "Boxes":
        return Boxes(self.centres, self.halves + complex(margin, margin))

    def near(self, points: Points, margin: float = 0) -> "Boxes":
        """Return the boxes within `margin` of the bounding rectangle of the points."""
        low = complex(points.real.min(), points.imag.min())
        high = complex(points.real.max(), points.imag.max())
        half = (high - low) / 2 + complex(margin, margin)
        return self.subset(self.overlap(np.array([(low + high) / 2]), half)[0])

    def overlap(self, centres: Points, half: complex = 0) -> Mask:
        """Return a mask of which boxes (columns) overlap the rectangle at each of `centres` (rows).

        `half` is half the rectangles' size. By default they are points.
        """
        gaps, reach = centres[:, None] - self.centres, self.halves + half
        inside: Mask = (abs(gaps.real) < reach.real) & (abs(gaps.imag) < reach.imag)
        return inside

    def crossed(self, starts: Points, ends: Points) -> Mask:
        """Return whether each line segment crosses each box, by the separating axis test."""
        half = ((ends - starts) / 2)[:, None]
        gaps = starts[:, None] + half - self.centres
        across, down, width, height = abs(half.real), abs(half.imag), self.halves.real, self.halves.imag
        crossing: Mask = (
            (abs(gaps.real) < width + across)
            & (abs(gaps.imag) < height + down)
            & (abs(gaps.real * half.imag - gaps.imag * half.real) <= width * down + height * across)
        )
        return crossing
