"""Hit testing: finding the item, and the part of it, under the pointer."""

from typing import Literal, NamedTuple

from apstudio.canvas import style
from apstudio.canvas.items.annotations import AnnotationItem
from apstudio.canvas.items.base import CanvasItem
from apstudio.canvas.items.link import GATE_RADIUS, LinkItem
from apstudio.canvas.items.node import NodeItem
from apstudio.canvas.items.shapes import PORT_RADIUS
from apstudio.canvas.scene.scene import DiagramScene

# How many pixels a click may miss by.
_TOLERANCE = 6
_HANDLE_SIZE = 16


class Hit(NamedTuple):
    part: Literal["port", "node", "annotation", "gate", "head", "tail", "link"]
    item: CanvasItem
    port: str = ""


def hit_test(scene: DiagramScene, point: complex, zoom: float) -> Hit | None:
    slack = _TOLERANCE / zoom
    near = scene.items_in(style.square(point, slack))
    # Ports and gates are not drawn in low detail, so they cannot be hit there.
    detailed = zoom >= style.LOW_DETAIL_ZOOM
    links = [item for item in near if isinstance(item, LinkItem)]
    nodes = [item for item in near if isinstance(item, NodeItem)]
    # Output ports are tested first, so that dragging from one always starts a new link.
    for node in nodes if detailed else ():
        port = node.nearest_port(point, output=True)
        if port is not None and abs(node.port(port, output=True) - point) <= PORT_RADIUS + slack:
            return Hit("port", node, port)
    if detailed and len(scene.selection) == 1:
        for link in (link for link in links if link.selected):
            if abs(link.curve.end - point) <= _HANDLE_SIZE / 2 + slack:
                return Hit("head", link)
            # The handle at a link's start is long enough to reach out from under the output port.
            if abs(link.curve.start + _HANDLE_SIZE * link.curve.heading(0) - point) <= _HANDLE_SIZE:
                return Hit("tail", link)
    for node in nodes:
        if node.covers(point):
            return Hit("node", node)
    if not style.shows_text(zoom) and (named := scene.name_layer.node_at(point, zoom)):
        return Hit("node", named)
    for annotation in near:
        if isinstance(annotation, AnnotationItem) and annotation.covers(point):
            return Hit("annotation", annotation)
    gates = {link: abs(link.gate - point) for link in links if detailed and link.gate is not None}
    if gates and min(gates.values()) <= GATE_RADIUS + slack / 2:
        return Hit("gate", min(gates, key=gates.__getitem__))
    distances = {link: link.distance_to(point) for link in links}
    if distances and min(distances.values()) <= slack + 2:
        link = min(distances, key=distances.__getitem__)
        return Hit("head" if detailed and abs(link.curve.end - point) <= _HANDLE_SIZE else "link", link)
    return None
