"""The list of node kinds, from which the user drags new nodes to the canvas."""

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QIcon, QKeyEvent, QMouseEvent, QPainter, QPixmap, QResizeEvent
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
from apstudio.canvas.items.node import NodeItem, create_node_item
from apstudio.canvas.items.shapes import NodeShape, outline
from apstudio.canvas.view import Canvas
from apstudio.i18n import _
from apstudio.model.diagram import Diagram
from apstudio.model.elements import Node
from apstudio.model.kinds import Kind
from apstudio.theme import blend

_ICON = QSize(42, 24)
_PADDING = 8
_DRAG_IMAGE_ZOOM = 0.6


class Palette(QListWidget):
    """The palette tracks the mouse itself, because `QDrag` would block in its own event loop."""

    kind_activated = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._dragged_kind: Kind | None = None
        self._start = QPoint()
        self._drag_image: QLabel | None = None
        self.setAccessibleName(_("Palette"))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setIconSize(_ICON)
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setFlow(QListView.Flow.TopToBottom)
        self.setWrapping(False)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 0.9)
        self.setFont(font)
        self.setWordWrap(True)
        self.viewport().setCursor(Qt.CursorShape.OpenHandCursor)
        self._kinds: tuple[Kind, ...] = ()
        self.set_diagram(Diagram())
        theme.changed.connect(self._draw_icons)

    def set_diagram(self, diagram: Diagram) -> None:
        """List the node kinds that this diagram accepts."""
        self._diagram = diagram
        if diagram.kinds == self._kinds:
            return
        self._kinds = diagram.kinds
        self.clear()
        for kind in self._kinds:
            entry = QListWidgetItem(_(kind.title), self)
            entry.setToolTip(f"{_(kind.help)}\n{_('Drag it to the canvas, or double-click.')}")
        self._fit_items()
        self._draw_icons()

    def _draw_icons(self) -> None:
        for row, kind in enumerate(self._kinds):
            self.item(row).setIcon(_icon(kind, style.kind_colour(kind, self._kinds)))

    def sizeHint(self) -> QSize:
        words = (word for kind in self._kinds for word in _(kind.title).split())
        widest = max(map(self.fontMetrics().horizontalAdvance, words), default=0)
        width = max(_ICON.width(), widest) + self.verticalScrollBar().sizeHint().width() + _PADDING
        return QSize(width, 2 * _ICON.height() * self.count())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_items()

    def _fit_items(self) -> None:
        """Make each entry as wide as the list, and as high as its icon and its wrapped caption."""
        width = self.viewport().width()
        for item in map(self.item, range(self.count())):
            caption = self.fontMetrics().boundingRect(
                0, 0, width - _PADDING, 0, Qt.TextFlag.TextWordWrap, item.text()
            )
            item.setSizeHint(QSize(width, _ICON.height() + caption.height() + _PADDING + 2))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._end_drag()
        self._start = event.position().toPoint()
        if event.button() == Qt.MouseButton.LeftButton:
            self._dragged_kind = self._kind_at(self._start)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = event.position().toPoint()
        far = (position - self._start).manhattanLength() >= QApplication.startDragDistance()
        if self._dragged_kind and (self._drag_image or far):
            self._show_drag_image(self._dragged_kind, self.viewport().mapToGlobal(position))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        kind, position = self._dragged_kind, self.viewport().mapToGlobal(event.position().toPoint())
        self._end_drag()
        if kind and (canvas := _canvas_at(position)):
            self.clearSelection()
            canvas.setFocus()
            canvas.add_node(kind.name, canvas.viewport().mapFromGlobal(position))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if kind := self._kind_at(event.position().toPoint()):
            self.kind_activated.emit(kind.name)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._end_drag()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentRow() >= 0:
            self.kind_activated.emit(self._kinds[self.currentRow()].name)
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._end_drag()
        super().focusOutEvent(event)

    def _kind_at(self, position: QPoint) -> Kind | None:
        index = self.indexAt(position)
        return self._kinds[index.row()] if index.isValid() else None

    def _show_drag_image(self, kind: Kind, position: QPoint) -> None:
        # The palette may float in its own window, but the drag image must appear in the canvas's window.
        canvas = _canvas_at(position)
        window = (canvas or self).window()
        if self._drag_image is None:
            self._drag_image = QLabel()
            self._drag_image.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        if self._drag_image.parent() is not window:
            self._drag_image.setParent(window)
        zoom = canvas.zoom if canvas else _DRAG_IMAGE_ZOOM
        node_id = canvas.editor.diagram.unique_id(kind.abbreviation) if canvas else kind.abbreviation
        item = create_node_item(Node(node_id, kind, "", 0, self._diagram.unique_label(kind)), self._diagram)
        self._drag_image.setPixmap(_render_item(item, zoom, self.devicePixelRatioF()))
        self._drag_image.adjustSize()
        self._drag_image.move(window.mapFromGlobal(position) + (item.rect().topLeft() * zoom).toPoint())
        self._drag_image.show()

    def _end_drag(self) -> None:
        if self._drag_image:
            self._drag_image.hide()
            self._drag_image.deleteLater()
        self._dragged_kind = self._drag_image = None


def _canvas_at(position: QPoint) -> Canvas | None:
    widget = QApplication.widgetAt(position)
    parent = widget.parent() if widget else None
    return parent if isinstance(parent, Canvas) and widget is parent.viewport() else None


def _render_item(item: NodeItem, zoom: float, pixel_ratio: float) -> QPixmap:
    pixmap = style.blank_pixmap((item.rect().size() * zoom).toSize(), pixel_ratio)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setOpacity(0.75)
        painter.scale(zoom, zoom)
        painter.translate(-item.rect().topLeft())
        item.paint(painter, QStyleOptionGraphicsItem())
    return pixmap


def _icon(kind: Kind, colour: str) -> QIcon:
    colours, form = (
        theme.current(),
        NodeShape(kind.shape, 52, 52) if kind.shape == "circle" else NodeShape(kind.shape),
    )
    icon = QIcon()
    for pixel_ratio in (1, 2, 3):
        pixmap = style.blank_pixmap(_ICON, pixel_ratio)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(_ICON.width() / 2, _ICON.height() / 2)
            scale = (_ICON.width() - 3) / NodeShape(kind.shape).body.width()
            painter.scale(scale, scale)
            painter.setPen(style.pen(colour, 1.4 / scale))
            painter.setBrush(QColor(blend(colour, colours.surface, 0.15)))
            painter.drawPath(outline(form))
            style.draw_text(painter, form.body, kind.abbreviation, colours.text, style.CENTRE, 48, True)
        icon.addPixmap(pixmap)
        icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon
