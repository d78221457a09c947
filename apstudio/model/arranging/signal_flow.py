"""Tells which nodes feed which, leaving out the feedback links from higher fields to lower ones."""

from collections.abc import Iterable, Mapping
from functools import cache, partial
from itertools import chain

import networkx as nx

from apstudio.model.fields import ASSOCIATIVE


def forward_graph(kinds: Mapping[str, str], links: Iterable[tuple[str, str]]) -> "nx.DiGraph[str]":
    """Return the graph of nodes, given with the names of their kinds, without its feedback links.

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
