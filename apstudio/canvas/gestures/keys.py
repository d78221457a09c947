"""Keyboard control of the canvas: arrows nudge, pan and select, Enter opens, and typing adds a node."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent

from apstudio.canvas.diagram_view import DiagramView
from apstudio.canvas.gestures.adding import show_add_popup
from apstudio.canvas.items.base import BoxItem
from apstudio.canvas.items.link import LinkItem
from apstudio.canvas.items.shapes import from_qt
from apstudio.i18n import _
from apstudio.model.arranging.alignment import GRID_SIZE
from apstudio.widgets import ENTER_KEYS

Modifier = Qt.KeyboardModifier
_DIRECTIONS: dict[int, complex] = {
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_Up: -1j,
    Qt.Key.Key_Down: 1j,
}
_NUDGE = 5


def handle_key(canvas: DiagramView, event: QKeyEvent) -> bool:
    """Act on a key press, and return whether the canvas used it."""
    selection, modifiers = canvas.diagram_scene.selection, event.modifiers()
    shifted = bool(modifiers & Modifier.ShiftModifier)
    if direction := _DIRECTIONS.get(event.key()):
        if modifiers & Modifier.ControlModifier:
            _select_toward(canvas, direction, adding=shifted)
        else:
            _nudge(canvas, direction * (GRID_SIZE if shifted or canvas.snapping else _NUDGE))
    elif event.key() in ENTER_KEYS and len(selection) == 1:
        canvas.activate(next(iter(selection)))
    elif event.text().isalnum() and not modifiers & (Modifier.ControlModifier | Modifier.AltModifier):
        show_add_popup(canvas, event.text())
    else:
        return False
    return True


def _nudge(canvas: DiagramView, by: complex) -> None:
    scene = canvas.diagram_scene
    if movers := scene.movable_items(scene.selection):
        canvas.edits.move_by(dict.fromkeys(movers, by), _("Nudge"), merge=("nudge", frozenset(movers)))
        if len(movers) == 1:
            canvas.show_selection(shrink=False)
    else:
        step = -by / abs(by) * GRID_SIZE
        canvas.pan(QPoint(round(step.real), round(step.imag)))


def _select_toward(canvas: DiagramView, direction: complex, adding: bool) -> None:
    """Select the nearest item in that direction. With no selection, select the one nearest the middle."""
    scene = canvas.diagram_scene
    others = [body for body in scene.boxes() if not body.selected]
    points = [item.centre for item in scene.selection if isinstance(item, BoxItem)]
    points += [item.curve.at(0.5) for item in scene.selection if isinstance(item, LinkItem)]
    if points:
        front = max(points, key=lambda point: (point / direction).real)
        gaps = {body: (body.centre - front) / direction for body in others}
        costs = {body: gap.real + 2 * abs(gap.imag) for body, gap in gaps.items() if gap.real > 0}
    else:
        middle = from_qt(canvas.visible_area().center())
        costs = {body: abs(body.centre - middle) for body in others}
    if costs:
        scene.select({min(costs, key=costs.__getitem__), *(scene.selection if adding else ())})
        canvas.show_selection(shrink=False)
