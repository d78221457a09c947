"""Automatic layout. The functions return positions for the centres of nodes and change nothing."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import count

import networkx as nx

from apstudio.model.diagram import Diagram

Point = tuple[float, float]
Cell = tuple[int, float]

# Two nodes touch if their centres are closer than this fraction of the spacing on both axes.
_CLEARANCE = 0.78
_MIN_ROWS = 8
# Above this many links, minimizing crossings takes seconds and does not help.
_MAX_SUGIYAMA_EDGES = 400


def node_spacing(diagram: Diagram) -> Point:
    """Return the distance between columns and the distance between rows."""
    return (240.0, 110.0) if diagram.compact else (280.0, 170.0)


def layered_layout(
    diagram: Diagram, node_ids: Iterable[str], taken: Collection[Point] = ()
) -> dict[str, Point]:
    """Return positions for the nodes in layers from left to right, below all the `taken` positions."""
    dx, dy = node_spacing(diagram)
    left = min((x for x, _y in taken), default=0.0)
    top = max((y + dy for _x, y in taken), default=0.0)
    cells = _assign_cells(diagram, {node_id: number for number, node_id in enumerate(node_ids)})
    return {node_id: (left + across * dx, top + down * dy) for node_id, (across, down) in cells.items()}


def grouped_layout(diagram: Diagram, node_ids: Collection[str]) -> dict[str, Point]:
    """Return a layered layout that keeps each group together, with space for its frame."""
    dx, dy = node_spacing(diagram)
    group_of = {key: group for group in diagram.annotations.groups for key in group.members}
    members: dict[object, list[str]] = defaultdict(list)
    for node in diagram.nodes:
        if node.id in node_ids:
            members[group_of.get(node.key, node.id)].append(node.id)
    units = list(members.values())
    cells = _assign_cells(diagram, {node_id: number for number, unit in enumerate(units) for node_id in unit})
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
            top = max(down * dy, free + margin * dy)
            inner = layered_layout(diagram, unit) if len(unit) > 1 else {unit[0]: (0.0, 0.0)}
            places |= {name: (left + x, top + y) for name, (x, y) in inner.items()}
            free = top + max(y for _x, y in inner.values()) + (1 + margin) * dy
            right = max(right, left + max(x for x, _y in inner.values()) + margin * dx)
        left = right + dx
    return places


def free_positions(diagram: Diagram, near: Point, taken: Collection[Point]) -> Iterator[Point]:
    """Yield positions where a node would touch no other, in widening rings around `near`."""
    dx, dy = node_spacing(diagram)
    for ring in count():
        span = range(ring, -ring - 1, -1)
        cells = [(across, down) for across in span for down in span if ring in (abs(across), abs(down))]
        for across, down in sorted(cells, key=lambda cell: abs(cell[0]) + 1.1 * abs(cell[1])):
            x, y = near[0] + across * dx, near[1] + down * dy
            if all(abs(x - u) >= _CLEARANCE * dx or abs(y - v) >= _CLEARANCE * dy for u, v in taken):
                yield x, y


def offset_to_free_space(diagram: Diagram, places: Collection[Point], taken: Collection[Point]) -> Point:
    """Return the shortest horizontal or vertical offset that moves `places` clear of `taken`."""
    if not places:
        return 0, 0
    steps = node_spacing(diagram)
    spans: list[Point] = [(min(values), max(values)) for values in zip(*places, strict=True)]

    def touches(point: Point, axis: int, shift: float = 0) -> bool:
        (low, dy), clearance = spans[axis], _CLEARANCE * steps[axis]
        return low - clearance < point[axis] - shift < dy + clearance

    def escape_offset(axis: int, sign: int) -> Point:
        shift, back = 0.0, spans[axis][sign < 0]
        in_lane = (point for point in taken if touches(point, 1 - axis))
        for point in sorted(in_lane, key=lambda point: sign * point[axis]):
            if touches(point, axis, shift):
                shift = point[axis] + sign * steps[axis] - back
        return (0, shift) if axis else (shift, 0)

    ways = (escape_offset(axis, sign) for sign in (1, -1) for axis in (1, 0))
    return min(ways, key=lambda way: math.hypot(*way))


def _assign_cells(diagram: Diagram, units: Mapping[str, int]) -> dict[str, Cell]:
    """Assign a grid cell to each node. Nodes with the same number in `units` share a cell."""
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(units.values())
    pairs = ((units[a], units[b]) for a in units for b in diagram.graph.successors(a) if b in units)
    # fast-sugiyama aborts the process on a self-link.
    graph.add_edges_from(sorted((source, target) for source, target in pairs if source != target))
    inputs = {number for node_id, number in units.items() if not diagram.node(node_id).kind.inputs}
    tallest = max(_MIN_ROWS, math.isqrt(2 * len(graph)))
    cells: dict[int, Cell] = {}
    column, row, stack_width = 0, 0, 0
    for numbers in sorted(
        nx.weakly_connected_components(graph), key=lambda part: (len(part) == 1, min(part))
    ):
        part = _place_layers(_assign_layers(graph, sorted(numbers), inputs), tallest)
        height = 1 + round(max(down for _across, down in part.values()))
        if row + height > tallest:
            column, row, stack_width = column + stack_width, 0, 0
        cells |= {number: (column + across, row + down) for number, (across, down) in part.items()}
        row += height
        stack_width = max(stack_width, 1 + max(across for across, _down in part.values()))
    return {node_id: cells[number] for node_id, number in units.items()}


def _assign_layers(graph: "nx.DiGraph[int]", numbers: list[int], inputs: set[int]) -> list[list[int]]:
    """Split one connected component into layers, each ordered from top to bottom."""
    edges = list(graph.edges(numbers))
    if not edges:
        return [numbers]
    if len(edges) > _MAX_SUGIYAMA_EDGES:
        part = nx.DiGraph(edges)
        if nx.is_directed_acyclic_graph(part):
            return list(nx.topological_generations(part))
        starts = [number for number in numbers if not part.in_degree(number)] or numbers[:1]
        return list(nx.bfs_layers(part.to_undirected(as_view=True), starts))
    from fast_sugiyama import from_edges

    edges = _make_acyclic(edges, inputs)
    # Its default ranking never ends on some small graphs.
    [(positions, *_sizes)] = from_edges(
        edges, vertex_spacing=1, dummy_vertices=False, transpose=False, ranking_type="original"
    )
    layers = defaultdict(list)
    for number, (_order, height) in sorted(positions, key=lambda entry: (-entry[1][1], entry[1][0])):
        layers[height].append(number)
    return list(layers.values())


def _make_acyclic(edges: list[tuple[int, int]], inputs: set[int]) -> list[tuple[int, int]]:
    """Make the graph acyclic by reversing the edges that lead back toward the inputs."""
    graph = nx.DiGraph(edges)
    loop_of = nx.condensation(graph).graph["mapping"]
    fed = {target for source, target in edges if source in inputs}
    directed: nx.DiGraph[int] = nx.DiGraph()
    directed.add_nodes_from(
        sorted(graph, key=lambda each: (each not in inputs, graph.in_degree(each) > 0, each))
    )
    directed.add_edges_from(
        (b, a) if b in fed and a not in fed and loop_of[a] == loop_of[b] else (a, b) for a, b in edges
    )
    finish = {number: order for order, number in enumerate(nx.dfs_postorder_nodes(directed))}
    return sorted({(a, b) if finish[a] > finish[b] else (b, a) for a, b in edges})


def _place_layers(layers: list[list[int]], tallest: int) -> dict[int, Cell]:
    """Give each layer a column of grid cells, wrapping layers of more than `tallest` nodes."""
    columns = [layer[start : start + tallest] for layer in layers for start in range(0, len(layer), tallest)]
    rows = max(map(len, columns))
    return {
        number: (across, down + (rows - len(column)) / 2)
        for across, column in enumerate(columns)
        for down, number in enumerate(column)
    }
