"""Choosing for each link a curve that avoids the nodes and keeps off the other links."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from apstudio.canvas.idle_task import Steps
from apstudio.canvas.items.base import BoxItem
from apstudio.canvas.items.curves import Bundle, Curve, LinkEnd, direct_curves, is_loop, simple_curves, spline
from apstudio.canvas.items.link import LinkItem
from apstudio.canvas.routing.boxes import Boxes
from apstudio.canvas.style import Points

_DIAGONALS = np.array([1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j])
# These are added to a path's length, to favour few turns and corners that few other paths have taken.
_TURN_COST = 25.0
_REUSE_COST = 20.0
_CLEARANCE = 7.0
_CORNER_MARGIN = 11.0
# Links that turn round the same corner of a node are spread out at these distances from it.
_LANES = (0, 9, 18, 27)
_ROUNDNESS = (1, 0.55, 0.2, 0)
# Drawn links mark a grid of cells. Each marked cell on a new curve costs as much as this extra length.
_CELL = 7.0
_SHARED_CELL_COST = 12.0
_MAX_ARCS = 4


class BundleRoute(NamedTuple):
    """The links between one pair of nodes, which are routed together."""

    items: Sequence[LinkItem]
    ends: Bundle
    reusable: bool
    """Whether the links may keep their current curves, provided that these cross no node.

    It is true if the diagram has many linked pairs, and these links are unchanged since they were last
    routed.
    """


def route_bundles(bundles: Sequence[BundleRoute], items: Sequence[BoxItem]) -> Steps[None]:
    """Route each node pair's links round `items`. Of an expanded group, only the title is avoided."""
    solid = [item for item in items if item.blocks_links]
    titles = [item.text_area() for item in items if not item.blocks_links]
    router = Router(
        Boxes.from_rects([*(item.box() for item in solid), *titles]),
        Boxes.from_rects([*(item.footprint() for item in solid), *titles]),
    )
    routes, blocked = [], []
    for bundle in bundles:
        if router.keep(bundle.ends, curves := direct_curves(bundle.ends)):
            routes.append((bundle, curves))
        elif not (bundle.reusable and router.keep(bundle.ends, [item.curve for item in bundle.items])):
            blocked.append(bundle)
        yield
    for bundle in sorted(blocked, key=lambda each: abs(each.ends[0][0].centre - each.ends[0][1].centre)):
        routes.append((bundle, (yield from router.route(bundle.ends))))
    for bundle, curves in routes:
        for item, curve in zip(bundle.items, curves, strict=True):
            if curve.points != item.curve.points:
                item.set_curve(curve)
        yield


class Router:
    """Finds curves for links that go round the nodes and keep away from the links routed earlier."""

    def __init__(self, bodies: Boxes, with_tabs: Boxes) -> None:
        """Take the nodes' rectangles without (`bodies`) and with (`with_tabs`) the labels below them.

        Links keep a margin from `with_tabs` if they can, and otherwise pass close by `bodies`.
        """
        self._roomy, self._tight = with_tabs.grown(_CLEARANCE), bodies.grown(1)
        self._taken: set[complex] = set()

    @cached_property
    def _roomy_graph(self) -> "VisibilityGraph":
        return VisibilityGraph(self._roomy, _CORNER_MARGIN)

    @cached_property
    def _tight_graph(self) -> "VisibilityGraph":
        return VisibilityGraph(self._tight, 3)

    def keep(self, bundle: Bundle, curves: Sequence[Curve]) -> bool:
        """Return whether the curves miss all nodes but their ends. If so, later links avoid the curves."""
        clear = _is_clear(curves, _other_boxes(self._roomy, bundle[0]))
        if clear:
            self._mark(curves)
        return clear

    def route(self, bundle: Bundle) -> Steps[list[Curve]]:
        """Return curves for the links between two nodes that avoid all other nodes, if that is possible."""
        for tight in (False, True):
            others = _other_boxes(self._tight if tight else self._roomy, bundle[0])
            arcs = (curves for curves in simple_curves(bundle) if _is_clear(curves, others))
            choices = list(islice(arcs, 1 if is_loop(bundle) else _MAX_ARCS))
            yield
            if not is_loop(bundle) and (not choices or (len(bundle) == 1 and not _are_close(*bundle[0]))):
                graph = self._tight_graph if tight else self._roomy_graph
                if detours := (yield from self._detours(bundle, graph, others)):
                    choices.append(detours)
            if choices:
                curves = min(choices, key=lambda curves: sum(map(self._cost, curves)))
                self._mark(curves)
                return curves
        return direct_curves(bundle)

    def _detours(self, bundle: Bundle, graph: "VisibilityGraph", others: Boxes) -> Steps[list[Curve] | None]:
        curves: list[Curve] = []
        for source, target in bundle:
            if (path := (yield from graph.shortest_path(source.approach, target.approach))) is None:
                return None
            corners, outward = path
            choices = []
            for lane in _LANES:
                waypoints = (corners + lane * outward).tolist()
                splines = (spline(source, target, waypoints, roundness) for roundness in _ROUNDNESS)
                if curve := next((each for each in splines if _is_clear([each], others)), None):
                    choices.append(curve)
            if not choices:
                return None
            curves.append(min(choices, key=self._cost))
            if len(bundle) > 1:
                self._mark(curves[-1:])
            yield
        return curves

    def _cost(self, curve: Curve) -> float:
        return curve.length + _SHARED_CELL_COST * len(self._taken.intersection(_cells(curve).tolist()))

    def _mark(self, curves: Sequence[Curve]) -> None:
        for curve in curves:
            self._taken.update((_cells(curve)[:, None] + np.array([0, 1, -1, 1j, -1j])).ravel().tolist())


def _cells(curve: Curve) -> Points:
    return np.round(curve.samples(_CELL) / _CELL)


def _are_close(source: LinkEnd, target: LinkEnd) -> bool:
    """Return whether two nodes are so close that a link routed between them could be too short to see."""
    return abs(source.centre - target.centre) < source.form.half_width + target.form.half_width + 60


def _other_boxes(boxes: Boxes, ends: tuple[LinkEnd, LinkEnd]) -> Boxes:
    at_source, at_target = boxes.overlap(np.array([end.centre for end in ends]))
    return boxes.subset(~(at_source | at_target))


def _is_clear(curves: Sequence[Curve], boxes: Boxes) -> bool:
    return not any(boxes.crossed(curve.array[:-1], curve.array[1:]).any() for curve in curves)


class VisibilityGraph:
    """Finds shortest paths round rectangles, by A* search of the graph of corners that see each other."""

    def __init__(self, boxes: Boxes, margin: float) -> None:
        """Build the graph for paths that turn `margin` outside the corners of these boxes."""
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
        """Return the box corners at which the shortest path turns, and each corner's outward direction.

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
        """Return the distance from a point to each corner, or infinity if the line is blocked or useless.

        A line is useless if no shortest path can contain it. If the point is itself a corner, `outward` is
        its direction away from its box, and otherwise it is 0.
        """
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
