"""Keeping the curves of links up to date, and choosing how each link is painted."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import reduce

from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QGraphicsScene

from apstudio.canvas import style
from apstudio.canvas.idle_task import IdleTask, Steps, run_to_end
from apstudio.canvas.items.annotations import GroupItem
from apstudio.canvas.items.base import BoxItem, CanvasItem, link_ends
from apstudio.canvas.items.curves import direct_curves
from apstudio.canvas.items.link import LabelPlace, LinkItem
from apstudio.canvas.routing.boxes import Boxes
from apstudio.canvas.routing.labels import place_labels
from apstudio.canvas.routing.router import BundleRoute, route_bundles
from apstudio.canvas.scene.link_batch import DragPreview, LinkBatch

# Dragged nodes' links are drawn in full, even in a large diagram, if they join at most this many pairs.
_MAX_DRAGGED_LINKS = 30
# Up to this many pairs of nodes, links are routed at each step of a drag, and always from scratch.
_MAX_LIVE_PAIRS = 20
# In a larger diagram links are not routed round nodes, and labels show only on hover or selection.
_MAX_ROUTED_BOXES = 300
_MAX_ROUTED_LINKS = 1000
_MAX_HOVERED_LABELS = 60

Pair = frozenset[BoxItem]


class LinkManager:
    """Keeps the curves of links up to date. A changed link is drawn straight, and routed in idle time."""

    def __init__(
        self, scene: QGraphicsScene, boxes: Callable[[], Iterable[BoxItem]], repaint: Callable[[], None]
    ) -> None:
        self._scene, self._boxes, self._repaint = scene, boxes, repaint
        self.large = self.low_detail = False
        self.routing = IdleTask(scene, self._route_all)
        self._hovered: Collection[LinkItem] = ()
        self.unbatched: set[LinkItem] = set()
        """The links that are painted as items of the scene. Each link adds and removes itself."""
        self._ends: dict[LinkItem, tuple[BoxItem, BoxItem]] = {}
        self._bundles: dict[Pair, list[LinkItem]] = defaultdict(list)
        self._pairs_at: dict[BoxItem, set[Pair]] = defaultdict(set)
        self._unrouted: set[Pair] = set()
        self._dragging = False
        self._dragged: set[Pair] = set()
        self._drag_preview: DragPreview | None = None
        self._batch: LinkBatch | None = None

    @property
    def batched(self) -> bool:
        return self.large or self.low_detail

    def batch(self) -> LinkBatch:
        if self._batch is None:
            items = [item for item in self._ends if item.drawn_by in ("batch", "low_detail")]
            self._batch = LinkBatch(items, self.low_detail)
        return self._batch

    def set_large(self, large: bool) -> None:
        if large != self.large:
            self.large = large
            self._reassign_painters()

    def set_zoom(self, zoom: float) -> None:
        if (zoom < style.LOW_DETAIL_ZOOM) != self.low_detail:
            self.low_detail = not self.low_detail
            self._reassign_painters()

    def attach(self, item: LinkItem, source: BoxItem, target: BoxItem) -> Pair:
        pair = frozenset((source, target))
        self._ends[item] = source, target
        self._bundles[pair].append(item)
        for body in pair:
            self._pairs_at[body].add(pair)
        self._assign_painters([item])
        return pair

    def detach(self, item: LinkItem) -> Pair:
        """Stop managing a link. Return the two items that it joined, or an empty set if it is unknown."""
        if item not in self._ends:
            return frozenset()
        pair = frozenset(self._ends.pop(item))
        self._bundles[pair].remove(item)
        if not self._bundles[pair]:
            del self._bundles[pair]
            for body in pair:
                self._pairs_at[body].discard(pair)
                if not self._pairs_at[body]:
                    del self._pairs_at[body]
        return pair

    def pair_of(self, item: LinkItem) -> Pair:
        return frozenset(self._ends.get(item, ()))

    def pairs_at(self, bodies: Iterable[BoxItem]) -> set[Pair]:
        return {pair for body in bodies for pair in self._pairs_at.get(body, ())}

    def links_at(self, body: BoxItem) -> list[LinkItem]:
        return [item for pair in self._pairs_at.get(body, ()) for item in self._bundles[pair]]

    def set_dragged(self, bodies: Collection[BoxItem]) -> None:
        """Set the items that are being dragged, or end the drag if there are none.

        In a large diagram their links leave the cached background, so that it need not be repainted.
        """
        before, self._dragging = self._dragged, bool(bodies)
        self._dragged = self.pairs_at(bodies) if self.large else set()
        if self._drag_preview:
            self._scene.removeItem(self._drag_preview)
            self._drag_preview = None
        if len(self._dragged) > _MAX_DRAGGED_LINKS:
            ends = [self._ends[self._bundles[pair][0]] for pair in self._dragged]
            self._drag_preview = DragPreview(ends, self._scene.sceneRect())
            self._scene.addItem(self._drag_preview)
        if changed := before ^ self._dragged:
            self._assign_painters(item for pair in changed for item in self._bundles.get(pair, ()))
            self.restyle()
        self.route(before)

    def route(self, pairs: Iterable[Pair] = ()) -> None:
        """Give the links of these node pairs direct curves, then route all links round boxes when idle."""
        pairs = set(pairs)
        if self._drag_preview and pairs <= self._dragged:
            self._drag_preview.update()
        else:
            for pair in pairs & self._bundles.keys():
                bundle = self._bundle_route(pair)
                for item, curve in zip(bundle.items, direct_curves(bundle.ends), strict=True):
                    item.set_curve(curve)
            if not pairs <= self._dragged:
                self.restyle()
        self._unrouted |= pairs
        self.routing.restart()
        if self._dragging and (self.large or len(self._bundles) > _MAX_LIVE_PAIRS):
            self.routing.cancel()
        elif self._dragging:
            self.routing.finish()

    def set_hovered(self, links: Collection[LinkItem]) -> None:
        """Highlight these links as under the pointer and, if they are few, show their hidden labels."""
        for item in self._hovered:
            item.set_state(hovered=False, hovered_place=None)
        self._hovered = links
        for item in links:
            item.set_state(hovered=True)
        if 1 < len(links) <= _MAX_HOVERED_LABELS and not all(item.label_shown for item in links):
            area = reduce(QRectF.united, (item.bounds for item in links))
            near = (body for body in self._boxes() if area.intersects(body.sceneBoundingRect()))
            gates = [item.marks_area() for item in links if item.gated]
            obstacles = Boxes.from_rects([*(body.text_area() for body in near), *gates])
            places = run_to_end(place_labels([item for item in links if not item.gated], obstacles))
            for item, place in places.items():
                item.set_state(hovered_place=place)
        elif len(links) == 1:
            for item in links:
                item.set_state(hovered_place=item.place._replace(fits=True))

    def repaint_highlights(self, items: Iterable[CanvasItem]) -> None:
        """Repaint the links that are drawn together, if needed, after these items' highlights have changed.

        It is needed only in a far zoomed-out view. In any other, a highlighted link paints itself.
        """
        if self.low_detail and any(isinstance(item, LinkItem) for item in items):
            self.restyle()

    def restyle(self) -> None:
        """Repaint the batched links after the appearance of any has changed."""
        if self.batched:
            self._batch = None
            self._repaint()

    def _bundle_route(self, pair: Pair) -> BundleRoute:
        items = sorted(self._bundles[pair], key=lambda item: item.link.serial)
        reusable = len(self._bundles) > _MAX_LIVE_PAIRS and pair not in self._unrouted
        return BundleRoute(items, [link_ends(item.link, *self._ends[item]) for item in items], reusable)

    def _route_all(self) -> Steps[None]:
        boxes = list(self._boxes())
        links = [item for item in self._ends if item.drawn_by != "nobody"]
        if len(boxes) > _MAX_ROUTED_BOXES or len(links) > _MAX_ROUTED_LINKS:
            places = {item: LabelPlace(fits=False) for item in links if item.label}
        else:
            drawn = (pair for pair, items in self._bundles.items() if items[0].drawn_by != "nobody")
            bundles = sorted(map(self._bundle_route, drawn), key=lambda each: each.items[0].link.serial)
            yield from route_bundles(bundles, boxes)
            self.restyle()
            links.sort(key=lambda item: item.link.serial)
            places = yield from place_labels(links, Boxes.from_rects(body.text_area() for body in boxes))
        self._unrouted.clear()
        if changed := [item for item, place in places.items() if place != item.place]:
            for item in changed:
                item.set_state(place=places[item])
            self.restyle()

    def _reassign_painters(self) -> None:
        self._assign_painters(self._ends)
        self._batch = None
        self._repaint()

    def _assign_painters(self, items: Iterable[LinkItem]) -> None:
        for item in items:
            source, target = self._ends[item]
            if source is target and isinstance(source, GroupItem):
                drawer = "nobody"
            elif self._dragged and frozenset((source, target)) in self._dragged:
                drawer = "nobody" if self._drag_preview else "itself"
            else:
                drawer = "low_detail" if self.low_detail else "batch" if self.large else "itself"
            item.set_state(drawn_by=drawer, hairlines=self.large)
