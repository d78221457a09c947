"""The graphics items for nodes: full boxes in the project's diagram, and small ones in a map or a net."""

from collections.abc import Callable
from functools import cache
from typing import Literal

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from apstudio import theme
from apstudio.canvas import style
from apstudio.canvas.items.base import BoxItem
from apstudio.canvas.items.curves import TAB_DEPTH, LinkEnd
from apstudio.canvas.items.shapes import PORT_RADIUS, NodeShape, node_shape, outline, port_offset, to_qt
from apstudio.i18n import _
from apstudio.model.diagram import Diagram
from apstudio.model.elements import Node
from apstudio.simulation.live.snapshot import NodeActivity
from apstudio.theme import blend

_PADDING = 11.0
_HEADER = 42.0
_ROW = 17.5
_TITLE_SIZES = (16, 15, 14, 13)
_PORT_NAME = 52.0


class NodeItem(BoxItem):
    activity = NodeActivity(0)
    exports_activity = False
    """Whether an exported figure shows the node's activity, and not just its name."""
    caption = ""
    """The text under the node, such as the actions that the user has set for its next clock."""
    target_state: Literal["", "possible", "chosen", "refused"] = ""
    """How the node is highlighted while the user draws a link.

    It is "possible" if the link may end here. With the pointer on the node it is "chosen", or "refused" if
    the link would be invalid.
    """

    custom_colour: str | None = None
    """The colour that a view filter gives the node."""
    on_refresh: Callable[[], None] | None = None
    """Called when the node's appearance changes. `NameLayer` sets it, to repaint the node's name."""

    def __init__(self, node: Node, diagram: Diagram) -> None:
        super().__init__()
        self.node, self.diagram = node, diagram
        self.caption = diagram.caption(node)
        self._kind_number = [kind.name for kind in diagram.kinds].index(node.kind.name)
        self._port_names_width = _PORT_NAME if max(len(node.kind.inputs), len(node.kind.outputs)) > 1 else 0
        self.resize(1)
        self.setZValue(1)
        # A pen would add half a pixel to the bounds, and Qt would round the cached picture's position.
        self.setPen(Qt.PenStyle.NoPen)
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    def resize(self, factor: float) -> None:
        """Set the node's size as a multiple of the usual size of its kind."""
        shape, half_width, half_height = node_shape(
            self.node.kind, self.diagram.compact, self.diagram.labelled
        )
        self.form = NodeShape(shape, round(factor * half_width), round(factor * half_height))
        self._badge = complex(2 - self.form.half_width, -self.form.half_height)
        self._text_size = round(style.TEXT_SIZE * max(1, factor))
        aside = self._port_names_width + 10
        self.setRect(self.form.body.adjusted(-aside, -12, aside, 20))

    def footprint(self) -> QRectF:
        return self.box().adjusted(0, 0, 0, TAB_DEPTH)

    def text_area(self) -> QRectF:
        aside = self._port_names_width + 2
        return self.box().adjusted(-aside, 0, aside + 4, TAB_DEPTH if self.diagram.compact else 18)

    def refresh(self) -> None:
        super().refresh()
        if self.on_refresh:
            self.on_refresh()

    def port(self, name: str, *, output: bool) -> complex:
        kind = self.node.kind
        return self.centre + port_offset(
            self.form, kind.outputs if output else kind.inputs, name, output=output
        )

    def nearest_port(self, point: complex, *, output: bool) -> str | None:
        ports = self.node.kind.outputs if output else self.node.kind.inputs
        names = (port.name for port in ports)
        return min(names, key=lambda name: abs(self.port(name, output=output) - point), default=None)

    def end(self, port: str, *, output: bool) -> LinkEnd:
        offset = self.port(port, output=output) - self.centre if port else None
        return LinkEnd(self.centre, self.form, offset)

    def covers(self, point: complex) -> bool:
        offset = point - self.centre
        on_badge = bool(self.problems) and abs(offset - self._badge) < style.BADGE_RADIUS
        return on_badge or outline(self.form).contains(to_qt(offset))

    def tooltip_lines(self) -> list[str]:
        node, is_field = self.node, not self.node.kind.behaviour
        match = _("{share:.0%} of the neurons of “{name}” are active") if is_field else "{name}: {share:.0%}"
        best_matches = [match.format(name=name, share=share) for name, share in self.activity.best_matches]
        if is_field and self.activity.count and not best_matches:
            best_matches = [_("They match no known name, as happens with a shifted or mixed code.")]
        count = _("Active neurons: {count:,}").format(count=self.activity.count)
        return [f"{node.id} — {_(node.kind.title)}", node.label, count, *best_matches, self.caption]

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        zoom = option.levelOfDetailFromTransform(painter.worldTransform())
        if style.shows_text(zoom):
            self.draw(painter)
        else:
            self._draw_low_detail(painter, zoom)

    def colour(self) -> str:
        return self.custom_colour or theme.current().series_colour(self._kind_number)

    def fill_colour(self) -> str:
        return blend(self.colour(), theme.current().surface, 0.5 if self.activity.count else 0.15)

    def draw(self, painter: QPainter) -> None:
        self._draw_body(painter)
        inner = self.form.body.adjusted(_PADDING, 0, -_PADDING, 0)
        if self.node.kind.shape == "arrow":
            inner.adjust(-2, 0, -12, 0)
        if style.is_exporting() and not self.exports_activity:
            self._draw_names(painter, inner)
        else:
            self._draw_header(painter, inner)
            self._draw_best_matches(painter, inner)
        self._draw_ports(painter)
        self._draw_signals(painter)
        if self.problems:
            style.draw_badge(painter, self._badge, self.problems)

    def _ring_colour(self) -> str | None:
        if self.target_state == "refused":
            return theme.current().error
        return theme.current().accent if self.selected or self.target_state else None

    def name_centre(self, zoom: float) -> complex:
        """Return the scene point at which a zoomed-out view centres the node's name.

        In a full-size node it is above the middle, to leave a row for the name of the best-matching pattern.
        """
        return self.centre if self.diagram.compact or zoom < style.LOW_DETAIL_ZOOM else self.centre - 20j

    def low_detail_border(self, ring_width: float) -> tuple[str, float]:
        """Return the colour and the width of the node's border in a zoomed-out view."""
        ring = self._ring_colour() or (theme.current().error if self.problems else None)
        return (ring, ring_width) if ring else (self.colour(), 0)

    def _draw_low_detail(self, painter: QPainter, zoom: float) -> None:
        """Draw the node simplified, for a zoomed-out view. The scene draws the node's name separately."""
        painter.setPen(style.pen(*self.low_detail_border(min(18, 2.5 / zoom))))
        painter.setBrush(style.brush(self.fill_colour()))
        painter.drawPath(outline(self.form))
        if zoom >= style.LOW_DETAIL_ZOOM:
            self._draw_ports(painter, with_names=False)
            if self.activity.best_matches:
                size = round(10 / zoom)
                row = self.form.body.adjusted(6, 2 * self.form.half_height - size - 6, -6, -4)
                style.draw_text(
                    painter, row, self.activity.best_matches[0][0], theme.current().text, style.CENTRE, size
                )

    def _draw_halo(self, painter: QPainter) -> None:
        colours, path, ring = theme.current(), outline(self.form), self._ring_colour()
        if ring:
            glow = 0.2 if self.target_state == "possible" else 0.35
            painter.strokePath(path, style.pen(blend(ring, colours.background, glow), 12))
        elif not style.is_exporting():
            shadow = blend(colours.text, colours.background, 0.09)
            painter.fillPath(path.translated(0, 3), style.brush(shadow))

    def _draw_body(self, painter: QPainter) -> None:
        colours, colour, path = theme.current(), self.colour(), outline(self.form)
        self._draw_halo(painter)
        painter.fillPath(path, style.brush(colours.surface))
        tint = blend(colour, colours.surface, 0.26 if self.activity.count else 0.12)
        # A black-and-white figure has no tinted header.
        if colour != colours.text:
            painter.fillPath(_header_outline(self.form), style.brush(tint))
        self._draw_border(painter)

    def _draw_border(self, painter: QPainter) -> None:
        firm = self._ring_colour() if self.target_state != "possible" else None
        painter.strokePath(
            outline(self.form), style.pen(firm, 2.5) if firm else style.pen(self.colour(), 1.5)
        )

    def _draw_names(self, painter: QPainter, inner: QRectF) -> None:
        node, ink = self.node, theme.current().text
        header = QRectF(inner.left(), inner.top(), inner.width(), _HEADER)
        size = style.fitting_size(node.id, header.width(), 18, bold=True)
        style.draw_text(painter, header, node.id, ink, style.CENTRE, size, bold=True)
        style.draw_wrapped(painter, inner.adjusted(0, _HEADER, 0, 0), node.label or _(node.kind.title), ink)

    def _draw_header(self, painter: QPainter, inner: QRectF) -> None:
        colours, node = theme.current(), self.node
        row = QRectF(inner.left(), inner.top() + 4, inner.width(), 20)
        widths = {size: style.text_width(node.id, size, bold=True) for size in _TITLE_SIZES}
        size = next((size for size in _TITLE_SIZES if widths[size] <= row.width()), _TITLE_SIZES[-1])
        style.draw_text(painter, row, node.id, colours.text, size=size, bold=True)
        if widths[size] + style.text_width(node.kind.abbreviation, 12, bold=True) + 6 <= row.width():
            colour = blend(self.colour(), colours.text, 0.75)
            style.draw_text(painter, row, node.kind.abbreviation, colour, style.RIGHT, 12, bold=True)
        row = QRectF(inner.left(), row.bottom() - 1, inner.width(), _ROW)
        if self.activity.count:
            count = f"{self.activity.count:,}"
            style.draw_text(painter, row, count, colours.text, style.RIGHT, bold=True)
            row.adjust(0, 0, -style.text_width(count, bold=True) - 4, 0)
        quiet = blend(colours.faint_text, colours.text, 0.7)
        style.draw_fitted(painter, row, node.label or _(node.kind.title), quiet)

    def _draw_best_matches(self, painter: QPainter, inner: QRectF) -> None:
        colours = theme.current()
        row = QRectF(inner.left(), inner.top() + _HEADER + 2, inner.width(), _ROW)
        if not self.activity.best_matches:
            note = _("no known name") if self.activity.count else _("silent")
            if self.node.kind.interior:
                note = "" if style.is_exporting() else _("double-click to open")
            style.draw_text(painter, row.translated(0, _ROW), note, colours.faint_text, style.CENTRE)
        bar_colour = style.brush(blend(self.colour(), colours.surface, 0.34))
        painter.setPen(Qt.PenStyle.NoPen)
        for name, overlap in self.activity.best_matches:
            bar = row.adjusted(-2, 1, 2, -1)
            painter.fillRect(bar, style.brush(colours.background))
            bar.setWidth(bar.width() * overlap)
            painter.fillRect(bar, bar_colour)
            share = f"{overlap:.0%}"
            style.draw_text(painter, row, share, colours.text, style.RIGHT, 12)
            name_box = row.adjusted(0, 0, -style.text_width(share, 12) - 2, 0)
            style.draw_fitted(painter, name_box, name, colours.text)
            row.translate(0, _ROW)

    def _draw_ports(self, painter: QPainter, with_names: bool = True) -> None:
        """Draw the ports. A single input is not drawn, because a link may end anywhere on the node."""
        colours, kind = theme.current(), self.node.kind
        for ports, output in ((kind.outputs, True), (kind.inputs if len(kind.inputs) > 1 else (), False)):
            for port in ports:
                centre = port_offset(self.form, ports, port.name, output=output)
                painter.setPen(style.pen(colours.surface, 1.5))
                painter.setBrush(style.brush(self.colour() if output else colours.outline))
                if len(ports) > 1 or not style.is_exporting():
                    painter.drawEllipse(style.square(centre, PORT_RADIUS))
                if len(ports) > 1 and with_names:
                    left = centre.real + 5 if output else centre.real - 5 - _PORT_NAME
                    box = QRectF(left, centre.imag - 21, _PORT_NAME, 15)
                    style.draw_text(
                        painter, box, port.name, colours.text, style.LEFT if output else style.RIGHT, 13
                    )

    def _draw_signals(self, painter: QPainter) -> None:
        """Draw labels below the node that list its actions in the last clock and for the next one."""
        colours = theme.current()
        tabs = [(", ".join(self.activity.verbs), colours.text), (self.caption, colours.accent)]
        tabs = [(text, colour) for text, colour in tabs if text]
        widths = [style.text_width(text) + 14 for text, _colour in tabs]
        shrink = min(1.0, (2 * self.form.half_width + 16) / (sum(widths) or 1))
        left = -sum(widths) * shrink / 2
        for (text, colour), width in zip(tabs, widths, strict=True):
            box = QRectF(left + 1, self.form.body.bottom() - 2, width * shrink - 2, 20)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(style.brush(colour))
            painter.drawRoundedRect(box, 7, 7)
            style.draw_text(painter, box.adjusted(5, 0, -5, 0), text, colours.surface, style.CENTRE)
            left += width * shrink


