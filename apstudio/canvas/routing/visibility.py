"""Shortest paths round rectangles, by A* search of the visibility graph of their corners."""

import numpy as np
from numpy.typing import NDArray

from apstudio.canvas.routing.boxes import Boxes
from apstudio.canvas.steps import Steps
from apstudio.canvas.style import Points

_DIAGONALS = np.array([1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j])
# These penalties are added to a path's length. They favour few turns, and corners that few other paths have
# taken.
_TURN_COST = 25.0
_REUSE_COST = 20.0


class VisibilityGraph:
    def __init__(self, boxes: Boxes, margin: float) -> None:
        """Prepare for paths that turn at `margin` from the corners of the boxes."""
        self.boxes = boxes
        halves = boxes.grown(margin).halves[:, None]
        offsets = halves.real * _DIAGONALS.real + 1j * halves.imag * _DIAGONALS.imag
        corners = (boxes.centres[:, None] + offsets).ravel()
        free = ~boxes.overlap(corners).any(axis=1)
        self._corners: Points = corners[free]
        self._outward: Points = np.tile(_DIAGONALS, len(boxes.centres))[free]
        self._tolls = np.full(len(self._corners), _TURN_COST)
        self._from_corner: dict[int, NDArray[np.float64]] = {}
        self._from_point: dict[complex, NDArray[np.float64]] = {}

    def shortest_path(self, start: complex, end: complex) -> Steps[tuple[Points, Points] | None]:
        """Return the corners at which the shortest path turns, and the direction away from the box at each.

        Return None if there is no path. The path may leave or enter a box that holds one of its ends.
        """
        if not len(self._corners):
            return None
        costs, to_end = self._distances_from(start) + self._tolls, self._distances_from(end)
        estimates = abs(self._corners - end)
        previous = np.full(len(costs), -1)
        best, last = np.inf, -1
        while (costs + estimates)[corner := int((costs + estimates).argmin())] < best:
            estimates[corner] = np.inf
            if costs[corner] + to_end[corner] < best:
                best, last = costs[corner] + to_end[corner], corner
            if corner not in self._from_corner:
                self._from_corner[corner] = self._distances(self._corners[corner], self._outward[corner])
                yield
            onward = costs[corner] + self._from_corner[corner] + self._tolls
            previous[onward < costs] = corner
            costs = np.minimum(costs, onward)
        path: list[int] = []
        while last >= 0:
            path.insert(0, last)
            last = previous[last]
        self._tolls[path] += _REUSE_COST
        return (self._corners[path], self._outward[path]) if path else None

    def _distances_from(self, point: complex) -> NDArray[np.float64]:
        if point not in self._from_point:
            self._from_point[point] = self._distances(point, 0)
        return self._from_point[point]

    def _distances(self, point: complex, outward: complex) -> NDArray[np.float64]:
        """Return the distance from a point to each corner, or infinity if no shortest path joins the two."""
        spans = self._corners - point
        # A shortest path only grazes a corner. It never heads into the corner's box or straight out of it.
        slopes = spans.real * spans.imag
        useful = np.flatnonzero(
            (slopes * self._outward.real * self._outward.imag <= 0)
            & (slopes * outward.real * outward.imag <= 0)
        )
        others = self.boxes.subset(~self.boxes.overlap(np.array([point]))[0])
        seen = useful[~others.crossed(np.full(len(useful), point), self._corners[useful]).any(axis=1)]
        distances = np.full(len(spans), np.inf)
        distances[seen] = abs(spans[seen])
        return distances
