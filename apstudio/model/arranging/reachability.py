"""Finding the nodes upstream or downstream of given nodes, and the loops through them."""

from collections.abc import Collection
from typing import Literal, TypeAlias

import networkx as nx

from apstudio.model.diagram import Diagram

Relation: TypeAlias = Literal["sources", "targets", "loops"]


def find_related(
    diagram: Diagram, node_ids: Collection[str], relations: Collection[Relation]
) -> tuple[dict[str, int], dict[int, int]]:
    """Return the distance in links to each related node (by ID) and link (by serial). Loops count as 1."""
    graph, links = diagram.graph, diagram.links
    nodes = dict.fromkeys(node_ids, 0)
    serials: dict[int, int] = {}
    for relation, directed in (("sources", graph.reverse(copy=False)), ("targets", graph)):
        if relation in relations:
            layers = enumerate(nx.bfs_layers(directed, list(node_ids)))
            depths = {node_id: depth for depth, layer in layers for node_id in layer}
            nodes |= {node_id: min(depth, nodes.get(node_id, depth)) for node_id, depth in depths.items()}
            for link in links:
                if (depth := depths.get(link.target if relation == "sources" else link.source)) is not None:
                    serials[link.serial] = min(depth + 1, serials.get(link.serial, depth + 1))
    if "loops" in relations:
        parts = (part for part in nx.strongly_connected_components(graph) if not part.isdisjoint(node_ids))
        part_of = {node_id: number for number, part in enumerate(parts) for node_id in part}
        nodes |= {node_id: min(1, nodes.get(node_id, 1)) for node_id in part_of}
        serials |= {
            link.serial: 1 for link in links if part_of.get(link.source, -1) == part_of.get(link.target)
        }
    return nodes, serials
