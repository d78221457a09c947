"""The graphics items for a diagram's text notes, and for the frames round groups of nodes."""

from collections.abc import Sequence
from functools import reduce

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter
from PySide6.QtWidgets import QStyleOptionGraphicsItem, QWidget

from apstudio import theme
from apstudio.canvas import style
from apstudio.canvas.items.base import BoxItem
from apstudio.canvas.items.node import NodeItem
from apstudio.canvas.items.shapes import NodeShape, from_qt, to_qt
from apstudio.i18n import _, ngettext
from apstudio.model.annotations import Group, Note
from apstudio.text_utils import truncate
from apstudio.theme import blend

_NOTE_WIDTH = 220.0
_LONGEST_NOTE = 3000
_PADDING = 10.0
_WRAP = Qt.TextFlag.TextWordWrap
_TITLE = 26.0
_FRAME = 24.0
# In a zoomed-out view text keeps this size on the screen, as far as its item has room.
_SCREEN_TEXT_SIZE = 10
_LARGEST_TITLE = 34
_LARGEST_TEXT = 44


def _text_size(painter: QPainter, largest: int) -> int:
    """Return the font size, in scene units, that is legible at the painter's zoom, up to `largest`."""
    zoom = painter.worldTransform().m11()
    return style.TEXT_SIZE if style.shows_text(zoom) else min(largest, round(_SCREEN_TEXT_SIZE / zoom))


