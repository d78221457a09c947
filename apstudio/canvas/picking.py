"""What lies under the pointer."""

from typing import Literal, NamedTuple

from apstudio.canvas import style
from apstudio.canvas.item import Item
from apstudio.canvas.link_item import GATE_RADIUS, LinkItem
from apstudio.canvas.node_item import NodeItem
from apstudio.canvas.scene import Scene
from apstudio.canvas.shapes import PORT_RADIUS

# How many pixels a click may miss by.
_SLACK = 6


class Hit(NamedTuple):
    part: Literal["port", "node", "gate", "link"]
    item: Item
    port: str = ""


def pick(scene: Scene, point: complex, zoom: float) -> Hit | None:
    slack = _SLACK / zoom
    near = scene.items_in(style.square(point, slack))
    # Ports and gates are not drawn in a sketch, so they cannot be hit there.
    detailed = zoom >= style.SKETCH_ZOOM
    for node in (item for item in near if isinstance(item, NodeItem)):
        port = node.nearest_port(point, output=True) if detailed else None
        if port is not None and abs(node.port(port, output=True) - point) <= PORT_RADIUS + slack:
            return Hit("port", node, port)
        if node.covers(point):
            return Hit("node", node)
    links = [item for item in near if isinstance(item, LinkItem)]
    gates = {link: abs(link.gate - point) for link in links if detailed and link.gate is not None}
    if gates and min(gates.values()) <= GATE_RADIUS + slack / 2:
        return Hit("gate", min(gates, key=gates.__getitem__))
    distances = {link: link.distance_to(point) for link in links}
    if distances and min(distances.values()) <= slack + 2:
        return Hit("link", min(distances, key=distances.__getitem__))
    return None
