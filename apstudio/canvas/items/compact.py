"""A node of the graph inside another: its name, a short note and its activation."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from apstudio.canvas import style
from apstudio.canvas.items.node import NodeItem
from apstudio.canvas.items.shapes import outline
from apstudio.i18n import _
from apstudio.model.diagram import Diagram
from apstudio.model.elements import Node
from apstudio.theme import blend


class CompactItem(NodeItem):
    level: float | None = None
    clamped = False

    def description(self) -> list[str]:
        node, diagram = self.node, self.diagram
        name = diagram.name(node)
        level = "" if self.level is None else _("Activation: {level:.4g}").format(level=self.level)
        if level and self.clamped:
            level = _("Clamped at {level:.4g}").format(level=self.level)
        label = "" if node.label == name else node.label
        return [f"{name} — {_(node.kind.title)}", label, level, *diagram.describe(node)]

    def sketch_fill(self) -> str:
        colours, level = style.colours(), self.level or 0.0
        if level < 0:
            return blend(colours.inhibition, colours.surface, round(0.4 * min(1, -level), 2))
        if level > 0:
            return blend(colours.excitation, colours.surface, round(0.6 * min(1, level), 2))
        return colours.surface

    def draw(self, painter: QPainter) -> None:
        colours, path = style.colours(), outline(self.form)
        self._draw_halo(painter)
        painter.fillPath(path, QColor(self.sketch_fill()))
        self._draw_rim(painter)
        inner = self.form.body.adjusted(7, 2, -16 if self.form.shape == "arrow" else -7, -2)
        if self.caption:
            # A circle is narrow at the bottom, so its caption sits higher.
            lift = 27 if self.form.shape == "circle" else 20
            below = QRectF(inner.left(), inner.bottom() - lift, inner.width(), 15)
            ink = colours.text if self.level else colours.faint_text
            style.draw_text(painter, below, self.caption, ink, style.CENTRE, 12)
            inner.setBottom(below.top() + 3)
        style.draw_wrapped(painter, inner, self.diagram.name(self.node), colours.text)
        self._draw_ports(painter)
        if self.level is not None:
            text = f"◆ {_level_text(self.level)}" if self.clamped else _level_text(self.level)
            width = style.text_width(text, 12) + 12
            tab = QRectF(-width / 2, self.form.half_height - 3, width, 16)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.accent if self.clamped else colours.text))
            painter.drawRoundedRect(tab, 6, 6)
            style.draw_text(painter, tab, text, colours.surface, style.CENTRE, 12)


def _level_text(level: float) -> str:
    text = f"{round(level, 2) + 0.0:g}" if abs(level) < 1e4 else f"{level:.2g}"
    return text.replace("-", "−")


def item_for(node: Node, diagram: Diagram) -> NodeItem:
    return CompactItem(node, diagram) if diagram.compact else NodeItem(node, diagram)
