"""Finding the nodes upstream or downstream of given nodes, and the loops through them."""

from collections.abc import Collection, Iterable, Mapping
from functools import cache, partial
from itertools import chain
from typing import Literal, TypeAlias

import networkx as nx

from apstudio.model.diagram import Diagram
from apstudio.model.fields import ASSOCIATIVE
from apstudio.model.project import Project

Relation: TypeAlias = Literal["sources", "targets", "loops"]


def forward_graph(kinds: Mapping[str, str], links: Iterable[tuple[str, str]]) -> "nx.DiGraph[str]":
    """Return a graph of the nodes (`kinds` maps IDs to kind names) and all links but the feedback ones.

    A link between two associative fields is feedback if its target feeds its source through other nodes.
    """
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(kinds)
    graph.add_edges_from(links)
    direct = [ends for ends in graph.edges if all(kinds[end] == ASSOCIATIVE.name for end in ends)]
    graph.remove_edges_from(direct)
    fed_by = cache(partial(nx.descendants, graph))
    graph.add_edges_from([(source, target) for source, target in direct if source not in fed_by(target)])
    return graph


def upstream(graph: "nx.DiGraph[str]", nodes: Iterable[str]) -> set[str]:
    """Return these nodes and all that lead to them."""
    return downstream(graph.reverse(copy=False), nodes)


def downstream(graph: "nx.DiGraph[str]", nodes: Iterable[str]) -> set[str]:
    """Return these nodes and all that they lead to. Nodes that the graph lacks are left out."""
    return set(chain.from_iterable(nx.bfs_layers(graph, [each for each in nodes if each in graph])))


def find_related(
    diagram: Diagram, node_ids: Collection[str], relations: Collection[Relation]
) -> tuple[dict[str, int], dict[int, int]]:
    """Return how many links away each related node (by ID) and link (by serial) is from these nodes.

    Everything on a loop through them counts as one link away.
    """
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


def project_flow(project: Project) -> "nx.DiGraph[str]":
    return forward_graph({node.id: node.kind.name for node in project.nodes}, project.graph.edges())
