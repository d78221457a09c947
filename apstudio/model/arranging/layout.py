"""Automatic places for nodes. Nothing here changes the diagram: a place is the centre of a node."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import count

import networkx as nx

from apstudio.model.diagram import Diagram

Point = tuple[float, float]
Cell = tuple[int, float]

# Two centres closer than this share of the pitch, both across and down, make their nodes touch.
_CLEARANCE = 0.78
_SHORTEST_STACK = 8
# Past this many links, untangling a dense graph takes seconds and no longer helps.
_MAX_UNTANGLED = 400


def pitch(diagram: Diagram) -> Point:
    """From one column to the next, and from one row to the next."""
    return (240.0, 110.0) if diagram.compact else (280.0, 170.0)


def layered(diagram: Diagram, node_ids: Iterable[str], taken: Collection[Point] = ()) -> dict[str, Point]:
    """Places for these nodes, with signals flowing from left to right, below all the places taken."""
    wide, high = pitch(diagram)
    left = min((x for x, _y in taken), default=0.0)
    top = max((y + high for _x, y in taken), default=0.0)
    cells = _cells(diagram, {node_id: number for number, node_id in enumerate(node_ids)})
    return {node_id: (left + across * wide, top + down * high) for node_id, (across, down) in cells.items()}


def arranged(diagram: Diagram, node_ids: Collection[str]) -> dict[str, Point]:
    """Layered places in which each group stays together, with room for its frame."""
    wide, high = pitch(diagram)
    group_of = {key: group for group in diagram.sheet.groups for key in group.members}
    members: dict[object, list[str]] = defaultdict(list)
    for node in diagram.nodes:
        if node.id in node_ids:
            members[group_of.get(node.key, node.id)].append(node.id)
    units = list(members.values())
    cells = _cells(diagram, {node_id: number for number, unit in enumerate(units) for node_id in unit})
    columns: dict[int, list[tuple[float, list[str]]]] = defaultdict(list)
    for unit in units:
        across, down = cells[unit[0]]
        columns[across].append((down, unit))
    places: dict[str, Point] = {}
    left = 0.0
    for _across, column in sorted(columns.items()):
        free, right = -math.inf, left
        for down, unit in sorted(column):
            margin = 0.25 if diagram.node(unit[0]).key in group_of else 0
            top = max(down * high, free + margin * high)
            inner = layered(diagram, unit) if len(unit) > 1 else {unit[0]: (0.0, 0.0)}
            places |= {name: (left + x, top + y) for name, (x, y) in inner.items()}
            free = top + max(y for _x, y in inner.values()) + (1 + margin) * high
            right = max(right, left + max(x for x, _y in inner.values()) + margin * wide)
        left = right + wide
    return places


def free_spots(diagram: Diagram, near: Point, taken: Collection[Point]) -> Iterator[Point]:
    """Places where a node would touch no other, in ever wider rings round `near`."""
    wide, high = pitch(diagram)
    for ring in count():
        span = range(ring, -ring - 1, -1)
        cells = [(across, down) for across in span for down in span if ring in (abs(across), abs(down))]
        for across, down in sorted(cells, key=lambda cell: abs(cell[0]) + 1.1 * abs(cell[1])):
            x, y = near[0] + across * wide, near[1] + down * high
            if all(abs(x - u) >= _CLEARANCE * wide or abs(y - v) >= _CLEARANCE * high for u, v in taken):
                yield x, y


def clear_shift(diagram: Diagram, places: Collection[Point], taken: Collection[Point]) -> Point:
    """The shortest move along a row or a column that leaves nothing `taken` among or beside the `places`."""
    if not places:
        return 0, 0
    steps = pitch(diagram)
    spans: list[Point] = [(min(values), max(values)) for values in zip(*places, strict=True)]

    def touches(point: Point, axis: int, shift: float = 0) -> bool:
        (low, high), room = spans[axis], _CLEARANCE * steps[axis]
        return low - room < point[axis] - shift < high + room

    def way_out(axis: int, sign: int) -> Point:
        shift, back = 0.0, spans[axis][sign < 0]
        in_lane = (point for point in taken if touches(point, 1 - axis))
        for point in sorted(in_lane, key=lambda point: sign * point[axis]):
            if touches(point, axis, shift):
                shift = point[axis] + sign * steps[axis] - back
        return (0, shift) if axis else (shift, 0)

    ways = (way_out(axis, sign) for sign in (1, -1) for axis in (1, 0))
    return min(ways, key=lambda way: math.hypot(*way))


def _cells(diagram: Diagram, units: Mapping[str, int]) -> dict[str, Cell]:
    """A cell of a grid for each node. Those with the same number in `units` share one."""
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(units.values())
    pairs = ((units[a], units[b]) for a in units for b in diagram.graph.successors(a) if b in units)
    # fast-sugiyama aborts the process on a self-link.
    graph.add_edges_from(sorted((source, target) for source, target in pairs if source != target))
    inputs = {number for node_id, number in units.items() if not diagram.node(node_id).kind.inputs}
    tallest = max(_SHORTEST_STACK, math.isqrt(2 * len(graph)))
    cells: dict[int, Cell] = {}
    column, row, stack_width = 0, 0, 0
    for numbers in sorted(
        nx.weakly_connected_components(graph), key=lambda part: (len(part) == 1, min(part))
    ):
        part = _on_grid(_layers(graph, sorted(numbers), inputs), tallest)
        height = 1 + round(max(down for _across, down in part.values()))
        if row + height > tallest:
            column, row, stack_width = column + stack_width, 0, 0
        cells |= {number: (column + across, row + down) for number, (across, down) in part.items()}
        row += height
        stack_width = max(stack_width, 1 + max(across for across, _down in part.values()))
    return {node_id: cells[number] for node_id, number in units.items()}


def _layers(graph: "nx.DiGraph[int]", numbers: list[int], inputs: set[int]) -> list[list[int]]:
    """One connected part, layer by layer, each in its order from the top."""
    edges = list(graph.edges(numbers))
    if not edges:
        return [numbers]
    if len(edges) > _MAX_UNTANGLED:
        part = nx.DiGraph(edges)
        if nx.is_directed_acyclic_graph(part):
            return list(nx.topological_generations(part))
        starts = [number for number in numbers if not part.in_degree(number)] or numbers[:1]
        return list(nx.bfs_layers(part.to_undirected(as_view=True), starts))
    from fast_sugiyama import from_edges

    edges = _without_loops(edges, inputs)
    # Its default ranking never ends on some small graphs.
    [(positions, *_sizes)] = from_edges(
        edges, vertex_spacing=1, dummy_vertices=False, transpose=False, ranking_type="original"
    )
    layers = defaultdict(list)
    for number, (_order, height) in sorted(positions, key=lambda entry: (-entry[1][1], entry[1][0])):
        layers[height].append(number)
    return list(layers.values())


def _without_loops(edges: list[tuple[int, int]], inputs: set[int]) -> list[tuple[int, int]]:
    """Turn round the edges that lead back toward the inputs, so that feedback runs leftward."""
    graph = nx.DiGraph(edges)
    loop_of = nx.condensation(graph).graph["mapping"]
    fed = {target for source, target in edges if source in inputs}
    walked: nx.DiGraph[int] = nx.DiGraph()
    walked.add_nodes_from(
        sorted(graph, key=lambda each: (each not in inputs, graph.in_degree(each) > 0, each))
    )
    walked.add_edges_from(
        (b, a) if b in fed and a not in fed and loop_of[a] == loop_of[b] else (a, b) for a, b in edges
    )
    finish = {number: turn for turn, number in enumerate(nx.dfs_postorder_nodes(walked))}
    return sorted({(a, b) if finish[a] > finish[b] else (b, a) for a, b in edges})


def _on_grid(layers: list[list[int]], tallest: int) -> dict[int, Cell]:
    """Tall layers wrap."""
    columns = [layer[start : start + tallest] for layer in layers for start in range(0, len(layer), tallest)]
    rows = max(map(len, columns))
    return {
        number: (across, down + (rows - len(column)) / 2)
        for across, column in enumerate(columns)
        for down, number in enumerate(column)
    }
