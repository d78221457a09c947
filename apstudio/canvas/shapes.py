"""The outlines of nodes. Points are complex numbers, x + yj, measured from the node's centre."""

from functools import cache

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainterPath, QPolygonF

from apstudio.model.kinds import Port

HALF_WIDTH = 86.0
HALF_HEIGHT = 50.0
BODY = QRectF(-HALF_WIDTH, -HALF_HEIGHT, 2 * HALF_WIDTH, 2 * HALF_HEIGHT)
PORT_RADIUS = 6.5

_ROUNDING = 20.0
_ARROW_TIP = 20.0
# How much each shape lacks at a corner. For finding its edge, a rounded corner counts as a small cut.
_CORNER_CUTS = {"box": 0.0, "chamfered": 14.0, "rounded": 0.5 * _ROUNDING}


def to_qt(point: complex) -> QPointF:
    return QPointF(point.real, point.imag)


def from_qt(point: QPointF) -> complex:
    return complex(point.x(), point.y())


@cache
def outline(shape: str) -> QPainterPath:
    path = QPainterPath()
    if shape == "rounded":
        path.addRoundedRect(BODY, _ROUNDING, _ROUNDING)
    else:
        path.addPolygon(QPolygonF([to_qt(corner) for corner in _corners(shape)]))
        path.closeSubpath()
    return path


def edge_point(shape: str, inside: complex, direction: complex) -> complex:
    """Where a ray from a point inside the shape leaves it."""
    nearest = 1e9
    for turn, distance in _sides(shape):
        speed = (direction * turn).real
        if speed > 1e-9 and (reach := (distance - (inside * turn).real) / speed) < nearest:
            nearest = reach
    return inside + nearest * direction


def port_offset(shape: str, ports: tuple[Port, ...], name: str, *, output: bool) -> complex:
    """Outputs are spread down the right side and inputs down the left. An unknown name means the first."""
    index = next((index for index, port in enumerate(ports) if port.name == name), 0)
    height = HALF_HEIGHT * (2 * (index + 1) / (max(len(ports), 1) + 1) - 1)
    return edge_point(shape, height * 1j, 1 if output else -1)


def _corners(shape: str) -> list[complex]:
    """Clockwise on screen."""
    x, y = HALF_WIDTH, HALF_HEIGHT
    if shape == "arrow":
        neck = x - _ARROW_TIP
        return [complex(-x, -y), complex(neck, -y), complex(x, 0), complex(neck, y), complex(-x, y)]
    cut = _CORNER_CUTS[shape]
    right = [complex(x - cut, -y), complex(x, cut - y), complex(x, y - cut), complex(x - cut, y)]
    return list(dict.fromkeys(right + [-corner for corner in right]))


@cache
def _sides(shape: str) -> list[tuple[complex, float]]:
    """For each side, the turn that makes it face right, and its distance from the centre."""
    corners = _corners(shape)
    sides = []
    for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
        turn = 1j * abs(end - start) / (end - start)
        sides.append((turn, (start * turn).real))
    return sides
