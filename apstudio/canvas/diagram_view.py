"""The view of one diagram, with the methods that select, reveal and add items."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from itertools import islice

from PySide6.QtCore import QPoint, QRect, QRectF, QTimer, Signal
from PySide6.QtGui import QCursor, QPainter, QPixmapCache, QResizeEvent

from apstudio import theme
from apstudio.canvas import style
from apstudio.canvas.controls.hint import PointerHint, draw_welcome
from apstudio.canvas.controls.link_bar import create_link_bar
from apstudio.canvas.controls.minimap import Minimap
from apstudio.canvas.controls.search_popup import SearchEntry, SearchPopup
from apstudio.canvas.editing.editor import Editor
from apstudio.canvas.editing.edits import EditOperations
from apstudio.canvas.idle_task import IdleTask, Steps
from apstudio.canvas.items.annotations import AnnotationItem, GroupItem
from apstudio.canvas.items.base import CanvasItem
from apstudio.canvas.items.link import LinkItem
from apstudio.canvas.items.node import NodeItem
from apstudio.canvas.scene.hit_testing import Hit, hit_test
from apstudio.canvas.scene.overlay import Overlay
from apstudio.canvas.scene.scene import DiagramScene
from apstudio.canvas.zoomable_view import Viewpoint, ZoomableView
from apstudio.i18n import _
from apstudio.model.arranging.alignment import GRID_SIZE, snap_point
from apstudio.model.arranging.layout import free_positions
from apstudio.model.diagram import Diagram
from apstudio.model.elements import Link, Node

_NODE_AREA = QRectF(-96, -62, 192, 132)
_FIRST_ROUTING_SECONDS = 0.015
_MANY_SELECTED = 200
_MINIMAP_DELAY_MS = 150
_PIXMAP_CACHE_KB = 128 * 1024


class DiagramView(ZoomableView):
    selection_changed = Signal()
    scene_replaced = Signal()
    status = Signal(str)
    gate_clicked = Signal(int)
    node_activated = Signal(str)
    rename_requested = Signal()
    """Emitted when the user wants to type the name or the text of the selected item."""

    editor: Editor
    diagram_scene: DiagramScene

    def __init__(self) -> None:
        super().__init__()
        blank = Editor(Diagram())
        self.link_bar = create_link_bar(blank.diagram, self.viewport())
        self.minimap = Minimap(self, lambda: self.diagram_scene)
        self.hint = PointerHint(self.viewport())
        self.snapping = False
        self._placeholder = ""
        self.new_link: int | None = None
        """The serial number of the link that was created together with the selected new node."""
        self._minimap_timer = QTimer(self, singleShot=True)
        self._minimap_timer.timeout.connect(self.minimap.invalidate)
        self._painting = IdleTask(self, self._prepare_painting)
        self._painting.finished.connect(partial(self.viewport().setUpdatesEnabled, True))
        # Qt's default pixmap cache holds fewer nodes than one high-DPI screen shows.
        QPixmapCache.setCacheLimit(max(QPixmapCache.cacheLimit(), _PIXMAP_CACHE_KB))
        self.setAccessibleName(_("Canvas"))
        self.setInteractive(False)
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)
        self.view_changed.connect(self._on_view_changed)
        theme.changed.connect(self._on_theme_changed)
        self._show(blank)
        self.selection_changed.connect(self._on_selection_changed)

    def set_editor(self, editor: Editor, viewpoint: Viewpoint | None = None) -> None:
        """Show another editor's diagram, at the zoom and position `viewpoint` or else fitted to the view."""
        self.diagram_scene.detach()
        self.diagram_scene.link_manager.routing.cancel()
        self.editor.edited.disconnect(self.diagram_scene.refresh_link_styles)
        if type(editor.diagram) is not type(self.editor.diagram):
            old, self.link_bar = self.link_bar, create_link_bar(editor.diagram, self.viewport())
            old.hide()
            old.deleteLater()
        self._show(editor)
        if viewpoint:
            self.restore_viewpoint(viewpoint)
        self.scene_replaced.emit()
        self.selection_changed.emit()

    def _show(self, editor: Editor) -> None:
        self.editor = editor
        scene = DiagramScene(editor.diagram)
        # This way the links of a small diagram are routed before it is first painted.
        if not scene.link_manager.large:
            scene.link_manager.routing.run_slice(_FIRST_ROUTING_SECONDS)
        self.setScene(scene)
        self.diagram_scene = scene
        self.edits = EditOperations(editor, scene)
        self.edits.refused.connect(self.status)
        self.overlay = Overlay(scene)
        self._empty = not (scene.nodes or scene.annotations)
        editor.edited.connect(scene.refresh_link_styles)
        scene.selection_changed.connect(self.selection_changed)
        scene.diagram_changed.connect(self._on_diagram_changed)
        scene.link_manager.routing.finished.connect(self._on_routed)
        self.minimap.invalidate()
        self.fit()

    def set_placeholder(self, text: str) -> None:
        """Show this text while the project's diagram is empty. With "", show how to begin drawing."""
        self._placeholder = text
        self.viewport().update()

    def update_link_bar(self, drawing: bool = False) -> None:
        """Show or hide the bar with the options for the next link.

        The bar shows while `drawing` a link, while the focused canvas has one of several nodes selected, and
        while an option is set that applies only to the next link, such as inhibition.
        """
        scene = self.diagram_scene
        can_link = len(scene.selection) == 1 and bool(self.selected_nodes()) and len(scene.nodes) > 1
        focus = self.window().focusWidget()
        can_link &= focus is None or self.isAncestorOf(focus)
        if drawing or can_link or self.link_bar.has_one_off_options():
            self.link_bar.show_in(self.viewport().rect(), self._covers_node)
        else:
            self.link_bar.hide()

    def _covers_node(self, area: QRect) -> bool:
        items = self.diagram_scene.items_in(self.mapToScene(area).boundingRect())
        return any(isinstance(item, NodeItem) for item in items)

    def extent(self) -> QRectF:
        return self.diagram_scene.extent()

    @property
    def grid_step(self) -> float:
        return GRID_SIZE if self.snapping else 1

    def node_point(self, node_id: str) -> QPoint:
        return self.view_point(self.diagram_scene.node_item(node_id).centre)

    def hit_at(self, position: QPoint) -> Hit | None:
        return hit_test(self.diagram_scene, self.scene_point(position), self.zoom)

    def selected_nodes(self) -> list[Node]:
        nodes = (item.node for item in self.diagram_scene.selection if isinstance(item, NodeItem))
        return sorted(nodes, key=lambda node: node.serial)

    def selected_links(self) -> list[Link]:
        links = (item.link for item in self.diagram_scene.selection if isinstance(item, LinkItem))
        return sorted(links, key=lambda link: link.serial)

    def selected_annotations(self) -> list[int]:
        items = (item for item in self.diagram_scene.selection if isinstance(item, AnnotationItem))
        return sorted(item.annotation.number for item in items)

    def select_all(self) -> None:
        scene = self.diagram_scene
        links = (item for item in scene.links.values() if not scene.is_in_collapsed_group(item))
        scene.select([*scene.boxes(), *links])

    def select(self, nodes: Iterable[str] = (), links: Iterable[int] = ()) -> None:
        """Select nodes by ID and links by serial, ignoring any that no longer exist."""
        scene = self.diagram_scene
        chosen: list[CanvasItem] = [scene.node_item(name) for name in nodes if name in scene.diagram]
        chosen += [scene.links[serial] for serial in links if serial in scene.links]
        scene.select(map(scene.visible_item, chosen))

    def reveal(self, node: str | None = None, link: int | None = None) -> None:
        """Select a node or link and scroll to it. If it no longer exists, clear the selection."""
        if link is not None and link in self.diagram_scene.links:
            self.select(links=[link])
        else:
            self.select([node] if node else [])
        if self.diagram_scene.selection and self.zoom < style.LOW_DETAIL_ZOOM:
            self.zoom_to(1)
        self.show_selection(shrink=False)

    def show_selection(self, shrink: bool = True) -> None:
        """Bring the selection into view. With `shrink`, zoom out if a short pan is not enough."""
        chosen = self.diagram_scene.selection
        boxes = (item.bounds if isinstance(item, LinkItem) else item.sceneBoundingRect() for item in chosen)
        area = reduce(QRectF.united, boxes, QRectF())
        if chosen and not self.pan_into_view(area):
            before = self.viewpoint()
            if shrink:
                self.fit()
            if not shrink or self.zoom < min(style.LOW_DETAIL_ZOOM, before.zoom):
                self.zoom_to(before.zoom)
                self.pan(self.viewport().rect().center() - self.mapFromScene(area.center()))

    def add_node(self, kind_name: str, position: QPoint | None = None) -> None:
        """Add a node of this kind at a viewport position or, if none is given, at a free place in view."""
        centre = self._free_position() if position is None else self._snap(self.scene_point(position))
        if node := self.edits.add_node(kind_name, centre, grid=self.grid_step):
            if position is None or not self.visible_area().contains(self.diagram_scene.nodes[node.key].pos()):
                self.show_selection()
            self.status.emit(_("Drag from the dot on a node's right side to link it to another."))

    def show_search_popup(
        self,
        prompt: str,
        entries_for: Callable[[str], Sequence[SearchEntry]],
        text: str = "",
        at: complex | None = None,
    ) -> None:
        popup = SearchPopup(self, prompt, entries_for)
        # The entries act on this scene, and a background task may replace it while the popup is open.
        self.scene_replaced.connect(popup.close)
        corner = QPoint((self.width() - popup.width()) // 2, 4) if at is None else self.view_point(at)
        popup.open_at(self.viewport().mapToGlobal(corner), text)

    def activate(self, item: CanvasItem) -> None:
        """Respond to a double click or Enter: open a node, toggle a group or a gate, or edit the item."""
        self.diagram_scene.select([item])
        match item:
            case NodeItem():
                self.node_activated.emit(item.node.id)
            case GroupItem():
                self.edits.toggle_collapsed([item])
            case LinkItem() if item.gate is not None:
                self.gate_clicked.emit(item.link.serial)
            case _:
                self.rename_requested.emit()

    def delete_selection(self) -> None:
        self.edits.delete()

    def insertion_point(self) -> complex:
        """Return the position for a new item: under the pointer if that is free, else elsewhere in view."""
        position = self.viewport().mapFromGlobal(QCursor.pos())
        point = self.scene_point(position)
        near = self.diagram_scene.items_in(style.square(point, 20))
        taken = any(isinstance(item, NodeItem) for item in near)
        if taken or not self.viewport().rect().contains(position):
            return self._free_position()
        return self._snap(point)

    def _snap(self, point: complex) -> complex:
        return snap_point(point) if self.snapping else point

    def _free_position(self) -> complex:
        area, places = self.visible_area(), self.diagram_scene.places()
        start = (area.left() + _NODE_AREA.width() * 0.7, area.center().y())
        spots = list(islice(free_positions(self.editor.diagram, start, places), 60))
        in_view = (spot for spot in spots if area.contains(_NODE_AREA.translated(*spot)))
        # Prefer the same row, because signals flow from left to right.
        return complex(*min(in_view, key=lambda spot: abs(spot[1] - start[1]), default=spots[0]))

    def _on_diagram_changed(self) -> None:
        self.fitted = False
        scene = self.diagram_scene
        if not self._minimap_timer.isActive():
            self._minimap_timer.start(_MINIMAP_DELAY_MS if scene.link_manager.large else 0)
        if scene.link_manager.large:
            self._postpone_painting()
        if self._empty != (not (scene.nodes or scene.annotations)):
            self._empty = not self._empty
            self.viewport().update()

    def _on_selection_changed(self) -> None:
        self.update_link_bar()
        if len(self.diagram_scene.selection) > _MANY_SELECTED:
            self._postpone_painting()

    def _postpone_painting(self) -> None:
        """Put off repainting until waiting input is handled, so that it does not prolong a slow edit."""
        if not self._painting.running:
            self.viewport().setUpdatesEnabled(False)
            self._painting.restart()

    def _prepare_painting(self) -> Steps[None]:
        if not style.shows_text(self.zoom):
            self.diagram_scene.name_layer.names(self.zoom)
            yield
        if self.diagram_scene.link_manager.batched:
            self.diagram_scene.link_manager.batch()
        yield

    def _on_routed(self) -> None:
        # Links that go round the outermost nodes make the diagram larger.
        if self.fitted and not self.visible_area().contains(self.extent()):
            self.fit()

    def _on_theme_changed(self) -> None:
        self.diagram_scene.set_hovered(None)
        for item in self.diagram_scene.nodes.values():
            item.refresh()
        self.diagram_scene.link_manager.restyle()
        self.diagram_scene.repaint_background()
        self.minimap.invalidate()

    def _on_view_changed(self) -> None:
        self.diagram_scene.link_manager.set_zoom(self.zoom)
        if self.link_bar.isVisible() and self._covers_node(self.link_bar.geometry()):
            self.link_bar.show_in(self.viewport().rect(), self._covers_node)
        self.minimap.update_view()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.update_link_bar()
        self.minimap.update_view()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        if self._empty:
            self.viewport().update()

    def resetCachedContent(self) -> None:
        self.diagram_scene.repaint_background()

    def drawForeground(self, painter: QPainter, exposed: QRectF | QRect) -> None:
        self.diagram_scene.drawForeground(painter, exposed)
        if self._empty:
            painter.save()
            painter.resetTransform()
            area, inner = QRectF(self.viewport().rect()), self.editor.diagram.compact
            if self._placeholder and not inner:
                style.draw_text(
                    painter, area, self._placeholder, theme.current().faint_text, style.CENTRE, 19
                )
            else:
                draw_welcome(painter, area, inner)
            painter.restore()
