"""Automatic layout. The functions return positions for the centres of nodes and change nothing."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import count
from typing import Literal, TypeAlias, TypeVar

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from apstudio.model.annotations import Annotations
from apstudio.model.arranging.graphviz import Edge, dot_positions, neato_positions
from apstudio.model.arranging.spacing import Points, separate
from apstudio.model.diagram import Diagram

Method: TypeAlias = Literal["auto", "layers", "force"]
Point = tuple[float, float]
K = TypeVar("K")
_Cells: TypeAlias = dict[int, complex]
"""Each node's place in a grid, as the complex number column + row·j."""

# Two nodes touch if their centres are closer than this fraction of the spacing on both axes.
_CLEARANCE = 0.78
_MIN_ROWS = 8
# Beyond these sizes Graphviz takes too long, so nodes are put in columns by their distance from the sources.
_MAX_DOT_EDGES = 400
_MAX_DOT_SPAN = 3000
_MAX_FORCE_NODES = {"auto": 300, "force": 1000, "layers": 0}
# The preferred and the greatest ratio of a layout's width to its height.
_ASPECT = 1.6
_MAX_ASPECT = 2.5
# Up to this many columns, a flat layout is made taller. With more, it is folded into bands.
_MAX_UNFOLDED_COLUMNS = 7
_CELLS_PER_NODE = 1.7


def node_spacing(diagram: Diagram) -> Point:
    """Return the distance between columns and the distance between rows."""
    return (240.0, 110.0) if diagram.compact else (280.0, 170.0)


def lay_out(
    diagram: Diagram,
    node_ids: Iterable[str],
    taken: Collection[Point] = (),
    method: Method = "auto",
    hidden_links: Collection[int] = (),
) -> dict[str, Point]:
    """Return positions for the nodes, below all the `taken` positions.

    "layers" puts them in columns from left to right, and "force" keeps linked nodes close. "auto" takes
    "force" for many cycles or mostly empty layers. A component over `_MAX_FORCE_NODES` gets "layers".
    """
    dx, dy = node_spacing(diagram)
    left = min((x for x, _y in taken), default=0.0)
    top = max((y + dy for _x, y in taken), default=0.0)
    units = {node_id: number for number, node_id in enumerate(node_ids)}
    cells = _cells_of_nodes(diagram, units, method, hidden_links)
    return {name: (left + round(x * dx), top + round(y * dy)) for name, (x, y) in cells.items()}


def grouped_layout(
    diagram: Diagram,
    node_ids: Collection[str],
    method: Method = "auto",
    hidden_links: Collection[int] = (),
    annotations: Annotations | None = None,
) -> dict[str, Point]:
    """Return positions for the nodes, keeping each group's nodes together with room for its frame.

    The groups are those of `annotations`, or by default the diagram's.
    """
    annotations = diagram.annotations if annotations is None else annotations
    dx, dy = node_spacing(diagram)
    group_of = annotations.outermost_groups()
    nested = annotations.without(group.number for group in group_of.values())
    nodes = [node for node in diagram.nodes if node.id in node_ids]
    if not any(node.key in group_of for node in nodes):
        return lay_out(diagram, [node.id for node in nodes], (), method, hidden_links)
    members: dict[object, list[str]] = defaultdict(list)
    for node in nodes:
        members[group_of.get(node.key, node.id)].append(node.id)
    units = list(members.values())
    depths = Counter(key for group in annotations.groups for key in group.members)
    numbers = {node_id: number for number, unit in enumerate(units) for node_id in unit}
    cells = _cells_of_nodes(diagram, numbers, method, hidden_links)
    columns: dict[int, list[tuple[float, list[str]]]] = defaultdict(list)
    for unit in units:
        across, down = cells[unit[0]]
        columns[round(across)].append((down, unit))
    places: dict[str, Point] = {}
    column_left: dict[str, float] = {}
    left = 0.0
    for _across, column in sorted(columns.items()):
        free, right = -math.inf, left
        column_left |= {name: left for _down, unit in column for name in unit}
        for down, unit in sorted(column):
            margin = 0.25 * max(depths[diagram.node(name).key] for name in unit)
            top = round(max(down * dy, free + margin * dy))
            inner: dict[str, Point] = {unit[0]: (0.0, 0.0)}
            if len(unit) > 1:
                inner = grouped_layout(diagram, set(unit), method, hidden_links, nested)
            places |= {name: (left + x, top + y) for name, (x, y) in inner.items()}
            free = top + max(y for _x, y in inner.values()) + (1 + margin) * dy
            right = max(right, left + max(x for x, _y in inner.values()) + margin * dx)
        left = right + dx
    # Groups widen their columns. If that makes the layout too flat, each column is lower than the last.
    points = _shear_to_height(
        {name: complex(*at) for name, at in places.items()}, column_left, left / _MAX_ASPECT - dy
    )
    return {name: (point.real, round(point.imag)) for name, point in points.items()}


