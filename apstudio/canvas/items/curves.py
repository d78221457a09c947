"""The curves of links: straight lines, arcs, self-loops and splines between the outlines of nodes."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from apstudio.canvas.items.shapes import PORT_RADIUS, NodeShape, edge_point
from apstudio.canvas.style import Points, is_exporting

# A shorter link has no room for its arrowhead and a gate, so it is drawn as an arc.
MIN_LENGTH = 46.0
# The tab that shows a node's activation hangs this far below the node.
TAB_DEPTH = 13.0

_TAB_HALF_WIDTH = 22.0
_LANE = 30.0
# Labels are wider than they are high, so vertical links need wider spacing.
_UPRIGHT_LANE = 62.0
# More parallel links than this, as between collapsed groups, are squeezed into the same width.
_MAX_LANES = 8
# Downward bends are tried first, because self-links are drawn above their nodes.
_BENDS = tuple(side * bend for bend in (25, 50, 80, 115, 155, 210, 280) for side in (1, -1))
_PORT_LEAD = 24.0


class LinkEnd(NamedTuple):
    centre: complex
    form: NodeShape
    port: complex | None = None
    """The offset of the port to connect to, or None to meet the outline wherever the link arrives."""
    has_tab: bool = False
    """Whether the node's activation is written below it, where an arrowhead must not go."""

    @property
    def approach(self) -> complex:
        """The point that a link heads for: the node's centre, or a point just in front of the port."""
        if self.port is None:
            return self.centre
        return self.centre + self.port + (_PORT_LEAD if self.port.real > 0 else -_PORT_LEAD)


Bundle = Sequence[tuple[LinkEnd, LinkEnd]]
"""The source and the target of each link between one pair of nodes, in either direction."""


class Curve:
    """A link's path, as a polyline that is fine enough to look smooth."""

    def __init__(self, points: list[complex]) -> None:
        self.points = points
        self.start, self.end = points[0], points[-1]
        self.straight = len(points) == 2

    @cached_property
    def array(self) -> Points:
        return np.array(self.points, complex)

    @cached_property
    def _distances(self) -> NDArray[np.float64]:
        return np.concatenate([[0], abs(np.diff(self.array)).cumsum()])

    @property
    def length(self) -> float:
        return abs(self.end - self.start) if self.straight else float(self._distances[-1])

    def at(self, share: Any) -> Any:
        """Return the point at this fraction of the curve's length, or the points for several fractions."""
        if self.straight:
            return self.start + share * (self.end - self.start)
        return np.interp(share * self.length, self._distances, self.array)

    def heading(self, share: float) -> complex:
        return unit_vector(self.at(share + 0.001) - self.at(share - 0.001))

    def samples(self, spacing: float) -> Points:
        """Return evenly spaced points along the curve. A very long curve has them further apart."""
        points: Points = self.at(np.linspace(0, 1, min(2 + int(self.length / spacing), 600)))
        return points


def unit_vector(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def is_loop(bundle: Bundle) -> bool:
    source, target = bundle[0]
    return source.centre == target.centre and not _has_ports(bundle)


def direct_curves(bundle: Bundle) -> list[Curve]:
    """Return the simplest visible curve for each link between two nodes, ignoring all other nodes."""
    return next(simple_curves(bundle), None) or _parallel_curves(bundle, 0)


def simple_curves(bundle: Bundle) -> Iterator[list[Curve]]:
    """Yield ways to draw the links between two nodes as lines, arcs or loops, the simplest first."""
    source, target = bundle[0]
    if is_loop(bundle):
        for size in (1, 0.6, 0.35):
            for side in (-1j, 1j, -1, 1):
                yield [_loop(source, lane, side, size) for lane in range(len(bundle))]
        return
    has_ports, span = _has_ports(bundle), abs(target.centre - source.centre)
    for bend in (0, *_BENDS):
        if abs(bend) > max(115, span / 3) and not has_ports:
            return
        curves = _parallel_curves(bundle, bend)
        if span < 400 and not all(_is_visible(curve, source, target) for curve in curves):
            continue
        if not (has_ports and any(_crosses_own_node(curve, source, target) for curve in curves)):
            yield curves


def spline(source: LinkEnd, target: LinkEnd, waypoints: Sequence[complex], roundness: float) -> Curve:
    """Return a smooth curve through the waypoints. With a `roundness` of 0 it is a polyline."""
    inner = [*([] if source.port is None else [source.approach]), *waypoints]
    inner += [] if target.port is None else [target.approach]
    start = _attachment_point(source, 0, (inner[0] if inner else target.centre) - source.centre)
    end = _attachment_point(target, 0, (inner[-1] if inner else source.centre) - target.centre)
    knots = [start, *inner, end]
    if not (roundness and inner):
        return Curve(knots)
    headings = [unit_vector(after - before) for before, after in pairwise(knots)]
    tangents = [unit_vector(before + after) for before, after in pairwise(headings)]
    # At a free end the tangent mirrors the next one, which makes that piece an even arc.
    first = headings[0] if source.port is not None else headings[0] ** 2 / tangents[0]
    last = headings[-1] if target.port is not None else headings[-1] ** 2 / tangents[-1]
    tangents = [unit_vector(first + headings[0]), *tangents, unit_vector(last + headings[-1])]
    points = [start]
    for (a, b), (leaving, arriving) in zip(pairwise(knots), pairwise(tangents), strict=True):
        reach = roundness * abs(b - a) / 3
        pieces = min(16, 4 + int(abs(b - a) / 30))
        points += _bezier(a, a + reach * leaving, b - reach * arriving, b, pieces)[1:]
    return Curve(points)


def _has_ports(bundle: Bundle) -> bool:
    return any(end.port is not None for link in bundle for end in link)


def _is_inside(points: Any, node: LinkEnd, margin: float) -> Any:
    gaps, form = points - node.centre, node.form
    return (abs(gaps.real) < form.half_width + margin) & (abs(gaps.imag) < form.half_height + margin)


def _is_visible(curve: Curve, *ends: LinkEnd) -> bool:
    """Return whether the curve is long enough to see, and has its midpoint outside the nodes at its ends."""
    return curve.length >= MIN_LENGTH and not any(_is_inside(curve.at(0.5), end, 0) for end in ends)


def _crosses_own_node(curve: Curve, *ends: LinkEnd) -> bool:
    points = curve.samples(8)
    points = points[np.minimum(abs(points - curve.start), abs(points - curve.end)) > 32]
    return any(_is_inside(points, end, 8).any() for end in ends)


@cache
def _bernstein(pieces: int) -> NDArray[np.float64]:
    t = np.linspace(0, 1, pieces + 1)
    return np.stack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3], axis=1)


