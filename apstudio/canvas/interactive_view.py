"""The canvas widget, which handles the mouse and the keyboard."""

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QHelpEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QToolTip

from apstudio.canvas.controls.hint import tooltip_html
from apstudio.canvas.diagram_view import DiagramView
from apstudio.canvas.editing.editor import Editor
from apstudio.canvas.gestures import keys
from apstudio.canvas.gestures.dragging import (
    GateClickGesture,
    Gesture,
    MoveGesture,
    PanGesture,
    RubberBandGesture,
)
from apstudio.canvas.gestures.linking import DrawLinkGesture, MoveLinkEndGesture
from apstudio.canvas.gestures.weight_entry import WeightEntry
from apstudio.canvas.items.link import LinkItem
from apstudio.canvas.items.node import NodeItem
from apstudio.canvas.scene.hit_testing import Hit
from apstudio.canvas.zoomable_view import Viewpoint
from apstudio.i18n import N_, _

_ADDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
_EDGE = 14
_FASTEST_SCROLL = 40
# The view scrolls only after the pointer has stayed at its edge for this many ticks of the timer.
_SCROLL_DELAY = 12
# The pointer must also have come this many pixels toward that edge, or have left the view.
_SCROLL_APPROACH = 40
_HOVER_DELAY_MS = 120
_ON_END = (Qt.CursorShape.SizeAllCursor, N_("Drag to move this end of the link to another node."))
_HOVER = {
    "head": _ON_END,
    "tail": _ON_END,
    "port": (Qt.CursorShape.CrossCursor, N_("Drag to a node to draw a link.")),
    "gate": (Qt.CursorShape.PointingHandCursor, N_("Click to open or shut this link for the next clock.")),
}
_GATE_IN_CHART = N_("Click to open or shut this link in the selected columns of the timing chart.")


