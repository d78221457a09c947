"""Routing a scene's links and placing their labels while the window is idle."""

import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from apstudio.canvas.items.base import BoxItem
from apstudio.canvas.items.curves import Bundle, direct_curves
from apstudio.canvas.items.link import LinkItem
from apstudio.canvas.routing.boxes import Boxes
from apstudio.canvas.routing.router import Router
from apstudio.canvas.routing.visibility import Steps

_SLICE_SECONDS = 0.012


class IdleTask(QObject):
    """Runs a computation in short slices between the window's events.

    A thread would be no quicker, and would make each call from Qt into Python wait for the GIL.
    """

    finished = Signal()

    def __init__(self, parent: QObject, work: Callable[[], Steps[None]]) -> None:
        super().__init__(parent)
        self._work = work
        self._steps: Steps[None] | None = None
        self._timer = QTimer(self)
        self._timer.timeout.connect(self.run_slice)

    @property
    def running(self) -> bool:
        return self._steps is not None

    def restart(self) -> None:
        if self._steps is None:
            self._timer.start()
        self._steps = self._work()

    def cancel(self) -> None:
        self._steps = None
        self._timer.stop()

    def finish(self) -> None:
        self.run_slice(math.inf)

    def run_slice(self, seconds: float = _SLICE_SECONDS) -> None:
        deadline = time.perf_counter() + seconds
        for _step in self._steps or ():
            if time.perf_counter() > deadline:
                return
        self.cancel()
        self.finished.emit()


class BundleRoute(NamedTuple):
    items: Sequence[LinkItem]
    ends: Bundle
    reusable: bool
    """Whether the links may keep their present curves if no node is in the way."""


def route_bundles(bundles: Sequence[BundleRoute], items: Sequence[BoxItem]) -> Steps[None]:
    """Give every link a curve that avoids these items. Of an expanded group, it avoids only the title."""
    solid = [item for item in items if item.blocks_links]
    titles = [item.text_area() for item in items if not item.blocks_links]
    router = Router(
        Boxes.from_rects([*(item.box() for item in solid), *titles]),
        Boxes.from_rects([*(item.footprint() for item in solid), *titles]),
    )
    routes, blocked = [], []
    for bundle in bundles:
        if router.keep(bundle.ends, curves := direct_curves(bundle.ends)):
            routes.append((bundle, curves))
        elif not (bundle.reusable and router.keep(bundle.ends, [item.curve for item in bundle.items])):
            blocked.append(bundle)
        yield
    for bundle in sorted(blocked, key=lambda each: abs(each.ends[0][0].centre - each.ends[0][1].centre)):
        routes.append((bundle, (yield from router.route(bundle.ends))))
    for bundle, curves in routes:
        for item, curve in zip(bundle.items, curves, strict=True):
            if curve.points != item.curve.points:
                item.set_curve(curve)
        yield