def _bezier(start: complex, leaving: complex, arriving: complex, end: complex, pieces: int) -> list[complex]:
    points: list[complex] = (_bernstein(pieces) @ np.array([start, leaving, arriving, end])).tolist()
    return points


def _parallel_curves(bundle: Bundle, bend: float) -> list[Curve]:
    source, target = bundle[0]
    side = 1j * unit_vector(target.centre - source.centre)
    if side.imag < 0:
        bend = -bend
    if len(bundle) == 1:
        return [_arc(source, target, 0, bend * side)]
    upright = abs(side.real)
    spacing = _LANE + (_UPRIGHT_LANE - _LANE) * upright**2
    spacing *= min(1.0, _MAX_LANES / len(bundle))
    widest = spacing * (len(bundle) - 1) / 2
    # Parallel links that do not fit across the node converge at its edge and bow apart in the middle.
    room = min(abs(edge_point(end.form, 0, side)) for end in (source, target))
    squeeze = min(1.0, 0.72 * room / widest)
    curves = []
    for lane, (source, target) in enumerate(bundle):
        offset = lane * spacing - widest
        inset = 0 if source.port is not None and target.port is not None else offset * squeeze
        curves.append(_arc(source, target, inset * side, (bend + offset - inset) * side))
    return curves


def _arc(source: LinkEnd, target: LinkEnd, inset: complex, bow: complex) -> Curve:
    """Return a straight or arched curve between two nodes.

    The vector `inset` shifts the whole curve sideways, and the vector `bow` bends its middle.
    """
    span = target.centre - source.centre
    start = _attachment_point(source, inset, span / 2 + 1.2 * bow)
    end = _attachment_point(target, inset, -span / 2 + 1.2 * bow)
    if source.port is None and target.port is None and not bow:
        return Curve([start, end])
    # The ends have already moved in the direction of the bend, so the control points add only the remainder.
    bow *= 1.15 if abs(span) > 4 * source.form.half_width else 0.7
    third, reach = (end - start) / 3, 40 + abs(bow)
    leaving = start + bow + (third if source.port is None else reach)
    arriving = end + bow - (third if target.port is None else reach)
    return Curve(_bezier(start, leaving, arriving, end, 24))


def _attachment_point(end: LinkEnd, inset: complex, direction: complex) -> complex:
    if end.port is not None:
        return end.centre + end.port + (PORT_RADIUS if end.port.real > 0 else -PORT_RADIUS)
    direction = unit_vector(direction)
    point = edge_point(end.form, inset, direction)
    # A narrow node, such as a formal neuron, has a short value and so a narrow tab.
    is_at_tab = point.imag > 0 and abs(point.real) < min(_TAB_HALF_WIDTH, end.form.half_width / 2)
    if abs(point - end.form.half_width) < 1.5 * PORT_RADIUS and not is_exporting():
        point += PORT_RADIUS * direction
    elif end.has_tab and is_at_tab and direction.imag > 0.5:
        point += TAB_DEPTH * direction / direction.imag
    return end.centre + point


def _loop(node: LinkEnd, lane: int, side: complex, size: float) -> Curve:
    """Return the curve of a link from a node to itself, on the side that the unit vector `side` points to.

    A higher `lane` gives a larger loop round the lower ones, and `size` scales the loop.
    """
    along = side * 1j
    half_side = node.form.half_width if along.real else node.form.half_height
    half_span = half_side * (0.72 - 0.465 / (1 + 0.5 * lane))
    start, end = (node.centre + edge_point(node.form, x * along, side) for x in (half_span, -half_span))
    lift, spread = size * (72 + 40 * lane) * side, size * (26 + 22 * lane) * along
    return Curve(_bezier(start, start + lift + spread, end + lift - spread, end, 24))
