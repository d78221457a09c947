"""The list of node kinds and blocks, which the user drags to the canvas."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPoint, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QFontMetrics,
    QIcon,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPixmap,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QLabel,
    QListView,
    QListWidget,
    QListWidgetItem,
    QStyleOptionGraphicsItem,
)

from apstudio import theme
from apstudio.canvas import style
from apstudio.canvas.gestures.adding import drop_block
from apstudio.canvas.interactive_view import Canvas
from apstudio.canvas.items.annotations import BlockImageItem
from apstudio.canvas.items.base import BoxItem
from apstudio.canvas.items.node import create_node_item
from apstudio.canvas.items.shapes import NodeShape, outline
from apstudio.formats.projects.block_files import BlockFile, built_in_blocks
from apstudio.i18n import N_, _
from apstudio.model.copying.blocks import Block
from apstudio.model.diagram import Diagram
from apstudio.model.elements import Node
from apstudio.model.kinds import Kind
from apstudio.style import blank_pixmap, plain_tooltip
from apstudio.text_utils import truncate
from apstudio.theme import blend
from apstudio.widgets import ENTER_KEYS

_ICON = QSize(28, 20)
# The room that the style takes round an icon and its caption.
_MARGINS = 11
_ROW_PADDING = 4
_DRAG_IMAGE_ZOOM = 0.6
_MAX_CAPTION_LINES = 3
# A word with more letters is condensed, so that the palette does not take space from the canvas.
_MAX_WORD_LENGTH = 15
_STRETCHES = range(100, 60, -4)
_MAX_HELP = 400
_SECTIONS = {
    N_("Structures"): ("coder", "associative", "buffer", "difference", "number"),
    N_("Learning"): ("row_coder", "picture_coder", "classifier"),
}
"""The names of the node kinds under each heading. The remaining kinds go under "Other networks"."""


class Palette(QListWidget):
    """The list of node kinds and blocks to drag to the canvas.

    It tracks the mouse itself, because `QDrag` would block in its own event loop.
    """

    kind_activated = Signal(str)
    block_activated = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._dragged: Kind | Block | None = None
        self._start = QPoint()
        self._drag_image: QLabel | None = None
        self.setAccessibleName(_("Palette"))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setIconSize(_ICON)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 0.9)
        self.setFont(font)
        self.setWordWrap(True)
        self.viewport().setCursor(Qt.CursorShape.OpenHandCursor)
        self._kinds: tuple[Kind, ...] = ()
        self._files: Sequence[BlockFile] = ()
        self._entries: list[Kind | Block | None] = []
        """The node kind or block that each row adds. A heading and an unreadable block file add nothing."""
        self.set_diagram(Diagram())
        theme.changed.connect(self._draw_icons)

    def set_diagram(self, diagram: Diagram) -> None:
        """List the node kinds that the diagram accepts and, for a project, ready-made groups (blocks)."""
        self._diagram = diagram
        if diagram.kinds != self._kinds:
            self._kinds = diagram.kinds
            self._fill()

    def set_block_files(self, files: Sequence[BlockFile]) -> None:
        if files != self._files:
            self._files, scrolled = files, self.verticalScrollBar().value()
            self._fill()
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scrolled)

    def block_file(self, row: int) -> BlockFile | None:
        """Return the file of the user's block in this row, or None for any other row."""
        index = row - (self.count() - len(self._files))
        return self._files[index] if row >= 0 and index >= 0 and not self._diagram.compact else None

    def _fill(self) -> None:
        self.clear()
        self._entries = []
        if self._diagram.compact:
            self._add_kinds(self._kinds)
        else:
            remaining = {kind.name: kind for kind in self._kinds}
            for title, names in _SECTIONS.items():
                self._add_heading(_(title))
                self._add_kinds([remaining.pop(name) for name in names if name in remaining])
            self._add_heading(_("Other networks"))
            self._add_kinds(list(remaining.values()))
            self._add_heading(_("Blocks"), _("To add your own, right-click a group on the canvas."))
            advice = _("Drag it to the canvas, or onto a node to join it there.")
            for block in built_in_blocks(self._diagram):
                self._add_entry(block, block.title, block.title, block.help, advice)
            for file in self._files:
                details = (file.block.help, advice) if file.block else (file.error,)
                self._add_entry(file.block, file.title, file.title, *details)
        self._fit_items()
        self._draw_icons()

    def _add_heading(self, title: str, help_text: str = "") -> None:
        self._add_entry(None, title, help_text or title)
        heading = self.item(self.count() - 1)
        heading.setFlags(Qt.ItemFlag.NoItemFlags)
        heading.setTextAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom)

    def _add_kinds(self, kinds: Sequence[Kind]) -> None:
        advice = _("Drag it to the canvas, or double-click.")
        for kind in kinds:
            self._add_entry(kind, _(kind.title), _(kind.title), _(kind.help), advice)

    def _add_entry(self, entry: Kind | Block | None, title: str, *help_lines: str) -> None:
        item = QListWidgetItem(title, self)
        item.setToolTip(plain_tooltip(*(truncate(line, _MAX_HELP) for line in help_lines)))
        self._entries.append(entry)

    def _draw_icons(self) -> None:
        colours = theme.current()
        for row, entry in enumerate(self._entries):
            if isinstance(entry, Kind):
                self.item(row).setIcon(_icon(entry, colours.series_colour(self._kinds.index(entry))))
            elif entry or self.block_file(row):
                self.item(row).setIcon(_block_icon(colours.accent if entry else colours.warning, not entry))

    def sizeHint(self) -> QSize:
        words = (word for kind in self._kinds for word in _(kind.title).split())
        widest = max(map(self.fontMetrics().horizontalAdvance, words), default=0)
        widest = min(widest, self.fontMetrics().horizontalAdvance("x" * _MAX_WORD_LENGTH))
        width = _ICON.width() + widest + _MARGINS + self.verticalScrollBar().sizeHint().width()
        return QSize(width, 2 * _ICON.height() * self.count())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_items()

    def _fit_items(self) -> None:
        """Size each entry to the list's width and its wrapped caption, condensing words that are too wide."""
        width = self.viewport().width()
        for item in map(self.item, range(self.count())):
            room, font = width - _MARGINS - (_ICON.width() if item.flags() else 0), self.font()
            font.setBold(not item.flags())
            for stretch in _STRETCHES:
                font.setStretch(stretch)
                if all(QFontMetrics(font).horizontalAdvance(word) < room - 2 for word in item.text().split()):
                    break
            item.setFont(font)
            metrics = QFontMetrics(font)
            caption = metrics.boundingRect(0, 0, room, 0, Qt.TextFlag.TextWordWrap, item.text())
            height = min(caption.height(), _MAX_CAPTION_LINES * metrics.lineSpacing())
            item.setSizeHint(QSize(width, max(height, _ICON.height()) + _ROW_PADDING))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._end_drag()
        self._start = event.position().toPoint()
        if event.button() == Qt.MouseButton.LeftButton:
            self._dragged = self._entry_at(self._start)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = event.position().toPoint()
        far = (position - self._start).manhattanLength() >= QApplication.startDragDistance()
        if self._dragged and (self._drag_image or far):
            self._show_drag_image(self._dragged, self.viewport().mapToGlobal(position))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        entry, position = self._dragged, self.viewport().mapToGlobal(event.position().toPoint())
        self._end_drag()
        if entry and (canvas := _canvas_at(position)):
            self.clearSelection()
            canvas.setFocus()
            position = canvas.viewport().mapFromGlobal(position)
            if isinstance(entry, Kind):
                canvas.add_node(entry.name, position)
            else:
                drop_block(canvas, entry, position)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._activate(self._entry_at(event.position().toPoint()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._end_drag()
        elif event.key() in ENTER_KEYS and self.currentRow() >= 0:
            self._activate(self._entries[self.currentRow()])
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._end_drag()
        super().focusOutEvent(event)

    def _activate(self, entry: Kind | Block | None) -> None:
        if isinstance(entry, Kind):
            self.kind_activated.emit(entry.name)
        elif entry:
            self.block_activated.emit(entry)

    def _entry_at(self, position: QPoint) -> Kind | Block | None:
        index = self.indexAt(position)
        return self._entries[index.row()] if index.isValid() else None

    def _show_drag_image(self, entry: Kind | Block, position: QPoint) -> None:
        # The drag image appears in the window of the canvas under the pointer, or else in the palette's.
        canvas = _canvas_at(position)
        window = (canvas or self).window()
        if self._drag_image is None:
            self._drag_image = QLabel()
            self._drag_image.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        if self._drag_image.parent() is not window:
            self._drag_image.setParent(window)
        zoom = canvas.zoom if canvas else _DRAG_IMAGE_ZOOM
        item: BoxItem
        if isinstance(entry, Kind):
            node_id = canvas.editor.diagram.unique_id(entry.abbreviation) if canvas else entry.abbreviation
            node = Node(node_id, entry, "", 0, self._diagram.unique_label(entry))
            item = create_node_item(node, self._diagram)
        else:
            item = BlockImageItem(entry.title)
        self._drag_image.setPixmap(_render_item(item, zoom, self.devicePixelRatioF()))
        self._drag_image.adjustSize()
        self._drag_image.move(window.mapFromGlobal(position) + (item.rect().topLeft() * zoom).toPoint())
        self._drag_image.show()

    def _end_drag(self) -> None:
        if self._drag_image:
            self._drag_image.hide()
            self._drag_image.deleteLater()
        self._dragged = self._drag_image = None


def _canvas_at(position: QPoint) -> Canvas | None:
    widget = QApplication.widgetAt(position)
    parent = widget.parent() if widget else None
    return parent if isinstance(parent, Canvas) and widget is parent.viewport() else None


def _render_item(item: BoxItem, zoom: float, pixel_ratio: float) -> QPixmap:
    pixmap = blank_pixmap((item.rect().size() * zoom).toSize(), pixel_ratio)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setOpacity(0.75)
        painter.scale(zoom, zoom)
        painter.translate(-item.rect().topLeft())
        item.paint(painter, QStyleOptionGraphicsItem())
    return pixmap


def _icon(kind: Kind, colour: str) -> QIcon:
    colours = theme.current()
    form = NodeShape(kind.shape, 52, 52) if kind.shape == "circle" else NodeShape(kind.shape)

    def draw(painter: QPainter) -> None:
        scale = (_ICON.width() - 3) / NodeShape(kind.shape).body.width()
        painter.scale(scale, scale)
        painter.setPen(style.pen(colour, 1.4 / scale))
        painter.setBrush(QColor(blend(colour, colours.surface, 0.15)))
        painter.drawPath(outline(form))
        size = style.fitting_size(kind.abbreviation, 0.92 * form.body.width(), 56, bold=True)
        style.draw_text(painter, form.body, kind.abbreviation, colours.text, style.CENTRE, size, True)

    return _paint_icon(draw)


def _block_icon(colour: str, is_broken: bool) -> QIcon:
    def draw(painter: QPainter) -> None:
        frame = QRectF(-12.5, -8.5, 25, 17)
        painter.setPen(style.pen(colour, 1, dashed=True))
        painter.drawRoundedRect(frame, 3, 3)
        if is_broken:
            style.draw_text(painter, frame, "!", colour, style.CENTRE, 15, True)
            return
        painter.setPen(style.pen(colour, 1.2))
        painter.setBrush(QColor(blend(colour, theme.current().surface, 0.15)))
        painter.drawLine(-2, 0, 2, 0)
        for left in (-9, 2):
            painter.drawRect(left, -3, 7, 6)

    return _paint_icon(draw)


def _paint_icon(draw: Callable[[QPainter], None]) -> QIcon:
    icon = QIcon()
    for pixel_ratio in (1, 2, 3):
        pixmap = blank_pixmap(_ICON, pixel_ratio)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(_ICON.width() / 2, _ICON.height() / 2)
            draw(painter)
        icon.addPixmap(pixmap)
        icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon
