"""Drag gestures. Each lasts from a press to its release, and edits the diagram only at the release."""

from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QApplication, QGraphicsRectItem

from apstudio import theme
from apstudio.canvas import style
from apstudio.canvas.diagram_view import DiagramView
from apstudio.canvas.items.base import Body, Item
from apstudio.canvas.items.link import LinkItem
from apstudio.canvas.items.marks import GroupItem
from apstudio.canvas.items.shapes import to_qt
from apstudio.model.arranging.aligning import snapped


class Gesture:
    cursor = Qt.CursorShape.ArrowCursor
    scrolls = True
    """Whether the view scrolls when the pointer is dragged past its edge."""

    def __init__(self, canvas: DiagramView, start: QPoint) -> None:
        self.canvas = canvas
        self.scene = canvas.diagram_scene
        self.start = self.position = start
        self.origin = canvas.scene_point(start)
        self.dragged = False
        """Whether the pointer has moved far enough to count as a drag and not a click."""

    @property
    def point(self) -> complex:
        return self.canvas.scene_point(self.position)

    def move(self, position: QPoint) -> None:
        self.position = position
        self.dragged |= (position - self.start).manhattanLength() >= QApplication.startDragDistance() / 2
        if self.dragged:
            self.follow()

    def follow(self) -> None:
        """Preview what releasing the button at the current position would do."""

    def press_key(self, event: QKeyEvent) -> None:
        """Handle a key other than Esc that is pressed during the gesture."""

    def press_other_button(self) -> None:
        """Handle a second mouse button that is pressed while the first is held."""

    def finish(self) -> None:
        """Complete the gesture when the mouse button is released."""

    def cancel(self) -> None:
        """Abandon the gesture and restore the state from before the press."""


class Pan(Gesture):
    cursor = Qt.CursorShape.ClosedHandCursor
    scrolls = False

    def move(self, position: QPoint) -> None:
        by, self.position = position - self.position, position
        if not by.isNull():
            self.canvas.pan(by)


class ClickGate(Gesture):
    cursor = Qt.CursorShape.PointingHandCursor
    scrolls = False

    def __init__(self, canvas: DiagramView, start: QPoint, item: LinkItem) -> None:
        super().__init__(canvas, start)
        self._item = item

    def finish(self) -> None:
        if self.canvas.hit_at(self.position) == ("gate", self._item, ""):
            self.canvas.gate_clicked.emit(self._item.link.serial)


class Move(Gesture):
    """Drags what is selected. A click with no drag selects just the item pressed."""

    def __init__(self, canvas: DiagramView, start: QPoint, pressed: Item) -> None:
        super().__init__(canvas, start)
        self._pressed = pressed
        if not pressed.selected:
            self.scene.select([pressed])
        self._homes = {item: item.centre for item in self.scene.movers(self.scene.selection)}
        leaders = self.scene.movers([pressed]) or self._homes
        self._lead = next((item.centre for item in leaders), 0j)
        self._lifted = False

    def follow(self) -> None:
        if not self._lifted:
            self._lifted = True
            self.scene.lift(self._homes)
        by = self.point - self.origin
        by = complex(round(by.real), round(by.imag))
        if self.canvas.snapping:
            by = snapped(self._lead + by) - self._lead
        self.scene.move({item: home + by for item, home in self._homes.items()})

    def finish(self) -> None:
        if not self.dragged:
            self.scene.select([self._pressed])
            return
        self.scene.lift(())
        moved = {item: item.centre for item, home in self._homes.items() if item.centre != home}
        if moved and not self.canvas.edits.move(moved):
            self.cancel()

    def cancel(self) -> None:
        self.scene.lift(())
        self.scene.move({item: home for item, home in self._homes.items() if item.scene()})


class RubberBand(Gesture):
    """Selects the nodes that the rectangle touches, and the links whose midpoint it contains."""

    def __init__(self, canvas: DiagramView, start: QPoint, adding: bool) -> None:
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
    if isinstance(item, GroupItem) and not item.mark.collapsed:
        return area.contains(item.box())
    return isinstance(item, Body) and area.intersects(item.box())
