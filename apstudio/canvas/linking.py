"""Drawing a link from an output port."""

from contextlib import suppress
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent

from apstudio.canvas import style
from apstudio.canvas.gestures import Gesture
from apstudio.canvas.link_item import LinkItem
from apstudio.canvas.node_item import NodeItem
from apstudio.canvas.routing import line, route, unit
from apstudio.canvas.shapes import edge_point
from apstudio.errors import ModelError
from apstudio.i18n import _

if TYPE_CHECKING:
    from apstudio.canvas.view import Canvas

# The same key under a Latin and a Russian layout.
_INHIBIT_KEYS = (ord("I"), ord("Ш"))
# A release this near the port, on its own node, is a change of mind and not a self-link.
_DEAD_ZONE = 24


class DrawLink(Gesture):
    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, canvas: "Canvas", start: QPoint, source: NodeItem, port: str) -> None:
        super().__init__(canvas, start)
        self._source, self._port = source, port
        self._bar = canvas.link_bar
        self._options_before = self._bar.options()
        self._digits = ""
        self._refusals: dict[tuple[NodeItem, str | None], str | None] = {}
        self._offered: set[NodeItem] = set()
        self._preview = LinkItem(
            self.scene.diagram.draft_link(source.node.id, source.node.id), self.scene.diagram
        )
        self._preview.selected = True
        self._preview.setZValue(2)
        self._preview.hide()
        self.scene.addItem(self._preview)

    def follow(self) -> None:
        point, target = self.point, self._target()
        in_view = {
            item for item in self.scene.items_in(self.canvas.visible_area()) if isinstance(item, NodeItem)
        }
        for node in self._offered - in_view:
            node.show_state(offer="")
        self._offered = in_view
        for node in in_view - {target}:
            ports = [port.name for port in node.node.kind.inputs]
            node.show_state(offer="possible" if any(not self._refusal(node, port) for port in ports) else "")
        port = target.nearest_port(point, output=False) if target else None
        refusal = self._refusal(target, port) if target else None
        if target:
            target.show_state(offer="refused" if refusal else "chosen")
        self._show_preview(None if refusal else target, port or "")
        self.canvas.hint.show_beside(self.position, refusal or self._bar.advice(), refusal is not None)

    def press_key(self, event: QKeyEvent) -> None:
        key = event.key()
        if key in _INHIBIT_KEYS:
            self._bar.flip()
        else:
            if Qt.Key.Key_0 <= key <= Qt.Key.Key_9:
                self._digits = (self._digits + chr(key))[:7]
            else:
                self._digits = self._digits[:-1] if key == Qt.Key.Key_Backspace else ""
            self._bar.press_key(key, self._digits)
        self._follow_bar()

    def press_other_button(self) -> None:
        self._bar.flip()
        self._follow_bar()

    def finish(self) -> None:
        target, options = self._target(), self._bar.options()
        self.cancel()
        if target is None:
            self.canvas.status.emit(_("To draw a link, drag from the dot and let go over a node."))
        elif self.canvas.edits.add_link(
            *self._ends(target, target.nearest_port(self.point, output=False)), options
        ):
            self._bar.reset()

    def cancel(self) -> None:
        for node in self._offered:
            node.show_state(offer="")
        self.scene.removeItem(self._preview)
        self.canvas.hint.hide()
        self._bar.choose(self._options_before)

    def _follow_bar(self) -> None:
        self._refusals.clear()
        self.follow()

    def _target(self) -> NodeItem | None:
        point = self.point
        if not self.dragged or not self.canvas.viewport().rect().contains(self.position):
            return None
        under = self.scene.items_in(style.square(point, 1))
        target = next((item for item in under if isinstance(item, NodeItem)), None)
        if target is self._source and abs(point - target.port(self._port, output=True)) < _DEAD_ZONE:
            return None
        return target

    def _ends(self, target: NodeItem, port: str | None) -> tuple[str, str]:
        return f"{self._source.node.id}.{self._port}", f"{target.node.id}.{port or ''}"

    def _refusal(self, target: NodeItem, port: str | None) -> str | None:
        if (target, port) not in self._refusals:
            diagram = self.scene.diagram
            try:
                reason = diagram.refusal(diagram.draft_link(*self._ends(target, port), **self._bar.options()))
            except ModelError as error:
                reason = str(error)
            self._refusals[target, port] = reason
        return self._refusals[target, port]

    def _show_preview(self, target: NodeItem | None, port: str) -> None:
        source = self._source
        diagram = self.scene.diagram
        with suppress(ModelError):
            self._preview.link = diagram.link_with(self._preview.link, self._bar.options())
        self._preview.look = diagram.look(self._preview.link)
        if target:
            start = source.end(self._port if len(source.node.kind.outputs) > 1 else "", output=True)
            end = target.end(port if len(target.node.kind.inputs) > 1 else "", output=False)
            [curve] = route([(start, end)], None)
        else:
            origin = source.port(self._port, output=True)
            if self.point.real < origin.real and not source.covers(self.point):
                origin = source.centre + edge_point(source.form, 0, unit(self.point - source.centre))
            curve = line(origin, self.point)
        self._preview.set_curve(curve)
        self._preview.show()