def _draw_beginning(painter: QPainter, box: QRectF, text: str, size: int, align: Qt.AlignmentFlag) -> None:
    lines = style.wrap(text, box.width(), max(1, int(box.height() // (size + 2))), size)
    style.draw_text_lines(painter, box, lines, theme.current().text, align, size)


class AnnotationItem(BoxItem):
    annotation: Note | Group


class NoteItem(AnnotationItem):
    annotation: Note

    def __init__(self, note: Note) -> None:
        super().__init__()
        self.setZValue(0.5)
        self.show_note(note)

    def show_note(self, note: Note) -> None:
        self.annotation = note
        self._text = truncate(note.text, _LONGEST_NOTE)
        room = QRectF(0, 0, _NOTE_WIDTH - 2 * _PADDING, 1e5)
        needed = QFontMetricsF(style.font()).boundingRect(room, _WRAP, self._text or " ")
        width = max(room.width(), min(needed.width(), 3 * _NOTE_WIDTH))
        self._reshape(NodeShape("box", width / 2 + _PADDING, needed.height() / 2 + _PADDING))
        self.move_to(complex(*note.at))

    def tooltip_lines(self) -> list[str]:
        return [_("A note. Double-click it to write.")]

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        colours, body = theme.current(), self.form.body
        border = blend(colours.warning, colours.running_line, 1 if style.is_exporting() else 0.4)
        painter.setPen(style.pen(colours.accent, 2.5) if self.selected else style.pen(border))
        painter.setBrush(style.brush(colours.running_line))
        painter.drawRoundedRect(body, 3, 3)
        if (size := _text_size(painter, min(_LARGEST_TEXT, int(body.height()) - 4))) > style.TEXT_SIZE:
            _draw_beginning(painter, body.adjusted(_PADDING, 2, -_PADDING, -2), self._text, size, style.LEFT)
            return
        painter.setFont(style.font())
        painter.setPen(style.pen(colours.text if self._text else colours.faint_text))
        text = self._text or ("" if style.is_exporting() else _("An empty note"))
        painter.drawText(body.adjusted(_PADDING, _PADDING, -_PADDING, 0), _WRAP, text)


class GroupItem(AnnotationItem):
    """A group, drawn as a frame round its members or, when collapsed, as a single box."""

    annotation: Group
    members: Sequence[NodeItem]
    """All the nodes in the group, at any depth."""
    inner: list["GroupItem"]
    """The groups directly inside this one."""

    def show_group(self, group: Group, members: Sequence[NodeItem]) -> None:
        """Set the group to draw.

        The caller must then fill `inner` with any nested groups, and call `refit`.
        """
        self.annotation, self.members, self.inner = group, members, []
        self.setZValue(1 if group.collapsed else -1)
        self.blocks_links = group.collapsed

    def refit(self) -> None:
        nested = {member for group in self.inner for member in group.members}
        parts: list[BoxItem] = [*self.inner, *(each for each in self.members if each not in nested)]
        area = reduce(QRectF.united, (part.box() for part in parts))
        if self.annotation.collapsed:
            self._reshape(
                NodeShape("box", 76.0, 30.0) if self.members[0].diagram.compact else NodeShape("box")
            )
        else:
            area.adjust(-_FRAME, -_FRAME / 2 - _TITLE, _FRAME, _FRAME)
            self._reshape(NodeShape("box", area.width() / 2, area.height() / 2))
        self.move_to(from_qt(area.center()))

    def has_selected_part(self) -> bool:
        inner = (group.selected or group.has_selected_part() for group in self.inner)
        return any(member.selected for member in self.members) or any(inner)

    def text_area(self) -> QRectF:
        box = self.box()
        if not self.annotation.collapsed:
            box.setSize(
                QSizeF(min(box.width(), style.text_width(self.annotation.title, bold=True) + 16), _TITLE)
            )
        return box

    def covers(self, point: complex) -> bool:
        """Return whether a click at `point` hits the group. An expanded group is hit only on its title."""
        box = self.box()
        return box.contains(to_qt(point)) and (self.annotation.collapsed or point.imag <= box.top() + _TITLE)

    def tooltip_lines(self) -> list[str]:
        names = ", ".join(member.diagram.name(member.node) for member in self.members[:20])
        return [self.annotation.title, names, _("Double-click to collapse or expand the group.")]

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        colours, body = theme.current(), self.form.body
        border = style.pen(colours.accent, 2.5) if self.selected else style.pen(colours.outline, 1.5)
        if self.annotation.collapsed:
            painter.setPen(border)
            painter.setBrush(style.brush(colours.surface))
            for depth in (8, 4, 0):
                painter.drawRect(body.adjusted(depth, depth, depth - 8, depth - 8))
            self._draw_summary(painter, body.adjusted(6, 2, -14, -10))
            return
        # The frame has no fill, because batched links are painted behind it.
        painter.setPen(border if self.selected else style.pen(colours.faint_text, 1, dashed=True))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(body, 10, 10)
        size = _text_size(painter, _LARGEST_TITLE)
        title = QRectF(body.left() + 12, body.top() + 2, body.width() - 24, max(_TITLE, size))
        style.draw_text(painter, title, self.annotation.title, colours.faint_text, size=size, bold=True)

    def _draw_summary(self, painter: QPainter, inner: QRectF) -> None:
        if (text_size := _text_size(painter, _LARGEST_TEXT)) > style.TEXT_SIZE:
            _draw_beginning(painter, inner, self.annotation.title, text_size, style.CENTRE)
            return
        colours, count = theme.current(), len(self.members)
        below = QRectF(inner.left(), inner.bottom() - 18, inner.width(), 18)
        size = ngettext("{count} node", "{count} nodes", count).format(count=count)
        style.draw_wrapped(painter, inner.adjusted(0, 0, 0, -16), self.annotation.title, colours.text)
        style.draw_text(painter, below, size, colours.faint_text, style.CENTRE, 12)


class BlockImageItem(BoxItem):
    """The picture that follows the pointer while a block is dragged from the palette."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title
        self._reshape(NodeShape("box"))

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        colours, body = theme.current(), self.form.body
        painter.setPen(style.pen(colours.accent, 1.5, dashed=True))
        painter.setBrush(style.brush(colours.surface))
        painter.drawRoundedRect(body, 10, 10)
        style.draw_wrapped(painter, body.adjusted(6, 2, -6, -2), self._title, colours.text)
