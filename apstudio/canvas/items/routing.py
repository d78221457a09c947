"""Routing of links: curves between node outlines that run side by side and avoid other nodes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from apstudio.canvas.items.shapes import PORT_RADIUS, NodeShape, edge_point
from apstudio.canvas.style import Points, is_exporting

_LANE = 30.0
# Labels are wider than they are high, so vertical links need wider spacing.
_UPRIGHT_LANE = 62.0
# More parallel links than this, as between collapsed groups, are squeezed into the same width.
_MAX_LANES = 8
# Downward bends are tried first, because self-links are drawn above their nodes.
_BENDS = (0, *(side * bend for bend in (25, 50, 80, 115, 155, 210, 280) for side in (1, -1)))
_CLEARANCE = 16.0
_SAMPLES = np.linspace(0, 1, 41)


class LinkEnd(NamedTuple):
    centre: complex
    form: NodeShape
    port: complex | None = None
    """The offset of the port to connect to, or None to meet the outline wherever the link arrives."""


class Bezier(NamedTuple):
    """A cubic Bézier curve."""

    start: complex
    leaving: complex
    arriving: complex
    end: complex
    straight: bool = False

    def at(self, t: Any) -> Any:
        """Return the point at parameter `t` from 0 to 1, or the points for an array of parameters."""
        s = 1 - t
        return s * s * (s * self.start + 3 * t * self.leaving) + t * t * (
            3 * s * self.arriving + t * self.end
        )

    def heading(self, t: float) -> complex:
        return unit_vector(self.at(t + 0.001) - self.at(t - 0.001))

    def points(self, pieces: int) -> list[complex]:
        if self.straight:
            return [self.start, self.end]
        return [self.at(step / pieces) for step in range(pieces + 1)]


def unit_vector(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def straight_curve(start: complex, end: complex) -> Bezier:
    third = (end - start) / 3
    return Bezier(start, start + third, end - third, end, True)


def route(links: Sequence[tuple[LinkEnd, LinkEnd]], nodes: Points | None) -> list[Bezier]:
    """Return a curve for each (source, target) link between one pair of nodes.

    The curves avoid the centres in `nodes` if one of the tried bends allows it.
    """
    source, target = links[0]
    ported = any(end.port is not None for link in links for end in link)
    if source.centre == target.centre and not ported:
        return [_loop(source, lane) for lane in range(len(links))]
    direct = _parallel_curves(links, 0)
    if nodes is None and not ported:
        return direct
    own = np.array([source.centre, target.centre])
    others = own[:0] if nodes is None else nodes[(nodes != own[0]) & (nodes != own[1])]
    fallback = None
    for bend in _BENDS:
        curves = _parallel_curves(links, bend) if bend else direct
        points = np.concatenate([curve.at(_SAMPLES) for curve in curves])
        if ported and any(
            _touches(_clear_of_ends(curve), own, source.form, _CLEARANCE / 2) for curve in curves
        ):
            continue
        if not _touches(points, others, source.form, _CLEARANCE):
            return curves
        fallback = fallback or curves
    return fallback or direct


def _clear_of_ends(curve: Bezier) -> Points:
    points: Points = curve.at(_SAMPLES)
    return points[np.minimum(abs(points - curve.start), abs(points - curve.end)) > 2 * _CLEARANCE]


def _touches(points: Points, centres: Points, form: NodeShape, margin: float) -> bool:
    gaps = points[:, None] - centres
    across, down = abs(gaps.real) < form.half_width + margin, abs(gaps.imag) < form.half_height + margin
    return bool((across & down).any())


def _parallel_curves(links: Sequence[tuple[LinkEnd, LinkEnd]], bend: float) -> list[Bezier]:
    source, target = links[0]
    side = 1j * unit_vector(target.centre - source.centre)
    if side.imag < 0:
        bend = -bend
    if len(links) == 1:
        return [_curve(source, target, 0, bend * side)]
    upright = abs(side.real)
    spacing = _LANE + (_UPRIGHT_LANE - _LANE) * upright**2
    spacing *= min(1.0, _MAX_LANES / len(links))
    widest = spacing * (len(links) - 1) / 2
    # Parallel links that do not fit across the node converge at its edge and bow apart in the middle.
    room = min(abs(edge_point(end.form, 0, side)) for end in (source, target))
    squeeze = min(1.0, 0.72 * room / widest)
    curves = []
    for lane, (source, target) in enumerate(links):
        offset = lane * spacing - widest
        inset = 0 if source.port is not None and target.port is not None else offset * squeeze
        curves.append(_curve(source, target, inset * side, (bend + offset - inset) * side))
    return curves


def _curve(source: LinkEnd, target: LinkEnd, inset: complex, bow: complex) -> Bezier:
    """Return a link's curve. `inset` moves the whole link sideways, and `bow` moves only its middle."""
    span = target.centre - source.centre
    start = _attachment_point(source, inset, span / 2 + 1.2 * bow)
    end = _attachment_point(target, inset, -span / 2 + 1.2 * bow)
    if source.port is None and target.port is None and not bow:
        return straight_curve(start, end)
    # The ends have already moved toward the bow, so the control points make up only the rest.
    bow *= 1.15 if abs(span) > 4 * source.form.half_width else 0.9
    third, reach = (end - start) / 3, 40 + abs(bow)
    leaving = start + bow + (third if source.port is None else reach)
    arriving = end + bow - (third if target.port is None else reach)
    return Bezier(start, leaving, arriving, end)


def _attachment_point(end: LinkEnd, inset: complex, direction: complex) -> complex:
    if end.port is not None:
        return end.centre + end.port + (PORT_RADIUS if end.port.real > 0 else -PORT_RADIUS)
    direction = unit_vector(direction)
    point = edge_point(end.form, inset, direction)
    if abs(point - end.form.half_width) < 1.5 * PORT_RADIUS and not is_exporting():
        point += PORT_RADIUS * direction
    return end.centre + point


def _loop(node: LinkEnd, lane: int) -> Bezier:
    """Return the curve of a self-link. Several self-links nest above their node."""
    half_span = node.form.half_width * (0.72 - 0.465 / (1 + 0.5 * lane))
    start, end = (node.centre + edge_point(node.form, x, -1j) for x in (half_span, -half_span))
    lift = complex(26 + 22 * lane, -72 - 40 * lane)
    return Bezier(start, start + lift, end - lift.conjugate(), end)
