"""Drag gestures. Each lasts from a press to its release, and edits the diagram only at the release."""

from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QGraphicsRectItem

from apstudio import theme
from apstudio.canvas import style
from apstudio.canvas.diagram_view import DiagramView
from apstudio.canvas.items.annotations import GroupItem
from apstudio.canvas.items.base import BoxItem, CanvasItem
from apstudio.canvas.items.link import LinkItem
from apstudio.canvas.items.shapes import to_qt
from apstudio.model.arranging.alignment import snap_point
from apstudio.style import faded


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
            self.update_preview()

    def update_preview(self) -> None:
        """Preview what releasing the button at the current position would do."""

    def press_key(self, event: QKeyEvent) -> None:
        """Handle a key other than Esc that is pressed during the gesture."""

    def press_other_button(self) -> None:
        """Handle a second mouse button that is pressed while the first is held."""

    def finish(self) -> None:
        """Complete the gesture when the mouse button is released."""

    def cancel(self) -> None:
        """Abandon the gesture and restore the state from before the press."""


class PanGesture(Gesture):
    cursor = Qt.CursorShape.ClosedHandCursor
    scrolls = False

    def move(self, position: QPoint) -> None:
        by, self.position = position - self.position, position
        if not by.isNull():
            self.canvas.pan(by)


class GateClickGesture(Gesture):
    cursor = Qt.CursorShape.PointingHandCursor
    scrolls = False

    def __init__(self, canvas: DiagramView, start: QPoint, item: LinkItem) -> None:
        super().__init__(canvas, start)
        self._item = item

    def finish(self) -> None:
        if self.canvas.hit_at(self.position) == ("gate", self._item, ""):
            self.canvas.gate_clicked.emit(self._item.link.serial)


class MoveGesture(Gesture):
    """Drags the selected items. A click without a drag selects only the item under the pointer."""

    def __init__(self, canvas: DiagramView, start: QPoint, pressed: CanvasItem) -> None:
        super().__init__(canvas, start)
        self._pressed = pressed
        if not pressed.selected:
            self.scene.select([pressed])
        self._start_centres = {item: item.centre for item in self.scene.movable_items(self.scene.selection)}
        leading = self.scene.movable_items([pressed]) or self._start_centres
        self._lead = next((item.centre for item in leading), 0j)
        self._drag_started = False

    def update_preview(self) -> None:
        if not self._drag_started:
            self._drag_started = True
            self.scene.set_dragged(self._start_centres)
        by = self.point - self.origin
        by = complex(round(by.real), round(by.imag))
        if self.canvas.snapping:
            by = snap_point(self._lead + by) - self._lead
        self.scene.move({item: home + by for item, home in self._start_centres.items()})

    def finish(self) -> None:
        if not self.dragged:
            self.scene.select([self._pressed])
            return
        self.scene.set_dragged(())
        moved = [item for item, home in self._start_centres.items() if item.centre != home]
        if moved and not self.canvas.edits.drop(moved, self.canvas.grid_step):
            self.cancel()

    def cancel(self) -> None:
        self.scene.set_dragged(())
        self.scene.move({item: home for item, home in self._start_centres.items() if item.scene()})


class RubberBandGesture(Gesture):
    """Selects what the rectangle touches. It must contain a link's midpoint or a whole expanded group."""

    def __init__(self, canvas: DiagramView, start: QPoint, adding: bool) -> None:
        super().__init__(canvas, start)
        self._before = set(self.scene.selection)
        self._kept = self._before if adding else set()
        self._band = QGraphicsRectItem(QRectF(to_qt(self.origin), to_qt(self.origin)))
        self._band.setPen(style.pen(theme.current().accent, 0))
        self._band.setBrush(faded(theme.current().accent, 0.1))
        self._band.setZValue(2)
        self.scene.addItem(self._band)
        self.scene.select(self._kept)

    def update_preview(self) -> None:
        area = QRectF(to_qt(self.origin), to_qt(self.point)).normalized()
        self._band.setRect(area)
        self.scene.select(
            self._kept | {item for item in self.scene.items_in(area) if _is_in_rubber_band(item, area)}
        )

    def finish(self) -> None:
        self.scene.removeItem(self._band)

    def cancel(self) -> None:
        self.finish()
        self.scene.select(item for item in self._before if item.scene())


def _is_in_rubber_band(item: CanvasItem, area: QRectF) -> bool:
    if isinstance(item, LinkItem):
        return area.contains(to_qt(item.curve.at(0.5)))
    if isinstance(item, GroupItem) and not item.annotation.collapsed:
        return area.contains(item.box())
    return isinstance(item, BoxItem) and area.intersects(item.box())
