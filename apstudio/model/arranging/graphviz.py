"""Positions from Graphviz's layout programs."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import lru_cache
from threading import Lock
from typing import Any

Edge = tuple[int, int]

# Graphviz keeps its state in global variables.
_LOCK = Lock()
_POINTS_PER_INCH = 72


def dot_positions(edges: Iterable[Edge], first: Collection[int]) -> dict[int, complex]:
    """Return the column and the row of each node of an acyclic graph, with the `first` nodes leftmost.

    Nodes of one column are at least a row apart, and further where links must pass between them.
    """
    graph = {"rankdir": "LR", "nodesep": 0.2, "ranksep": 0.5, "nslimit": 4, "nslimit1": 4}
    found = _run("dot", edges, graph, first)
    columns = {x: number for number, x in enumerate(sorted({point.real for point in found.values()}))}
    return {node: complex(columns[point.real], point.imag) for node, point in found.items()}


@lru_cache(maxsize=8)
def neato_positions(edges: tuple[Edge, ...]) -> Mapping[int, complex]:
    """Return positions at which linked nodes of a connected graph are about 1 apart."""
    return _run("neato", edges, {"mode": "sgd", "start": 1, "overlap": "true"}, ())


@contextmanager
def open_graph(**attributes: object) -> Iterator[Any]:
    """Yield an empty directed `AGraph` whose nodes are boxes. No other thread uses Graphviz meanwhile."""
    from pygraphviz import AGraph

    with _LOCK, closing(AGraph(directed=True, **attributes)) as graph:
        # With no labels Graphviz loads no fonts, which would take half a second.
        graph.node_attr.update(label="", shape="box", fixedsize="true")
        yield graph


def _run(
    program: str, edges: Iterable[Edge], attributes: dict[str, object], first: Collection[int]
) -> dict[int, complex]:
    with open_graph(splines="none", **attributes) as graph:
        graph.node_attr.update(width=0.5, height=0.8)
        graph.add_edges_from(edges)
        if first:
            graph.add_subgraph(first, "first", rank="min")
        graph.layout(program)
        points = {int(node): complex(*map(float, node.attr["pos"].split(","))) for node in graph}
    return {node: point.conjugate() / _POINTS_PER_INCH for node, point in points.items()}
