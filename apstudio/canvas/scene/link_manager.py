"""Tracks the links between each pair of items, routes them, and decides which are batched."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np
from PySide6.QtWidgets import QGraphicsScene

from apstudio.canvas.items.annotations import GroupItem
from apstudio.canvas.items.base import BoxItem, link_ends
from apstudio.canvas.items.link import LinkItem
from apstudio.canvas.items.routing import route
from apstudio.canvas.scene.link_batch import DragPreview, LinkBatch

# Up to this many links of dragged nodes are drawn in full, even in a large diagram.
_MAX_DRAGGED_LINKS = 30

Pair = frozenset[BoxItem]


class LinkManager:
    def __init__(
        self, scene: QGraphicsScene, obstacles: Callable[[], list[BoxItem]], repaint: Callable[[], None]
    ) -> None:
        self._scene, self._obstacles, self._repaint = scene, obstacles, repaint
        self.large = self.low_detail = False
        self._ends: dict[LinkItem, tuple[BoxItem, BoxItem]] = {}
        self._bundles: dict[Pair, list[LinkItem]] = defaultdict(list)
        self._pairs_at: dict[BoxItem, set[Pair]] = defaultdict(set)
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

    def set_detail(self, large: bool, low_detail: bool) -> None:
        if (large, low_detail) != (self.large, self.low_detail):
            self.large, self.low_detail = large, low_detail
            self._assign_painters(self._ends)
            self._batch = None
            self._repaint()

    def attach(self, item: LinkItem, source: BoxItem, target: BoxItem) -> Pair:
        pair = frozenset((source, target))
        self._ends[item] = source, target
        self._bundles[pair].append(item)
        for body in pair:
            self._pairs_at[body].add(pair)
        self._assign_painters([item])
        return pair

    def detach(self, item: LinkItem) -> Pair:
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
        return frozenset(self._ends[item])

    def pairs_at(self, body: BoxItem) -> set[Pair]:
        """Return the pairs of ends of the links that touch `body` or may have to go round it."""
        own = self._pairs_at.get(body, set())
        if self.large:
            return own
        area = body.sceneBoundingRect()
        return own | {frozenset(ends) for item, ends in self._ends.items() if item.bounds.intersects(area)}

    def set_dragged(self, bodies: Iterable[BoxItem]) -> None:
        """Take the links of the dragged items out of the batch, so that the drag need not redraw it."""
        before = self._dragged
        self._dragged = {pair for body in bodies for pair in self._pairs_at.get(body, ()) if self.large}
        if self._drag_preview:
            self._scene.removeItem(self._drag_preview)
            self._drag_preview = None
        if len(self._dragged) > _MAX_DRAGGED_LINKS:
            ends = [self._ends[self._bundles[pair][0]] for pair in self._dragged]
            self._drag_preview = DragPreview(ends, self._scene.sceneRect())
            self._scene.addItem(self._drag_preview)
        if changed := before ^ self._dragged:
            self._assign_painters(item for pair in changed for item in self._bundles.get(pair, ()))
            self.route(before)
            self.restyle()

    def route(self, pairs: set[Pair]) -> None:
        if self._drag_preview and pairs <= self._dragged:
            self._drag_preview.update()
            return
        if not pairs:
            return
        obstacles = None if self.large else np.array([body.centre for body in self._obstacles()])
        for pair in pairs & self._bundles.keys():
            items = sorted(self._bundles[pair], key=lambda item: item.link.serial)
            ends = [link_ends(item.link, *self._ends[item]) for item in items]
            for item, curve in zip(items, route(ends, obstacles), strict=True):
                item.set_curve(curve)
        if not pairs <= self._dragged:
            self.restyle()

    def repaint_highlights(self) -> None:
        """Repaint the batch after links are highlighted, since in low detail they do not paint themselves."""
        if self.low_detail:
            self.restyle()

    def restyle(self) -> None:
        if self.batched:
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