def free_positions(diagram: Diagram, near: Point, taken: Collection[Point]) -> Iterator[Point]:
    """Yield positions where a new node would be clear of the `taken` ones, the nearest to `near` first."""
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
        (low, high), clearance = spans[axis], _CLEARANCE * steps[axis]
        return low - clearance < point[axis] - shift < high + clearance

    def escape_offset(axis: int, sign: int) -> Point:
        shift, back = 0.0, spans[axis][sign < 0]
        in_lane = (point for point in taken if touches(point, 1 - axis))
        for point in sorted(in_lane, key=lambda point: sign * point[axis]):
            if touches(point, axis, shift):
                shift = point[axis] + sign * steps[axis] - back
        return (0, shift) if axis else (shift, 0)

    ways = (escape_offset(axis, sign) for sign in (1, -1) for axis in (1, 0))
    return min(ways, key=lambda way: math.hypot(*way))


def _cells_of_nodes(
    diagram: Diagram, units: Mapping[str, int], method: Method, hidden_links: Collection[int]
) -> dict[str, Point]:
    """Return a column and a row for each node ID in `units`. IDs that map to one number share a cell."""
    if not units:
        return {}
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(units.values())
    links = diagram.graph.out_edges(units, keys=True)
    pairs = ((units[a], units[b]) for a, b, serial in links if b in units and serial not in hidden_links)
    graph.add_edges_from(sorted((source, target) for source, target in pairs if source != target))
    kinds = {number: diagram.node(node_id).kind for node_id, number in units.items()}
    inputs = {number for number, kind in kinds.items() if not (kind.inputs or graph.in_degree(number))}
    dx, dy = node_spacing(diagram)
    cells = _lay_out_graph(graph, inputs, method, dx / dy)
    return {node_id: (cells[number].real, cells[number].imag) for node_id, number in units.items()}


def _lay_out_graph(graph: "nx.DiGraph[int]", inputs: set[int], method: Method, cell_aspect: float) -> _Cells:
    """Return each node's grid cell. `cell_aspect` is a cell's width over its height."""
    components = sorted(
        map(sorted, nx.weakly_connected_components(graph)), key=lambda part: (len(part) == 1, part)
    )
    parts = [_lay_out_component(graph, nodes, inputs, method, cell_aspect) for nodes in components]
    sizes = [_size(part) for part in parts]
    area = sum(size.real * size.imag for size in sizes)
    tallest = max([2, math.ceil(math.sqrt(area * cell_aspect / _ASPECT)), *(size.imag for size in sizes)])
    cells: _Cells = {}
    left = top = stack_width = 0.0
    for part, size in zip(parts, sizes, strict=True):
        if top and top + size.imag > tallest + 0.5:
            left, top, stack_width = left + stack_width, 0, 0
        cells |= {node: cell + complex(left, top) for node, cell in part.items()}
        top, stack_width = top + size.imag, max(stack_width, size.real)
    return _fold(cells, cell_aspect) if len(parts) > 1 else cells


def _lay_out_component(
    graph: "nx.DiGraph[int]", nodes: list[int], inputs: set[int], method: Method, cell_aspect: float
) -> _Cells:
    edges = list(graph.edges(nodes))
    if not edges:
        return {nodes[0]: 0}
    forward = _make_acyclic(edges, inputs)
    # Few links point backwards unless the graph has many cycles. Even then, a small graph with inputs reads
    # best in columns.
    feedback = len(set(edges) - set(forward))
    can_force = len(nodes) <= _MAX_FORCE_NODES[method]
    many_cycles = feedback > max(3, len(edges) / 8) and (len(nodes) >= 20 or inputs.isdisjoint(nodes))
    if not (can_force and (method == "force" or many_cycles)):
        cells = _layers(forward, inputs.intersection(nodes), cell_aspect)
        size = _size(cells)
        if not can_force or len(nodes) < 20 or size.real * size.imag < 3.5 * len(nodes):
            return _fold(cells, cell_aspect)
    return _fold(_force_layout(edges, cell_aspect), cell_aspect)


def _layers(edges: list[Edge], inputs: Collection[int], cell_aspect: float) -> _Cells:
    """Return a grid cell for each node of an acyclic graph, in columns from its sources rightwards."""
    graph = nx.DiGraph(edges)
    layers = list(nx.topological_generations(graph))
    depth = {node: number for number, layer in enumerate(layers) for node in layer}
    tallest = max(_MIN_ROWS, math.isqrt(2 * len(graph)))
    if len(edges) <= _MAX_DOT_EDGES and sum(depth[b] - depth[a] for a, b in edges) <= _MAX_DOT_SPAN:
        cells = _close_gaps(dot_positions(edges, sorted(inputs)))
        size = _size(cells)
        if size.imag <= max(_MIN_ROWS, 1.5 * cell_aspect * size.real):
            # A tall layout has width to spare, which makes room for labels.
            stretch = min(1.4, max(1, _ASPECT * size.imag / (size.real * cell_aspect)))
            return {node: complex(cell.real * stretch, cell.imag) for node, cell in cells.items()}
        columns = defaultdict(list)
        for node, cell in sorted(cells.items(), key=lambda entry: (entry[1].real, entry[1].imag)):
            columns[cell.real].append(node)
        layers = list(columns.values())
    elif len(layers) > 2 * tallest:
        layers = list(nx.bfs_layers(graph.to_undirected(as_view=True), layers[0]))
    wrapped = [layer[start : start + tallest] for layer in layers for start in range(0, len(layer), tallest)]
    rows = max(map(len, wrapped))
    return {
        node: complex(across, down + (rows - len(column)) / 2)
        for across, column in enumerate(wrapped)
        for down, node in enumerate(column)
    }


