"""The view of one diagram, with the selection and the operations that gestures call."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import islice

from PySide6.QtCore import QPoint, QRect, QRectF, QTimer, Signal
from PySide6.QtGui import QCursor, QPainter, QPixmapCache, QResizeEvent

from apstudio import theme
from apstudio.canvas import style
from apstudio.canvas.camera import Camera, Viewpoint
from apstudio.canvas.controls.chooser import Chooser, Entry
from apstudio.canvas.controls.hint import Hint, draw_welcome
from apstudio.canvas.controls.link_bar import link_bar_for
from apstudio.canvas.controls.minimap import Minimap
from apstudio.canvas.editing.editor import Editor
from apstudio.canvas.editing.edits import Edits
from apstudio.canvas.items.base import Item
from apstudio.canvas.items.link import LinkItem
from apstudio.canvas.items.marks import GroupItem, MarkItem
from apstudio.canvas.items.node import NodeItem
from apstudio.canvas.scene.overlay import Overlay
from apstudio.canvas.scene.picking import Hit, pick
from apstudio.canvas.scene.scene import Scene
from apstudio.i18n import _
from apstudio.model.arranging.aligning import snapped
from apstudio.model.arranging.layout import free_spots
from apstudio.model.diagram import Diagram
from apstudio.model.elements import Link, Node

_ROOM = QRectF(-96, -62, 192, 132)
_PIXMAP_CACHE_KB = 128 * 1024


class DiagramView(Camera):
    selection_changed = Signal()
    status = Signal(str)
    gate_clicked = Signal(int)
    node_activated = Signal(str)
    naming_wanted = Signal()
    """Emitted when the user wants to type the name or the text of the selected item."""

    editor: Editor
    diagram_scene: Scene

    def __init__(self) -> None:
        super().__init__()
        blank = Editor(Diagram())
        self.link_bar = link_bar_for(blank.diagram, self)
        self.minimap = Minimap(self, lambda: self.diagram_scene)
        self.hint = Hint(self)
        self.snapping = False
        self._map_due = QTimer(self, singleShot=True)
        self._map_due.timeout.connect(self.minimap.follow_diagram)
        # Qt's default holds fewer cached nodes than one sharp screen shows.
        QPixmapCache.setCacheLimit(max(QPixmapCache.cacheLimit(), _PIXMAP_CACHE_KB))
        self.setAccessibleName(_("Canvas"))
        self.setInteractive(False)
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)
        self.view_changed.connect(self._follow_view)
        theme.changed.connect(self._follow_theme)
        self._show(blank)
        self.setViewportMargins(0, self.link_bar.sizeHint().height() + 4, 0, 0)

    def set_editor(self, editor: Editor, viewpoint: Viewpoint | None = None) -> None:
        """Show the diagram of another editor, at `viewpoint` or else fitted to the view."""
        self.diagram_scene.detach()
        self.editor.edited.disconnect(self.diagram_scene.refresh_looks)
        if type(editor.diagram) is not type(self.editor.diagram):
            old, self.link_bar = self.link_bar, link_bar_for(editor.diagram, self)
            self.link_bar.setGeometry(old.geometry())
            self.link_bar.show()
            old.hide()
            old.deleteLater()
        self._show(editor)
        if viewpoint:
            self.go_to(viewpoint)
        self.selection_changed.emit()

    def _show(self, editor: Editor) -> None:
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

    def node_point(self, node_id: str) -> QPoint:
        return self.view_point(self.diagram_scene.node_item(node_id).centre)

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
        """Select nodes by ID and links by serial, ignoring any that no longer exist."""
        scene = self.diagram_scene
        chosen: list[Item] = [scene.node_item(name) for name in nodes if name in scene.diagram]
        chosen += [scene.links[serial] for serial in links if serial in scene.links]
        scene.select(map(scene.shown_as, chosen))

    def reveal(self, node: str | None = None, link: int | None = None) -> None:
        """Select a node or link and scroll to it. If it no longer exists, clear the selection."""
        if link is not None and link in self.diagram_scene.links:
            self.select(links=[link])
        else:
            self.select([node] if node else [])
        if self.diagram_scene.selection and self.zoom < style.SKETCH_ZOOM:
            self.zoom_to(1)
        self.show_selection(shrink=False)

    def show_selection(self, shrink: bool = True) -> None:
        """Bring the selection into view. With `shrink`, zoom out if a short pan is not enough."""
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
        """Add a node at a viewport position, or without one at a free visible position."""
        centre = self._free_spot() if position is None else self._settled(self.scene_point(position))
        if self.edits.add_node(kind_name, centre):
            if position is None:
                self.show_selection()
            self.status.emit(_("Drag from the dot on a node's right side to link it to another."))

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
        """Respond to a double click or Enter: open a node, collapse a group, toggle a gate or edit a note."""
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

    def delete_selection(self) -> None:
        self.edits.delete()

    def spot(self) -> complex:
        """Return the position for a new item: under the pointer if that is free, else elsewhere in view."""
        position = self.viewport().mapFromGlobal(QCursor.pos())
        point = self.scene_point(position)
        near = self.diagram_scene.items_in(style.square(point, 20))
        taken = any(isinstance(item, NodeItem) for item in near)
        if taken or not self.viewport().rect().contains(position):
            return self._free_spot()
        return self._settled(point)

    def _settled(self, point: complex) -> complex:
        return snapped(point) if self.snapping else point

    def _free_spot(self) -> complex:
        area, places = self.visible_area(), self.diagram_scene.places()
        start = (area.left() + _ROOM.width() * 0.7, area.center().y())
        spots = list(islice(free_spots(self.editor.diagram, start, places), 60))
        in_view = (spot for spot in spots if area.contains(_ROOM.translated(*spot)))
        # Prefer the same row, because signals flow from left to right.
        return complex(*min(in_view, key=lambda spot: abs(spot[1] - start[1]), default=spots[0]))

    def _follow_diagram(self) -> None:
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
