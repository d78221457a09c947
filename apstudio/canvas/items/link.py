"""The graphics item for a link: a double line between fields, or a single one inside a map or a net."""

from functools import cached_property, reduce
from itertools import pairwise
from typing import Literal, NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPainterPath, QPolygonF
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from apstudio import theme
from apstudio.canvas import style
from apstudio.canvas.items.base import CanvasItem
from apstudio.canvas.items.curves import Curve, unit_vector
from apstudio.canvas.items.shapes import from_qt, to_qt
from apstudio.model.diagram import Diagram
from apstudio.model.elements import CROSS, Link
from apstudio.model.options import Choice, DataOption
from apstudio.theme import blend

GATE_RADIUS = 9.5
DOUBLE_LINE_OFFSET = 2.3

_HEAD = 15.0
_MARGIN = 19.0
# A link's gate and label sit before its midpoint, so that those of two crossing links do not coincide.
MARKS_AT = 0.43
# Highlighted links lie above the translucent item that fades the others, and below notes and nodes.
FADE_Z = 0.1
_CACHED = ("bounds", "polyline", "_double_line", "_head", "_marks")


class LabelPlace(NamedTuple):
    """Where a link's label, gate (the switch that opens the link) and problem badge are drawn."""

    fraction: float = MARKS_AT
    """The position of the label along the link, from 0 at its source to 1 at its target."""
    offset: complex = 0
    fits: bool = True
    """Whether the label is clear of nodes and other labels. If not, it shows only on hover or selection."""