class Canvas(DiagramView):
    menu_requested = Signal(QPoint)

    def __init__(self) -> None:
        # This comes first, because the base class's constructor already calls `_on_view_changed`.
        self._gesture: Gesture | None = None
        super().__init__()
        self._button = Qt.MouseButton.NoButton
        self._space_held = False
        self._advice = ""
        self.gates_edit_chart = False
        """Whether clicking a link's gate edits the timing chart, and not the next clock's actions."""
        self._autoscroll_timer = QTimer(self, interval=25)
        self._autoscroll_timer.timeout.connect(self._autoscroll)
        self._ticks_at_edge = 0
        # Without the delay, links would flash as the pointer passes over nodes.
        self._hover_timer = QTimer(self, singleShot=True, interval=_HOVER_DELAY_MS)
        self._hover_timer.timeout.connect(self._highlight_hovered)
        self._pointer = QPoint()
        self._weight_entry = WeightEntry(self)
        self.viewport().setMouseTracking(True)

    def set_editor(self, editor: Editor, viewpoint: Viewpoint | None = None) -> None:
        self._cancel_gesture()
        super().set_editor(editor, viewpoint)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._gesture and event.button() != self._button:
            self._gesture.press_other_button()
            return
        self._cancel_gesture()
        self._clear_hover()
        self._weight_entry.finish()
        # A panel that opens for the new selection must not rescale the view under the pointer.
        self.fitted, self.kept = False, None
        self._button = event.button()
        self._gesture = self._gesture_for(event)
        if self._gesture:
            self.viewport().setCursor(self._gesture.cursor)
            self._ticks_at_edge = 0
            self._autoscroll_timer.start()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self._gesture:
            return
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            hit = self.hit_at(event.pos())
            if not (hit and hit.item.selected):
                self.diagram_scene.select([hit.item] if hit else [])
        self.menu_requested.emit(event.globalPos())

    def _autoscroll(self) -> None:
        gesture = self._gesture
        if gesture is None:
            self._autoscroll_timer.stop()
        elif gesture.dragged and gesture.scrolls:
            at, start, size = gesture.position, gesture.start, self.viewport().size()
            by = QPoint(
                _autoscroll_step(at.x(), start.x(), size.width()),
                _autoscroll_step(at.y(), start.y(), size.height()),
            )
            self._ticks_at_edge = 0 if by.isNull() else self._ticks_at_edge + 1
            if self._ticks_at_edge > _SCROLL_DELAY:
                self.pan(by)

    def _gesture_for(self, event: QMouseEvent) -> Gesture | None:
        position, adding = event.position().toPoint(), bool(event.modifiers() & _ADDING)
        if event.button() == Qt.MouseButton.MiddleButton or self._space_held:
            return PanGesture(self, position)
        if event.button() != Qt.MouseButton.LeftButton:
            return None
        match self.hit_at(position):
            case Hit("port", NodeItem() as node, port):
                return DrawLinkGesture(self, position, node, port)
            case Hit("gate", LinkItem() as link) if not adding:
                return GateClickGesture(self, position, link)
            case Hit("head" | "tail" as part, LinkItem() as link) if not adding:
                return MoveLinkEndGesture(self, position, link, part == "head")
            case Hit(item=item) if adding:
                self.diagram_scene.select(self.diagram_scene.selection ^ {item})
                return None
            case Hit(item=item):
                return MoveGesture(self, position, item)
        return RubberBandGesture(self, position, adding)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers() & _ADDING
        match self.hit_at(event.position().toPoint()):
            case Hit("node" | "annotation", item) if plain and not self._space_held:
                self.activate(item)
            case _:
                self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._gesture:
            self._gesture.move(event.position().toPoint())
        else:
            self._update_cursor(event.position().toPoint())
            self._pointer = event.position().toPoint()
            if not self._hover_timer.isActive():
                self._hover_timer.start()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._gesture and event.button() == self._button:
            self._gesture.move(event.position().toPoint())
            gesture, self._gesture = self._gesture, None
            self._update_cursor(event.position().toPoint())
            gesture.finish()

    def _update_cursor(self, position: QPoint) -> None:
        hit = self.hit_at(position)
        cursor, advice = _HOVER.get(hit.part if hit else "", (Qt.CursorShape.ArrowCursor, ""))
        if hit and hit.part == "gate" and self.gates_edit_chart:
            advice = _GATE_IN_CHART
        self.viewport().setCursor(Qt.CursorShape.OpenHandCursor if self._space_held else cursor)
        if advice and advice != self._advice:
            self.status.emit(_(advice))
        self._advice = advice

    def _highlight_hovered(self) -> None:
        hit = self.hit_at(self._pointer)
        self.diagram_scene.set_hovered(hit.item if hit else None)

    def _clear_hover(self) -> None:
        self._hover_timer.stop()
        self.diagram_scene.set_hovered(None)

    def leaveEvent(self, event: QEvent) -> None:
        self._clear_hover()
        super().leaveEvent(event)

    def event(self, event: QEvent) -> bool:
        # During a drag, keys go to the gesture and do not trigger the window's shortcuts.
        if self._gesture and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if self._gesture and key == Qt.Key.Key_Escape:
            self._cancel_gesture()
        elif self._gesture:
            self._gesture.press_key(event)
        elif self._weight_entry.handle_key(event):
            return
        elif key == Qt.Key.Key_Escape:
            self.diagram_scene.select([])
        elif key == Qt.Key.Key_Space:
            self._hold_space(True)
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.delete_selection()
        elif not keys.handle_key(self, event):
            super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self._hold_space(False)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.update_link_bar()
        super().focusInEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.update_link_bar()
        self._cancel_gesture()
        self._hold_space(False)
        self._weight_entry.finish()
        super().focusOutEvent(event)

    def _hold_space(self, held: bool) -> None:
        self._space_held = held
        self.viewport().setCursor(Qt.CursorShape.OpenHandCursor if held else Qt.CursorShape.ArrowCursor)

    def _cancel_gesture(self) -> None:
        if gesture := self._gesture:
            self._gesture = None
            gesture.cancel()
            self.viewport().unsetCursor()

    def _on_diagram_changed(self) -> None:
        self._cancel_gesture()
        super()._on_diagram_changed()

    def _on_view_changed(self) -> None:
        super()._on_view_changed()
        if self._gesture:
            self._gesture.move(self._gesture.position)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            hit = self.hit_at(event.pos())
            QToolTip.showText(event.globalPos(), tooltip_html(hit) if hit else "", self.viewport())
            return True
        return super().viewportEvent(event)


def _autoscroll_step(position: int, start: int, length: int) -> int:
    """Return how many pixels to scroll on one axis while a drag from `start` is at or past an edge."""
    past = max(0, _EDGE - position) - max(0, position - length + _EDGE)
    approach = start - position if past > 0 else position - start
    if approach < _SCROLL_APPROACH and 0 <= position < length:
        return 0
    return max(-_FASTEST_SCROLL, min(_FASTEST_SCROLL, past))
