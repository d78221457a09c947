"""The gestures that draw a new link from an output port and that move one end of a link."""

from contextlib import suppress

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QStyleOptionGraphicsItem, QWidget

from apstudio.canvas import style
from apstudio.canvas.diagram_view import DiagramView
from apstudio.canvas.gestures.adding import show_target_popup
from apstudio.canvas.gestures.dragging import Gesture
from apstudio.canvas.items.base import link_ends
from apstudio.canvas.items.curves import Curve, direct_curves, unit_vector
from apstudio.canvas.items.link import LinkItem
from apstudio.canvas.items.node import NodeItem
from apstudio.canvas.items.shapes import edge_point
from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.model.elements import Link

# These are the same physical key in the Latin and Russian keyboard layouts.
_INHIBIT_KEYS = (ord("I"), ord("Ш"))
# A release this close to the starting port cancels the gesture instead of making a self-link.
_DEAD_ZONE = 24
# A release this close to a node's bounds still hits the node.
_NEAR_MISS = 8


class _PreviewLink(LinkItem):
    """The link that follows the pointer. The scene does not manage it, so it draws its own gate and label."""

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        super().paint(painter, option, widget)
        self.draw_marks(painter, self.colour())


class LinkEndGesture(Gesture):
    """A drag in which one end of a link stays at `anchor` and the other follows the pointer."""

    cursor = Qt.CursorShape.CrossCursor

    def __init__(
        self,
        canvas: DiagramView,
        start: QPoint,
        anchor: NodeItem,
        port: str,
        shown: Link,
        forward: bool = True,
    ) -> None:
        super().__init__(canvas, start)
        self._anchor, self._port, self._forward = anchor, port, forward
        self._link_errors: dict[tuple[NodeItem, str | None], str | None] = {}
        self._highlighted: set[NodeItem] = set()
        self._preview = _PreviewLink(shown, self.scene.diagram, set())
        self._preview.set_state(selected=True, drawn_by="itself")
        self._preview.setZValue(2)
        self._preview.hide()
        self.scene.addItem(self._preview)

    def draft(self, source: str, target: str) -> Link:
        raise NotImplementedError

    def hint_text(self) -> str:
        raise NotImplementedError

    def update_preview(self) -> None:
        target = self._target()
        in_view = {
            item for item in self.scene.items(self.canvas.visible_area()) if isinstance(item, NodeItem)
        }
        for node in self._highlighted - in_view:
            node.set_state(target_state="")
        self._highlighted = in_view
        for node in in_view - {target}:
            ports = node.node.kind.inputs if self._forward else node.node.kind.outputs
            node.set_state(
                target_state="possible"
                if any(not self._link_error(node, port.name) for port in ports)
                else ""
            )
        port = self._port_on(target) if target else None
        refusal = self._link_error(target, port) if target else None
        if target:
            target.set_state(target_state="refused" if refusal else "chosen")
        self._preview.set_curve(
            self._curve_to(target, port or "") if target and not refusal else self._curve_to_pointer()
        )
        self._preview.show()
        self.canvas.hint.show_beside(self.position, refusal or self.hint_text(), refusal is not None)

    def cancel(self) -> None:
        for node in self._highlighted:
            node.set_state(target_state="")
        self.scene.removeItem(self._preview)
        self.canvas.hint.hide()
        self.canvas.update_link_bar()

    def _in_view(self) -> bool:
        return self.dragged and self.canvas.viewport().rect().contains(self.position)

    def _near_anchor(self) -> bool:
        return abs(self.point - self._anchor.port(self._port, output=self._forward)) < _DEAD_ZONE

    def _target(self) -> NodeItem | None:
        under = self.scene.items_in(style.square(self.point, _NEAR_MISS)) if self._in_view() else []
        nodes = (item for item in under if isinstance(item, NodeItem))
        target = min(
            nodes, key=lambda node: (not node.covers(self.point), abs(node.centre - self.point)), default=None
        )
        return None if target is self._anchor and self._near_anchor() else target

    def _port_on(self, target: NodeItem) -> str | None:
        return target.nearest_port(self.point, output=not self._forward)

    def _ends(self, target: NodeItem, port: str | None) -> tuple[str, str]:
        held, found = f"{self._anchor.node.id}.{self._port}", f"{target.node.id}.{port or ''}"
        return (held, found) if self._forward else (found, held)

    def _link_error(self, target: NodeItem, port: str | None) -> str | None:
        if (target, port) not in self._link_errors:
            try:
                reason = self.scene.diagram.validate_link(self.draft(*self._ends(target, port)))
            except ModelError as error:
                reason = str(error)
            self._link_errors[target, port] = reason
        return self._link_errors[target, port]

    def _curve_to(self, target: NodeItem, port: str) -> Curve:
        link = self.draft(*self._ends(target, port))
        source, target = (self._anchor, target) if self._forward else (target, self._anchor)
        return direct_curves([link_ends(link, source, target)])[0]

    def _curve_to_pointer(self) -> Curve:
        anchor, point = self._anchor, self.point
        origin = anchor.port(self._port, output=self._forward)
        if not anchor.covers(point) and (not self._forward or point.real < origin.real):
            origin = anchor.centre + edge_point(anchor.form, 0, unit_vector(point - anchor.centre))
        return Curve([origin, point]) if self._forward else Curve([point, origin])