class LinkItem(CanvasItem):
    active = False
    pending = False
    referenced = False
    """Whether the link is highlighted because the program's editor or the timing chart points to it."""
    hairlines = False
    """Whether to draw with one-pixel pens, which are faster in large diagrams."""
    drawn_by: Literal["itself", "batch", "low_detail", "nobody"] = "nobody"
    """What paints the link: this item, the scene's `LinkBatch`, or nothing because the link is hidden.

    With "batch", the item still paints itself while it is highlighted. With "low_detail", which is the batch
    of a view zoomed far out, it does so only while it is hovered.
    """
    curve = Curve([0, 1])
    place = LabelPlace()
    hovered = False
    """Whether the pointer is on the link or on one of its nodes."""
    hovered_place: LabelPlace | None = None
    labels_enabled = True
    paints_itself = False

    def __init__(self, link: Link, diagram: Diagram, unbatched: set["LinkItem"]) -> None:
        """Create a hidden item. While shown, it is in `unbatched`, the set of links that Qt paints singly."""
        super().__init__()
        self.hide()
        self.link, self.diagram, self._unbatched = link, diagram, unbatched
        self.link_style = diagram.link_style(link)
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemUsesExtendedStyleOption)

    @property
    def highlighted(self) -> bool:
        return self.selected or self.active or self.pending or self.referenced or self.hovered

    def refresh(self) -> None:
        raised = self.highlighted if self.drawn_by == "batch" else self.hovered
        shown = self.drawn_by == "itself" or (self.drawn_by != "nobody" and raised)
        if shown != self.paints_itself:
            self.paints_itself = shown
            self.setVisible(shown)
            self._unbatched ^= {self}
        if shown:
            self.setOpacity(self.emphasis)
            self.setZValue(2 * FADE_Z if self.highlighted else 0)
        self.set_curve(self.curve)

    def set_curve(self, curve: Curve) -> None:
        """Set the link's curve and update its bounds. Other geometry is computed when first painted."""
        self.curve = curve
        for name in _CACHED:
            vars(self).pop(name, None)
        if self.paints_itself:
            self.setRect(self.bounds)
            self.update()

    @property
    def gated(self) -> bool:
        return self.link.open == "gated"

    @property
    def gate(self) -> complex | None:
        return self.mark_position if self.gated else None

    @property
    def label(self) -> str:
        if self.link_style:
            return self.link_style.tag
        return "×" if self.link.shift == CROSS else f"s={self.link.shift}" if self.link.shift else ""

    @property
    def label_shown(self) -> bool:
        if self.hovered_place:
            return self.hovered_place.fits
        return self.selected or (self.labels_enabled and self.place.fits)

    @property
    def may_overhang(self) -> bool:
        """Whether the link's curve or label may lie outside the bounding rectangle of its two nodes."""
        return not self.curve.straight or bool(self.place.offset)

    def marks_box(self, with_label: bool) -> QRectF:
        """Return the rectangle round the link's label and icons, relative to their anchor point."""
        return reduce(QRectF.united, self._mark_boxes(with_label).values(), QRectF())

    def marks_area(self) -> QRectF:
        return reduce(QRectF.united, self._marks.values(), QRectF())

    def distance_to(self, point: complex) -> float:
        if self.marks_area().contains(to_qt(point)):
            return 0
        return min(_distance(point, *piece) for piece in pairwise(self.curve.points))

    def colour(self) -> str:
        colours = theme.current()
        if self.selected or self.pending or self.referenced:
            return colours.accent
        return colours.excitation if self.active and self.link.effect == "excite" else self.own_colour()

    def own_colour(self) -> str:
        colours = theme.current()
        if self.link.effect == "inhibit" or (self.link_style and self.link_style.sign < 0):
            return colours.inhibition
        if self.link_style and self.link_style.sign > 0:
            return colours.excitation
        return colours.outline

    def tooltip_lines(self) -> list[str]:
        link, diagram = self.link, self.diagram
        ends = (diagram.name(diagram.node(end)) for end in (link.source, link.target))
        values = diagram.link_values(link)
        shown = [
            style.format_option(option, values[option.name])
            for option in diagram.link_options
            if isinstance(option, Choice) or (self.link_style and not isinstance(option, DataOption))
        ]
        return [" → ".join(ends) if self.link_style else str(link), *shown, *diagram.describe(link)]

    @property
    def dashed(self) -> bool:
        return bool(self.link_style and self.link_style.sign < 0 and self.link_style.head == "arrow")

    @property
    def mark_radius(self) -> float:
        """How far the link's label and icons may extend from their anchor point, `mark_position`."""
        return 2 * GATE_RADIUS * (0.6 + bool(self.problems)) + 10 * len(self.label)

    @property
    def mark_position(self) -> complex | None:
        if not (self.gated or self.problems or (self.label and self.label_shown)):
            return None
        place = self.hovered_place or self.place
        return complex(self.curve.at(place.fraction)) + place.offset

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        exposed = option.exposedRect.adjusted(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN)
        # A long diagonal link has large bounds, so most repaints within them miss the line itself.
        if self.curve.straight and not self._line_crosses(exposed):
            return
        colours, colour = theme.current(), self.colour()
        if self.hovered:
            zoom = option.levelOfDetailFromTransform(painter.worldTransform())
            painter.strokePath(self._offset_path(0), style.pen(blend(colour, colours.background, 0.22), 9))
            if self.drawn_by == "low_detail":
                painter.strokePath(self._offset_path(0), style.pen(colour, 1.6 / zoom))
        if self.active or self.selected or self.referenced:
            signal = colours.inhibition if self.link.effect == "inhibit" else colours.excitation
            centre_line = self._offset_path(0)
            glow = blend(colour if self.selected or self.referenced else signal, colours.background, 0.25)
            painter.strokePath(centre_line, style.pen(glow, 14))
            if self.active:
                painter.strokePath(centre_line, style.pen(signal, 2 * DOUBLE_LINE_OFFSET))
        if link_style := self.link_style:
            painter.strokePath(self._offset_path(0), style.pen(colour, link_style.width, self.dashed))
        else:
            painter.strokePath(self._double_line, style.pen(colour, 0 if self.hairlines else 1.4))
        if exposed.contains(to_qt(self.curve.end)):
            self.draw_head(painter, colour)

    def _line_crosses(self, area: QRectF) -> bool:
        start, forward = self.curve.start, unit_vector(self.curve.end - self.curve.start)
        aside = abs(((from_qt(area.center()) - start) / forward).imag)
        return 2 * aside <= area.width() * abs(forward.imag) + area.height() * abs(forward.real)

    def draw_head(self, painter: QPainter, colour: str) -> None:
        if self._head_shape() == "circle":
            painter.setPen(style.pen(colour, 2.2))
            painter.setBrush(style.brush(theme.current().surface))
            painter.drawPath(self._head)
        else:
            painter.fillPath(self._head, style.brush(colour))

    def draw_marks(self, painter: QPainter, colour: str, with_label: bool = True) -> None:
        """Draw the link's label, its gate (the switch that opens the link) and its problem badge."""
        colours, is_open = theme.current(), self.paints_itself and (self.pending or self.active)
        zoom = painter.worldTransform().m11()
        if with_label and (box := self._marks.get("label")) and style.shows_text(zoom):
            painter.fillRect(box, style.brush(colours.background))
            size = 22 if self.link.shift == CROSS else style.TEXT_SIZE
            style.draw_text(painter, box, self.label, colours.text, style.CENTRE, size)
        if (gate := self.gate) is not None:
            # The gate is drawn as a valve: its bar lies across the link when shut and along it when open.
            painter.setPen(style.pen(colour, 0 if self.hairlines else 1.4))
            painter.setBrush(style.brush(colour if is_open else colours.surface))
            painter.drawRoundedRect(style.square(gate, GATE_RADIUS - 1), 3, 3)
            bar = 5.5 * self.curve.heading(self.place.fraction) * (1 if is_open else 1j)
            painter.setPen(style.pen(colours.surface if is_open else colour, 2.6))
            painter.drawLine(to_qt(gate - bar), to_qt(gate + bar))
        if badge := self._marks.get("badge"):
            style.draw_badge(painter, from_qt(badge.center()), self.problems)

    def _head_shape(self) -> str:
        if self.link_style:
            return self.link_style.head
        return "circle" if self.link.effect == "inhibit" else "arrow"

    @cached_property
    def bounds(self) -> QRectF:
        points = self.curve.points
        xs, ys = [point.real for point in points], [point.imag for point in points]
        left, top = min(xs) - _MARGIN, min(ys) - _MARGIN
        bounds = QRectF(left, top, max(xs) + _MARGIN - left, max(ys) + _MARGIN - top)
        if self.label or self.problems:
            for box in self._marks.values():
                bounds |= box.adjusted(-3, -3, 3, 3)
        return bounds

    @cached_property
    def _marks(self) -> dict[str, QRectF]:
        if (position := self.mark_position) is None:
            return {}
        boxes = self._mark_boxes(self.label_shown)
        return {name: box.translated(to_qt(position)) for name, box in boxes.items()}

    def _mark_boxes(self, with_label: bool) -> dict[str, QRectF]:
        """Lay out the link's gate, caption and problem badge in a row, the first centred on the origin."""
        widths = {}
        if self.gated:
            widths["gate"] = 2 * GATE_RADIUS
        if with_label and self.label:
            widths["label"] = 18 if self.link.shift == CROSS else style.text_width(self.label) + 6
        if self.problems:
            widths["badge"] = 2 * style.BADGE_RADIUS
        boxes, left = {}, -next(iter(widths.values()), 0) / 2
        for name, width in widths.items():
            half_height = 8 if name == "label" else GATE_RADIUS
            boxes[name] = QRectF(left, -half_height, width, 2 * half_height)
            left += width
        return boxes

    @cached_property
    def _double_line(self) -> QPainterPath:
        path = self._offset_path(DOUBLE_LINE_OFFSET)
        path.addPath(self._offset_path(-DOUBLE_LINE_OFFSET))
        return path

    @cached_property
    def _head(self) -> QPainterPath:
        tip, forward = self.curve.end, unit_vector(self.curve.end - self.polyline[-1])
        path = QPainterPath()
        if self._head_shape() == "circle":
            path.addEllipse(style.square(tip - forward * (_HEAD / 2 + 0.5), _HEAD / 2 - 1))
        else:
            wing = 5 + 0.8 * self.link_style.width if self.link_style else 8
            corners = [0, complex(-_HEAD - 1, wing), complex(-_HEAD + 1, 0), complex(-_HEAD - 1, -wing)]
            if self._head_shape() == "bar":
                half = [-3 + 9j, -6 + 9j, -6 + 1j, -_HEAD + 1j]
                corners = half + [corner.conjugate() for corner in reversed(half)]
            path.addPolygon(QPolygonF([to_qt(tip + forward * corner) for corner in corners]))
        return path

    def _offset_path(self, aside: float) -> QPainterPath:
        """Return the link's path up to its arrowhead, offset sideways by `aside`."""
        centre_line = self.polyline
        neighbours = zip(
            centre_line[:1] + centre_line[:-1], centre_line, centre_line[1:] + centre_line[-1:], strict=True
        )
        points = [
            to_qt(point + 1j * aside * unit_vector(after - before)) for before, point, after in neighbours
        ]
        path = QPainterPath()
        path.addPolygon(QPolygonF(points))
        return path

    @cached_property
    def polyline(self) -> list[complex]:
        """Points along the link's curve, from its start to the back of the arrowhead."""
        points, tip = self.curve.points.copy(), self.curve.end
        while len(points) > 1 and abs(points[-1] - tip) < _HEAD:
            points.pop()
        return [*points, tip + (_HEAD - 2) * unit_vector(points[-1] - tip)]


def _distance(point: complex, start: complex, end: complex) -> float:
    along = ((point - start) / (end - start)).real if end != start else 0
    return abs(start + min(1, max(0, along)) * (end - start) - point)