def _close_gaps(cells: _Cells) -> _Cells:
    """Return a layout without its empty rows, shifted so that it starts at (0, 0)."""
    rows = sorted({cell.imag for cell in cells.values()})
    closed = dict(zip(rows, np.minimum(1, np.diff(rows, prepend=rows[0])).cumsum().tolist(), strict=True))
    return _from_origin({node: complex(cell.real, closed[cell.imag]) for node, cell in cells.items()})


def _spread(values: NDArray[np.float64], length: float) -> NDArray[np.float64]:
    """Scale coordinates to `length`, and move each halfway to even spacing to open up crowded parts."""
    ranks = values.argsort(kind="stable").argsort() / (len(values) - 1)
    spread: NDArray[np.float64] = max(1, length) * (ranks + (values - values.min()) / np.ptp(values)) / 2
    return spread


def _force_layout(edges: list[Edge], cell_aspect: float) -> _Cells:
    """Return a grid cell for each node from a force-directed layout, in about the proportions of a screen."""
    found = neato_positions(tuple(edges))
    points: Points = np.array(list(found.values()))
    points -= points.mean()
    # Turn the long axis horizontal, with the sources of links mostly on the left.
    points *= np.exp(-0.5j * np.angle((points**2).sum()))
    xs = dict(zip(found, points.real, strict=True))
    points *= 1 if sum(xs[target] - xs[source] for source, target in edges) >= 0 else -1
    width, height = np.ptp(points.real), np.ptp(points.imag)
    # Graphs with more links need more room for them and their labels.
    area = len(points) * (_CELLS_PER_NODE + min(2.0, 0.25 * len(edges) / len(points)))
    rows = math.sqrt(area * cell_aspect / _ASPECT)
    if width > 4 * height:
        points = points.real + 1j * cell_aspect * points.imag
    else:
        points = _spread(points.real, area / rows - 1) + 1j * _spread(points.imag, rows - 1)
    points = separate(np.round(100 * points), 100 + 100j) / 100
    return _from_origin(dict(zip(found, points.tolist(), strict=True)))


def _fold(cells: _Cells, cell_aspect: float) -> _Cells:
    """Reshape a layout that is too wide: stretch it vertically, shear it, or wrap it like lines of text."""
    size = _size(cells)
    needed = size.real * cell_aspect / _MAX_ASPECT
    if size.imag >= needed or size.real <= 3:
        return cells
    if size.imag > 1 and (stretch := (needed - 1) / (size.imag - 1)) <= 1.8:
        return {node: complex(cell.real, cell.imag * stretch) for node, cell in cells.items()}
    if size.real <= _MAX_UNFOLDED_COLUMNS:
        return _from_origin(
            _shear_to_height(cells, {node: cell.real for node, cell in cells.items()}, needed - 1)
        )
    bands = max(2, round(math.sqrt(size.real * cell_aspect / (size.imag + 0.5) / _ASPECT)))
    width = math.ceil(size.real / bands)
    step = complex(-width, size.imag + 0.5)
    return _from_origin({node: cell + cell.real // width * step for node, cell in cells.items()})


def _shear_to_height(points: dict[K, complex], columns: Mapping[K, float], height: float) -> dict[K, complex]:
    """Shear the layout until it is `height` tall. Each point drops in proportion to its x in `columns`."""
    ys, xs = np.array([(point.imag, columns[key]) for key, point in points.items()]).T
    slopes = np.linspace(0, 2 * max(height, 0) / (np.ptp(xs) or 1), 41).tolist()
    slope = next((slope for slope in slopes if np.ptp(ys + slope * xs) >= height), 0)
    return {key: point + 1j * slope * columns[key] for key, point in points.items()}


def _size(cells: _Cells) -> complex:
    """Return the width and height of a layout that starts at (0, 0), as columns + rows·j."""
    values = cells.values()
    return complex(max(cell.real for cell in values), max(cell.imag for cell in values)) + 1 + 1j


def _from_origin(cells: _Cells) -> _Cells:
    corner = complex(min(cell.real for cell in cells.values()), min(cell.imag for cell in cells.values()))
    return {node: cell - corner for node, cell in cells.items()}


def _make_acyclic(edges: list[Edge], inputs: set[int]) -> list[Edge]:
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
