"""Tracks the links between each pair of items, routes them, and decides which are batched."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np
from PySide6.QtWidgets import QGraphicsScene

from apstudio.canvas.items.base import Body, link_ends
from apstudio.canvas.items.link import LinkItem
from apstudio.canvas.items.marks import GroupItem
from apstudio.canvas.items.routing import route
from apstudio.canvas.scene.mesh import DragPreview, Mesh

# Up to this many links of dragged nodes are drawn in full, even in a large diagram.
_FEW_LIFTED = 30

Pair = frozenset[Body]


class Wiring:
    def __init__(
        self, scene: QGraphicsScene, obstacles: Callable[[], list[Body]], repaint: Callable[[], None]
    ) -> None:
        self._scene, self._obstacles, self._repaint = scene, obstacles, repaint
        self.crowded = self.sketching = False
        self._ends: dict[LinkItem, tuple[Body, Body]] = {}
        self._bundles: dict[Pair, list[LinkItem]] = defaultdict(list)
        self._pairs_at: dict[Body, set[Pair]] = defaultdict(set)
        self._lifted: set[Pair] = set()
        self._threads: DragPreview | None = None
        self._mesh: Mesh | None = None

    @property
    def meshed(self) -> bool:
        return self.crowded or self.sketching

    def mesh(self) -> Mesh:
        if self._mesh is None:
            items = [item for item in self._ends if item.drawn_by in ("batch", "low_detail")]
            self._mesh = Mesh(items, self.sketching)
        return self._mesh

    def set_manner(self, crowded: bool, sketching: bool) -> None:
        if (crowded, sketching) != (self.crowded, self.sketching):
            self.crowded, self.sketching = crowded, sketching
            self._assign(self._ends)
            self._mesh = None
            self._repaint()

    def join(self, item: LinkItem, source: Body, target: Body) -> Pair:
        pair = frozenset((source, target))
        self._ends[item] = source, target
        self._bundles[pair].append(item)
        for body in pair:
            self._pairs_at[body].add(pair)
        self._assign([item])
        return pair

    def part(self, item: LinkItem) -> Pair:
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

    def pairs_at(self, body: Body) -> set[Pair]:
        """Return the pairs of ends of the links that touch `body` or may have to go round it."""
        own = self._pairs_at.get(body, set())
        if self.crowded:
            return own
        area = body.sceneBoundingRect()
        return own | {frozenset(ends) for item, ends in self._ends.items() if item.bounds.intersects(area)}

    def lift(self, bodies: Iterable[Body]) -> None:
        """Take the links of the dragged items out of the batch, so that the drag need not redraw it."""
        before = self._lifted
        self._lifted = {pair for body in bodies for pair in self._pairs_at.get(body, ()) if self.crowded}
        if self._threads:
            self._scene.removeItem(self._threads)
            self._threads = None
        if len(self._lifted) > _FEW_LIFTED:
            ends = [self._ends[self._bundles[pair][0]] for pair in self._lifted]
            self._threads = DragPreview(ends, self._scene.sceneRect())
            self._scene.addItem(self._threads)
        if changed := before ^ self._lifted:
            self._assign(item for pair in changed for item in self._bundles.get(pair, ()))
            self.route(before)
            self.restyle()

    def route(self, pairs: set[Pair]) -> None:
        if self._threads and pairs <= self._lifted:
            self._threads.update()
            return
        if not pairs:
            return
        obstacles = None if self.crowded else np.array([body.centre for body in self._obstacles()])
        for pair in pairs & self._bundles.keys():
            items = sorted(self._bundles[pair], key=lambda item: item.link.serial)
            ends = [link_ends(item.link, *self._ends[item]) for item in items]
            for item, curve in zip(items, route(ends, obstacles), strict=True):
                item.set_curve(curve)
        if not pairs <= self._lifted:
            self.restyle()

    def repaint_sketch(self) -> None:
        """Repaint the batch after links are highlighted, since in low detail they do not paint themselves."""
        if self.sketching:
            self.restyle()

    def restyle(self) -> None:
        if self.meshed:
            self._mesh = None
            self._repaint()

    def _assign(self, items: Iterable[LinkItem]) -> None:
        for item in items:
            source, target = self._ends[item]
            if source is target and isinstance(source, GroupItem):
                drawer = "nobody"
            elif self._lifted and frozenset((source, target)) in self._lifted:
                drawer = "nobody" if self._threads else "itself"
            else:
                drawer = "low_detail" if self.sketching else "batch" if self.crowded else "itself"
            item.show_state(drawn_by=drawer, hairlines=self.crowded)
