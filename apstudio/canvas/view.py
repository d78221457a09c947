"""The canvas: it turns the mouse and keys into gestures, and gestures into edits."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from itertools import islice

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QCursor,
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

from apstudio import theme
from apstudio.canvas import keys, style
from apstudio.canvas.camera import Camera, Viewpoint
from apstudio.canvas.chooser import Chooser, Entry
from apstudio.canvas.editor import Editor
from apstudio.canvas.edits import Edits
from apstudio.canvas.gestures import ClickGate, Gesture, Move, Pan, RubberBand
from apstudio.canvas.hint import Hint, draw_welcome, tooltip
from apstudio.canvas.item import Item
from apstudio.canvas.link_bar import LinkBar, link_bar_for
from apstudio.canvas.link_item import LinkItem
from apstudio.canvas.linking import DrawLink, MoveEnd
from apstudio.canvas.mark_items import GroupItem, MarkItem
from apstudio.canvas.minimap import Minimap
from apstudio.canvas.node_item import NodeItem
from apstudio.canvas.overlay import Overlay
from apstudio.canvas.picking import Hit, pick
from apstudio.canvas.scene import Scene
from apstudio.i18n import N_, _
from apstudio.model.aligning import snapped
from apstudio.model.diagram import Diagram
from apstudio.model.elements import Link, Node
from apstudio.model.layout import free_spots
from apstudio.model.problems import Problem
from apstudio.simulation.live.snapshot import Snapshot

_ADDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
_ROOM = QRectF(-96, -62, 192, 132)
_PIXMAP_CACHE_KB = 128 * 1024
_EDGE = 14
_FASTEST_SCROLL = 40
_HOVER = {
    "head": (Qt.CursorShape.SizeAllCursor, N_("Drag to move this end of the link to another node.")),
    "tail": (Qt.CursorShape.SizeAllCursor, N_("Drag to move this end of the link to another node.")),
    "port": (Qt.CursorShape.CrossCursor, N_("Drag to a node to draw a link.")),
    "gate": (Qt.CursorShape.PointingHandCursor, N_("Click to open or shut this link for the next clock.")),
}


class Canvas(Camera):
    selection_changed = Signal()
    gate_clicked = Signal(int)
    node_activated = Signal(str)
    naming_wanted = Signal()
    """The user wants to type the name or the text of what is selected."""
    menu_wanted = Signal(QPoint)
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
        self.minimap = Minimap(self)
        self.snapping = False
        self._edge_watch = QTimer(self, interval=25)
        self._edge_watch.timeout.connect(self._scroll_at_edge)
        self._map_due = QTimer(self, singleShot=True)
        self._map_due.timeout.connect(self.minimap.follow_diagram)
        # Qt's default holds fewer cached nodes than one sharp screen shows.
        QPixmapCache.setCacheLimit(max(QPixmapCache.cacheLimit(), _PIXMAP_CACHE_KB))
        self.setAccessibleName(_("Canvas"))
        self.setInteractive(False)
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)
        self.viewport().setMouseTracking(True)
        self.view_changed.connect(self._follow_view)
        theme.changed.connect(self._follow_theme)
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
        self.overlay = Overlay(scene)
        self._empty = not (scene.nodes or scene.marks)
        editor.edited.connect(scene.refresh_looks)
        scene.selection_changed.connect(self.selection_changed)
        scene.diagram_changed.connect(self._follow_diagram)
        self.resetCachedContent()
        self.minimap.follow_diagram()
        self.fit()

    def extent(self) -> QRectF:
        return self.diagram_scene.extent()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.overlay.show_snapshot(snapshot)

    def show_problems(self, problems: Iterable[Problem]) -> None:
        self.overlay.show_problems(problems)

    def show_armed(self, links: Iterable[int], nodes: Mapping[str, str]) -> None:
        """Signals set by hand for the next clock: the links to open, and a short caption for each node."""
        self.overlay.show_armed(links, nodes)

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

    def selected_marks(self) -> list[int]:
        return sorted(item.mark.number for item in self.diagram_scene.selection if isinstance(item, MarkItem))

    def select_all(self) -> None:
        scene = self.diagram_scene
        scene.select([*scene.bodies(), *(item for item in scene.links.values() if not scene.is_folded(item))])

    def select(self, nodes: Iterable[str] = (), links: Iterable[int] = ()) -> None:
        """Those that are gone are passed over."""
        scene = self.diagram_scene
        chosen: list[Item] = [scene.node_item(name) for name in nodes if name in scene.diagram]
        chosen += [scene.links[serial] for serial in links if serial in scene.links]
        scene.select(map(scene.shown_as, chosen))

    def reveal(self, node: str | None = None, link: int | None = None) -> None:
        """Select it and bring it into view. One that is gone clears the selection."""
        on_link = link is not None and link in self.diagram_scene.links
        self.select([node] if node and not on_link else [], [link] if link and on_link else [])
        if self.diagram_scene.selection and self.zoom < style.SKETCH_ZOOM:
            self.zoom_to(1)
        self.show_selection(shrink=False)

    def show_selection(self, shrink: bool = True) -> None:
        """Bring it into view. With `shrink`, a small diagram is fitted whole, unless a short pan will do."""
        chosen = self.diagram_scene.selection
        boxes = (item.bounds if isinstance(item, LinkItem) else item.sceneBoundingRect() for item in chosen)
        area = reduce(QRectF.united, boxes, QRectF())
        if chosen and not self.pan_a_little_to(area):
            before = self.viewpoint()
            if shrink:
                self.fit()
            if not shrink or self.zoom < min(style.SKETCH_ZOOM, before.zoom):
                self.zoom_to(before.zoom)
                self.pan(self.viewport().rect().center() - self.mapFromScene(area.center()))

    def add_node(self, kind_name: str, position: QPoint | None = None) -> None:
        """At that position in the viewport, or else at a free spot in view."""
        centre = self._free_spot() if position is None else self._settled(self.scene_point(position))
        if self.edits.add_node(kind_name, centre):
            if position is None:
                self.show_selection()
            self.status.emit(_("Drag from the dot on a node's right side to link it to another."))

    def delete_selection(self) -> None:
        self.edits.delete()

    def spot(self) -> complex:
        """Where something new goes: under the pointer if that is free, or else at a free place in view."""
        position = self.viewport().mapFromGlobal(QCursor.pos())
        point = self.scene_point(position)
        near = self.diagram_scene.items_in(style.square(point, 20))
        taken = any(isinstance(item, NodeItem) for item in near)
        return (
            self._settled(point)
            if self.viewport().rect().contains(position) and not taken
            else self._free_spot()
        )

    def choose(
        self,
        prompt: str,
        entries_for: Callable[[str], Sequence[Entry]],
        text: str = "",
        at: complex | None = None,
    ) -> None:
        chooser = Chooser(self, prompt, entries_for)
        corner = QPoint((self.width() - chooser.width()) // 2, 4) if at is None else self.view_point(at)
        chooser.open_at(self.viewport().mapToGlobal(corner), text)

    def activate(self, item: Item) -> None:
        """What a double click or Enter does."""
        self.diagram_scene.select([item])
        match item:
            case NodeItem():
                self.node_activated.emit(item.node.id)
            case GroupItem():
                self.edits.fold([item])
            case LinkItem() if item.gate is not None:
                self.gate_clicked.emit(item.link.serial)
            case _:
                self.naming_wanted.emit()

    def _settled(self, point: complex) -> complex:
        return snapped(point) if self.snapping else point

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
            self._edge_watch.start()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self._gesture:
            return
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            hit = self.hit_at(event.pos())
            if not (hit and hit.item.selected):
                self.diagram_scene.select([hit.item] if hit else [])
        self.menu_wanted.emit(event.globalPos())

    def _scroll_at_edge(self) -> None:
        gesture = self._gesture
        if gesture is None:
            self._edge_watch.stop()
        elif gesture.dragged and gesture.scrolls:
            x, y = gesture.position.x(), gesture.position.y()
            by = QPoint(_pull(x, self.viewport().width()), _pull(y, self.viewport().height()))
            if not by.isNull():
                self.pan(by)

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
            case Hit("head" | "tail" as part, LinkItem() as link) if not adding:
                return MoveEnd(self, position, link, part == "head")
            case Hit(item=item) if adding:
                self.diagram_scene.select(self.diagram_scene.selection ^ {item})
                return None
            case Hit(item=item):
                return Move(self, position, item)
        return RubberBand(self, position, adding)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers() & _ADDING
        match self.hit_at(event.position().toPoint()):
            case Hit("node" | "mark", item) if plain and not self._space_held:
                self.activate(item)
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
        elif not keys.handle(self, event):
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
        self._map_due.start()
        if self._empty != (not (self.diagram_scene.nodes or self.diagram_scene.marks)):
            self._empty = not self._empty
            self.viewport().update()

    def _follow_theme(self) -> None:
        self.diagram_scene.wiring.restyle()
        self.diagram_scene.repaint_background()
        self.minimap.follow_diagram()

    def _follow_view(self) -> None:
        self.diagram_scene.set_zoom(self.zoom)
        self.minimap.follow_view()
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
        self.minimap.follow_view()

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


def _pull(position: int, length: int) -> int:
    """How far to pan for a pointer at this position: the further past the edge, the faster."""
    past = max(0, _EDGE - position) - max(0, position - length + _EDGE)
    return max(-_FASTEST_SCROLL, min(_FASTEST_SCROLL, past))