class CompactNodeItem(NodeItem):
    level: float | None = None
    clamped = False

    def end(self, port: str, *, output: bool) -> LinkEnd:
        return super().end(port, output=output)._replace(has_tab=self.level is not None and not output)

    def tooltip_lines(self) -> list[str]:
        node, diagram = self.node, self.diagram
        name = diagram.name(node)
        level = "" if self.level is None else _("Activation: {level:.4g}").format(level=self.level)
        if level and self.clamped:
            level = _("Clamped at {level:.4g}").format(level=self.level)
        label = "" if node.label == name else node.label
        return [f"{name} — {_(node.kind.title)}", label, level, *diagram.describe(node)]

    def fill_colour(self) -> str:
        colours, level = theme.current(), self.level or 0.0
        if level < 0:
            return blend(colours.inhibition, colours.surface, round(0.4 * min(1, -level), 2))
        if level > 0:
            # Light text needs a darker fill than dark text does.
            strongest = 0.42 if colours is theme.DARK else 0.6
            return blend(colours.excitation, colours.surface, round(strongest * min(1, level), 2))
        return blend(self.custom_colour, colours.surface, 0.2) if self.custom_colour else colours.surface

    def draw(self, painter: QPainter) -> None:
        colours, path = theme.current(), outline(self.form)
        self._draw_halo(painter)
        painter.fillPath(path, style.brush(self.fill_colour()))
        self._draw_border(painter)
        inner = self.form.body.adjusted(7, 2, -16 if self.form.shape == "arrow" else -7, -2)
        if self.caption:
            # A circle is narrow at the bottom, so its caption sits higher.
            lift = 27 if self.form.shape == "circle" else 20
            below = QRectF(inner.left(), inner.bottom() - lift, inner.width(), 15)
            ink = colours.text if self.level else colours.faint_text
            style.draw_text(painter, below, self.caption, ink, style.CENTRE, 12)
            inner.setBottom(below.top() + 3)
        style.draw_wrapped(painter, inner, self.diagram.name(self.node), colours.text, self._text_size)
        self._draw_ports(painter)
        if self.level is not None:
            text = f"◆ {_level_text(self.level)}" if self.clamped else _level_text(self.level)
            width = style.text_width(text, 12) + 12
            tab = QRectF(-width / 2, self.form.half_height - 3, width, 16)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(style.brush(colours.accent if self.clamped else colours.text))
            painter.drawRoundedRect(tab, 6, 6)
            style.draw_text(painter, tab, text, colours.surface, style.CENTRE, 12)


@cache
def _header_outline(form: NodeShape) -> QPainterPath:
    header = QPainterPath()
    header.addRect(form.body.adjusted(-1, -1, 1, _HEADER - 2 * form.half_height))
    return outline(form).intersected(header)


def _level_text(level: float) -> str:
    text = f"{round(level, 2) + 0.0:g}" if abs(level) < 1e4 else f"{level:.2g}"
    return text.replace("-", "−")


def create_node_item(node: Node, diagram: Diagram) -> NodeItem:
    return CompactNodeItem(node, diagram) if diagram.compact else NodeItem(node, diagram)
