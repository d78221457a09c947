"""The canvas: it turns the mouse and keys into gestures, and gestures into edits."""

from collections.abc import Iterable, Mapping
from itertools import islice

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPixmapCache,
    QResizeEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from apstudio.canvas import style
from apstudio.canvas.camera import Camera, Viewpoint
from apstudio.canvas.editor import Editor
from apstudio.canvas.edits import Edits
from apstudio.canvas.gestures import ClickGate, Gesture, Move, Pan, RubberBand
from apstudio.canvas.hint import Hint, draw_welcome, tooltip
from apstudio.canvas.item import Item
from apstudio.canvas.link_bar import LinkBar, link_bar_for
from apstudio.canvas.link_item import LinkItem
from apstudio.canvas.linking import DrawLink
from apstudio.canvas.node_item import NodeItem
from apstudio.canvas.overlay import Overlay
from apstudio.canvas.picking import Hit, pick
from apstudio.canvas.scene import Scene
from apstudio.canvas.shapes import to_qt
from apstudio.i18n import N_, _
from apstudio.model.diagram import Diagram
from apstudio.model.elements import Link, Node
from apstudio.model.layout import free_spots
from apstudio.model.problems import Problem
from apstudio.simulation.snapshot import Snapshot

_ADDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
_ROOM = QRectF(-96, -62, 192, 132)
_PIXMAP_CACHE_KB = 128 * 1024
_HOVER = {
    "port": (Qt.CursorShape.CrossCursor, N_("Drag to a node to draw a link.")),
    "gate": (Qt.CursorShape.PointingHandCursor, N_("Click to open or shut this link for the next clock.")),
}


