"""The outlines of nodes. Points are complex numbers, x + yj, measured from the node's centre."""

import cmath
from functools import cache
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainterPath, QPolygonF

from apstudio.model.kinds import Kind, Port

PORT_RADIUS = 6.5

# These sizes are fractions of half the node's height.
_ROUNDING = 0.4
_ARROW_TIP = 0.4
# How much is cut from each shape's corners. A rounded corner is approximated by a small cut.
_CORNER_CUTS = {"box": 0.0, "chamfered": 0.28, "rounded": 0.5 * _ROUNDING}
_CIRCLE_SIDES = 24


class NodeShape(NamedTuple):
    shape: str
    half_width: float = 86.0
    half_height: float = 50.0

    @property
    def half_size(self) -> complex:
        return complex(self.half_width, self.half_height)

    @property
    def body(self) -> QRectF:
        return QRectF(-self.half_width, -self.half_height, 2 * self.half_width, 2 * self.half_height)


def node_shape(kind: Kind, compact: bool, labelled: bool) -> NodeShape:
    if not compact:
        return NodeShape(kind.shape)
    if kind.shape == "circle":
        return NodeShape(kind.shape, 32.0, 32.0)
    return NodeShape(kind.shape, 70.0, 26.0) if labelled else NodeShape(kind.shape, 44.0, 24.0)


def to_qt(point: complex) -> QPointF:
    return QPointF(point.real, point.imag)


def from_qt(point: QPointF) -> complex:
    return complex(point.x(), point.y())


@cache
def outline(form: NodeShape) -> QPainterPath:
    path = QPainterPath()
    if form.shape == "rounded":
        path.addRoundedRect(form.body, _ROUNDING * form.half_height, _ROUNDING * form.half_height)
    elif form.shape == "circle":
        path.addEllipse(form.body)
    else:
        path.addPolygon(QPolygonF([to_qt(corner) for corner in _corners(form)]))
        path.closeSubpath()
    return path


def edge_point(form: NodeShape, inside: complex, direction: complex) -> complex:
    """Return the point where a ray from `inside` in `direction` crosses the outline."""
    nearest = 1e9
    for turn, distance in _sides(form):
        speed = (direction * turn).real
        if speed > 1e-9 and (reach := (distance - (inside * turn).real) / speed) < nearest:
            nearest = reach
    return inside + nearest * direction


def port_offset(form: NodeShape, ports: tuple[Port, ...], name: str, *, output: bool) -> complex:
    """Return a port's offset from the node's centre. Inputs are on the left and outputs on the right."""
    index = next((index for index, port in enumerate(ports) if port.name == name), 0)
    height = form.half_height * (2 * (index + 1) / (max(len(ports), 1) + 1) - 1)
    return edge_point(form, height * 1j, 1 if output else -1)


def _corners(form: NodeShape) -> list[complex]:
    """Return the corners of the shape in clockwise order."""
    shape, x, y = form
    if shape == "circle":
        turns = (cmath.rect(1, cmath.tau * step / _CIRCLE_SIDES) for step in range(_CIRCLE_SIDES))
        return [complex(x * turn.real, y * turn.imag) for turn in turns]
    if shape == "arrow":
        neck = x - _ARROW_TIP * y
        return [complex(-x, -y), complex(neck, -y), complex(x, 0), complex(neck, y), complex(-x, y)]
    cut = _CORNER_CUTS[shape] * y
    right = [complex(x - cut, -y), complex(x, cut - y), complex(x, y - cut), complex(x - cut, y)]
    return list(dict.fromkeys(right + [-corner for corner in right]))


@cache
def _sides(form: NodeShape) -> list[tuple[complex, float]]:
    """Return, for each side, the rotation that makes it face right and its distance from the centre."""
    corners = _corners(form)
    sides = []
    for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
        turn = 1j * abs(end - start) / (end - start)
        sides.append((turn, (start * turn).real))
    return sides
