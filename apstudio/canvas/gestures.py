"""What a drag does. A gesture lasts from a press to its release, and edits the diagram only at the end."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QApplication, QGraphicsRectItem

from apstudio import theme
from apstudio.canvas import style
from apstudio.canvas.item import Item
from apstudio.canvas.link_item import LinkItem
from apstudio.canvas.node_item import NodeItem
from apstudio.canvas.shapes import to_qt

if TYPE_CHECKING:
    from apstudio.canvas.view import Canvas


class Gesture:
    cursor = Qt.CursorShape.ArrowCursor

    def __init__(self, canvas: "Canvas", start: QPoint) -> None:
        self.canvas = canvas
        self.scene = canvas.diagram_scene
        self.start = self.position = start
        self.origin = canvas.scene_point(start)
        self.dragged = False
        """Whether the pointer has gone further than a shaky click does."""

    @property
    def point(self) -> complex:
        return self.canvas.scene_point(self.position)

    def move(self, position: QPoint) -> None:
        self.position = position
        self.dragged |= (position - self.start).manhattanLength() >= QApplication.startDragDistance() / 2
        if self.dragged:
            self.follow()

    def follow(self) -> None:
        """Show what a release here would do."""

    def press_key(self, event: QKeyEvent) -> None:
        """Any key but Esc."""

    def press_other_button(self) -> None:
        """A second button, while the first is held."""

    def finish(self) -> None:
        """The button was released."""

    def cancel(self) -> None:
        """Leave everything as it was before the press."""


class Pan(Gesture):
    cursor = Qt.CursorShape.ClosedHandCursor

    def move(self, position: QPoint) -> None:
        by, self.position = position - self.position, position
        if not by.isNull():
            self.canvas.pan(by)


class ClickGate(Gesture):
    cursor = Qt.CursorShape.PointingHandCursor

    def __init__(self, canvas: "Canvas", start: QPoint, item: LinkItem) -> None:
        super().__init__(canvas, start)
        self._item = item

    def finish(self) -> None:
        if self.canvas.hit_at(self.position) == ("gate", self._item, ""):
            self.canvas.gate_clicked.emit(self._item.link.serial)


class Move(Gesture):
    """Drags the selected nodes. A click with no drag selects just the item pressed."""

    def __init__(self, canvas: "Canvas", start: QPoint, pressed: Item) -> None:
        super().__init__(canvas, start)
        self._pressed = pressed
        if not pressed.selected:
            self.scene.select([pressed])
        self._homes = {item: item.centre for item in self.scene.selection if isinstance(item, NodeItem)}

    def follow(self) -> None:
        by = self.point - self.origin
        by = complex(round(by.real), round(by.imag))
        self.scene.move({item: home + by for item, home in self._homes.items()})

    def finish(self) -> None:
        if not self.dragged:
            self.scene.select([self._pressed])
            return
        moved = {item.node.id: item.centre for item, home in self._homes.items() if item.centre != home}
        if moved and not self.canvas.edits.move_nodes(moved):
            self.cancel()

    def cancel(self) -> None:
        self.scene.move({item: home for item, home in self._homes.items() if item.scene()})


class RubberBand(Gesture):
    """Selects the nodes that it touches, and the links whose middle it holds."""

    def __init__(self, canvas: "Canvas", start: QPoint, adding: bool) -> None:
        super().__init__(canvas, start)
        self._before = set(self.scene.selection)
        self._kept = self._before if adding else set()
        self._band = QGraphicsRectItem(QRectF(to_qt(self.origin), to_qt(self.origin)))
        wash = QColor(theme.current().accent)
        self._band.setPen(style.pen(wash.name(), 0))
        wash.setAlphaF(0.1)
        self._band.setBrush(wash)
        self._band.setZValue(2)
        self.scene.addItem(self._band)
        self.scene.select(self._kept)

    def follow(self) -> None:
        area = QRectF(to_qt(self.origin), to_qt(self.point)).normalized()
        self._band.setRect(area)
        self.scene.select(self._kept | {item for item in self.scene.items_in(area) if _caught(item, area)})

    def finish(self) -> None:
        self.scene.removeItem(self._band)

    def cancel(self) -> None:
        self.finish()
        self.scene.select(item for item in self._before if item.scene())


def _caught(item: Item, area: QRectF) -> bool:
    if isinstance(item, LinkItem):
        return area.contains(to_qt(item.curve.at(0.5)))
    return isinstance(item, NodeItem) and area.intersects(item.form.body.translated(item.pos()))