class Canvas(Camera):
    selection_changed = Signal()
    gate_clicked = Signal(int)
    node_activated = Signal(str)
    status = Signal(str)

    editor: Editor
    diagram_scene: Scene

    def __init__(self, parent: QWidget | None = None) -> None:
        self._gesture: Gesture | None = None
        super().__init__(parent)
        self._button = Qt.MouseButton.NoButton
        self._space_held = False
        self._hovered = ""
        self.link_bar = LinkBar(self)
        self.hint = Hint(self)
        # Qt's default holds fewer cached nodes than one sharp screen shows.
        QPixmapCache.setCacheLimit(max(QPixmapCache.cacheLimit(), _PIXMAP_CACHE_KB))
        self.setAccessibleName(_("Canvas"))
        self.setInteractive(False)
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)
        self.viewport().setMouseTracking(True)
        self.view_changed.connect(self._follow_view)
        self._show(Editor(Diagram()))
        self.setViewportMargins(0, self.link_bar.sizeHint().height() + 4, 0, 0)

    def set_editor(self, editor: Editor, viewpoint: Viewpoint | None = None) -> None:
        """Without a viewpoint, the whole diagram is fitted."""
        self._cancel_gesture()
        self.diagram_scene.detach()
        self.editor.edited.disconnect(self.diagram_scene.refresh_looks)
        self._show(editor)
        if viewpoint:
            self.go_to(viewpoint)
        self.selection_changed.emit()

    def _show(self, editor: Editor) -> None:
        if not (hasattr(self, "editor") and type(editor.diagram) is type(self.editor.diagram)):
            self.link_bar.hide()
            self.link_bar.deleteLater()
            self.link_bar = link_bar_for(editor.diagram, self)
            self.link_bar.setGeometry(0, 0, self.width(), self.viewportMargins().top())
            self.link_bar.show()
        self.editor = editor
        scene = Scene(editor.diagram)
        self.setScene(scene)
        self.diagram_scene = scene
        self.edits = Edits(editor, scene)
        self.edits.refused.connect(self.status)
        self._overlay = Overlay(scene)
        self._empty = not scene.nodes
        editor.edited.connect(scene.refresh_looks)
        scene.selection_changed.connect(self.selection_changed)
        scene.diagram_changed.connect(self._follow_diagram)
        self.fit()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._overlay.show_snapshot(snapshot)

    def show_levels(self, levels: Mapping[str, float]) -> None:
        """The activation of compact nodes."""
        self._overlay.show_levels(levels)

    def show_problems(self, problems: Iterable[Problem]) -> None:
        self._overlay.show_problems(problems)

    def show_armed(self, links: Iterable[int], nodes: Mapping[str, str]) -> None:
        """Signals set by hand for the next clock: the links to open, and a short caption for each node."""
        self._overlay.show_armed(links, nodes)

    def node_point(self, node_id: str) -> QPoint:
        return self.view_point(self.diagram_scene.node_item(node_id).centre)

    def port_point(self, node_id: str, port: str = "") -> QPoint:
        return self.view_point(self.diagram_scene.node_item(node_id).port(port, output=True))

    def gate_point(self, serial: int) -> QPoint:
        """For a link with no gate, its middle."""
        item = self.diagram_scene.links[serial]
        return self.view_point(item.curve.at(0.5) if item.gate is None else item.gate)

    def hit_at(self, position: QPoint) -> Hit | None:
        return pick(self.diagram_scene, self.scene_point(position), self.zoom)

    def selected_nodes(self) -> list[Node]:
        nodes = (item.node for item in self.diagram_scene.selection if isinstance(item, NodeItem))
        return sorted(nodes, key=lambda node: node.serial)

    def selected_links(self) -> list[Link]:
        links = (item.link for item in self.diagram_scene.selection if isinstance(item, LinkItem))
        return sorted(links, key=lambda link: link.serial)

    def select_all(self) -> None:
        self.diagram_scene.select([*self.diagram_scene.nodes.values(), *self.diagram_scene.links.values()])

    def select(self, nodes: Iterable[str] = (), links: Iterable[int] = ()) -> None:
        """Those that are gone are passed over."""
        scene = self.diagram_scene
        chosen: list[Item] = [scene.node_item(name) for name in nodes if name in scene.diagram]
        scene.select(chosen + [scene.links[serial] for serial in links if serial in scene.links])

    def reveal(self, node: str | None = None, link: int | None = None) -> None:
        """Select it and bring it into view. One that is gone clears the selection."""
        scene = self.diagram_scene
        item: Item | None = None if link is None else scene.links.get(link)
        if item is None and node is not None and node in scene.diagram:
            item = scene.node_item(node)
        scene.select([item] if item else [])
        if item and self.zoom < style.SKETCH_ZOOM:
            self.zoom_to(1)
        if item and not self.visible_area().contains(item.sceneBoundingRect()):
            self.pan(self.viewport().rect().center() - self.mapFromScene(item.sceneBoundingRect().center()))

    def add_node(self, kind_name: str, position: QPoint | None = None) -> None:
        """At that position in the viewport, or else at a free spot in view."""
        centre = self._free_spot() if position is None else self.scene_point(position)
        saw_all = self.visible_area().contains(self.diagram_scene.itemsBoundingRect())
        if node := self.edits.add_node(kind_name, centre):
            if position is None and not self.visible_area().contains(_ROOM.translated(to_qt(centre))):
                if saw_all:
                    self.fit()
                self.reveal(node.id)
            self.status.emit(_("Drag from the dot on a node's right side to link it to another."))

    def delete_selection(self) -> None:
        self.edits.delete(self.selected_nodes(), self.selected_links())

    def _free_spot(self) -> complex:
        area, places = self.visible_area(), self.diagram_scene.places()
        start = (area.left() + _ROOM.width() * 0.7, area.center().y())
        spots = list(islice(free_spots(self.editor.diagram, start, places), 60))
        in_view = (spot for spot in spots if area.contains(_ROOM.translated(*spot)))
        # Along the row first: signals flow from left to right.
        return complex(*min(in_view, key=lambda spot: abs(spot[1] - start[1]), default=spots[0]))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._gesture and event.button() != self._button:
            self._gesture.press_other_button()
            return
        self._cancel_gesture()
        self._button = event.button()
        self._gesture = self._gesture_for(event)
        if self._gesture:
            self.viewport().setCursor(self._gesture.cursor)

    def _gesture_for(self, event: QMouseEvent) -> Gesture | None:
        position, adding = event.position().toPoint(), bool(event.modifiers() & _ADDING)
        if event.button() == Qt.MouseButton.MiddleButton or self._space_held:
            return Pan(self, position)
        if event.button() != Qt.MouseButton.LeftButton:
            return None
        match self.hit_at(position):
            case Hit("port", NodeItem() as node, port):
                return DrawLink(self, position, node, port)
            case Hit("gate", LinkItem() as link) if not adding:
                return ClickGate(self, position, link)
            case Hit(item=item) if adding:
                self.diagram_scene.select(self.diagram_scene.selection ^ {item})
                return None
            case Hit(item=item):
                return Move(self, position, item)
        return RubberBand(self, position, adding)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers() & _ADDING
        match self.hit_at(event.position().toPoint()):
            case Hit("node", NodeItem() as item) if plain and not self._space_held:
                self.diagram_scene.select([item])
                self.node_activated.emit(item.node.id)
            case _:
                self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._gesture:
            self._gesture.move(event.position().toPoint())
        else:
            self._hover(event.position().toPoint())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._gesture and event.button() == self._button:
            self._gesture.move(event.position().toPoint())
            gesture, self._gesture = self._gesture, None
            self._hover(event.position().toPoint())
            gesture.finish()

    def _hover(self, position: QPoint) -> None:
        hit = self.hit_at(position)
        cursor, advice = _HOVER.get(hit.part if hit else "", (Qt.CursorShape.ArrowCursor, ""))
        self.viewport().setCursor(Qt.CursorShape.OpenHandCursor if self._space_held else cursor)
        if advice and advice != self._hovered:
            self.status.emit(_(advice))
        self._hovered = advice

    def event(self, event: QEvent) -> bool:
        # In the middle of a drag, keys are the gesture's and not the window's shortcuts.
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
        elif key == Qt.Key.Key_Escape:
            self.diagram_scene.select([])
        elif key == Qt.Key.Key_Space:
            self._hold_space(True)
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.delete_selection()
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self.select_all()
        else:
            super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self._hold_space(False)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._cancel_gesture()
        self._hold_space(False)
        super().focusOutEvent(event)

    def _hold_space(self, held: bool) -> None:
        self._space_held = held
        self.viewport().setCursor(Qt.CursorShape.OpenHandCursor if held else Qt.CursorShape.ArrowCursor)

    def _cancel_gesture(self) -> None:
        if gesture := self._gesture:
            self._gesture = None
            gesture.cancel()
            self.viewport().unsetCursor()

    def _follow_diagram(self) -> None:
        self._cancel_gesture()
        self.fitted = False
        if self._empty != (not self.diagram_scene.nodes):
            self._empty = not self._empty
            self.viewport().update()

    def _follow_view(self) -> None:
        self.diagram_scene.set_zoom(self.zoom)
        if self._gesture:
            self._gesture.move(self._gesture.position)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            hit = self.hit_at(event.pos())
            QToolTip.showText(event.globalPos(), tooltip(hit) if hit else "", self.viewport())
            return True
        return super().viewportEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.link_bar.setGeometry(0, 0, self.width(), self.viewportMargins().top())
        super().resizeEvent(event)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        if self._empty:
            self.viewport().update()

    def drawForeground(self, painter: QPainter, exposed: QRectF | QRect) -> None:
        if self._empty:
            painter.save()
            painter.resetTransform()
            draw_welcome(painter, QRectF(self.viewport().rect()), self.editor.diagram.compact)
            painter.restore()