class DrawLinkGesture(LinkEndGesture):
    def __init__(self, canvas: DiagramView, start: QPoint, source: NodeItem, port: str) -> None:
        blank = Link(source.node.id, source.node.id, 0, open=source.node.kind.default_open)
        self._bar = canvas.link_bar
        canvas.update_link_bar(drawing=True)
        super().__init__(canvas, start, source, port, canvas.editor.diagram.with_link_options(blank, {}))
        self._options_before = self._bar.options()
        self._digits = ""
        self._style_preview()

    def draft(self, source: str, target: str) -> Link:
        return self.scene.diagram.draft_link(source, target, **self._bar.options())

    def hint_text(self) -> str:
        return self._bar.hint_text()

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
        self._on_options_changed()

    def press_other_button(self) -> None:
        self._bar.flip()
        self._on_options_changed()

    def finish(self) -> None:
        target, options = self._target(), self._bar.options()
        hit = self.canvas.hit_at(self.position)
        on_empty = self._in_view() and not self._near_anchor() and not (hit and hit.part == "annotation")
        self.cancel()
        if target is None and on_empty:
            show_target_popup(self.canvas, f"{self._anchor.node.id}.{self._port}", options, self.point)
        elif target and self.canvas.edits.add_link(*self._ends(target, self._port_on(target)), options):
            self._bar.reset()
        elif target is None:
            self.canvas.status.emit(_("To draw a link, drag from the dot and let go over a node."))

    def cancel(self) -> None:
        super().cancel()
        self._bar.set_options(self._options_before)

    def _on_options_changed(self) -> None:
        self._link_errors.clear()
        self._style_preview()
        self.update_preview()

    def _style_preview(self) -> None:
        diagram = self.scene.diagram
        with suppress(ModelError):
            self._preview.link = diagram.with_link_options(self._preview.link, self._bar.options())
        self._preview.link_style = diagram.link_style(self._preview.link)


class MoveLinkEndGesture(LinkEndGesture):
    """Moves one end of a link to another node. A release over no node leaves the link unchanged."""

    def __init__(self, canvas: DiagramView, start: QPoint, item: LinkItem, head: bool) -> None:
        link = item.link
        held, port = (link.source, link.source_port) if head else (link.target, link.target_port)
        super().__init__(canvas, start, canvas.diagram_scene.node_item(held), port, link, head)
        self._item = item
        self.scene.select([item])

    def draft(self, source: str, target: str) -> Link:
        return self.scene.diagram.draft_move(self._item.link, source, target)

    def hint_text(self) -> str:
        return _("Let go over the node for this end. Esc: cancel")

    def update_preview(self) -> None:
        self._item.setOpacity(0.25)
        super().update_preview()

    def finish(self) -> None:
        target = self._target()
        self.cancel()
        if target:
            self.canvas.edits.move_link(self._item.link, *self._ends(target, self._port_on(target)))

    def cancel(self) -> None:
        self._item.refresh()
        super().cancel()
