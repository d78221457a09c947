"""Automatic layout. The functions return positions for the centres of nodes and change nothing."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import count

import networkx as nx

from apstudio.model.annotations import Annotations
from apstudio.model.arranging.cells import MAX_ASPECT, Method, assign_cells, shear_to_height
from apstudio.model.diagram import Diagram

Point = tuple[float, float]

# Two nodes touch if their centres are closer than this fraction of the spacing on both axes.
_CLEARANCE = 0.78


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

    The method "layers" puts them in columns from left to right, and "force" keeps linked nodes close.
    "auto" takes the force layout for a graph with many cycles, or one whose layers would be mostly empty.
    """
    dx, dy = node_spacing(diagram)
    left = min((x for x, _y in taken), default=0.0)
    top = max((y + dy for _x, y in taken), default=0.0)
    units = {node_id: number for number, node_id in enumerate(node_ids)}
    cells = _assign_cells(diagram, units, method, hidden_links)
    return {name: (left + round(x * dx), top + round(y * dy)) for name, (x, y) in cells.items()}


def grouped_layout(
    diagram: Diagram,
    node_ids: Collection[str],
    method: Method = "auto",
    hidden_links: Collection[int] = (),
    annotations: Annotations | None = None,
) -> dict[str, Point]:
    """Return positions like `lay_out`, but keep the nodes of each group together, with space for its frame.

    The groups are those of `annotations`, or by default the diagram's. The outermost are laid out first.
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
    cells = _assign_cells(diagram, numbers, method, hidden_links)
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
    # Groups widen their columns. If that makes the layout too flat, each column is placed lower than the one
    # before.
    points = shear_to_height(
        {name: complex(*at) for name, at in places.items()}, column_left, left / MAX_ASPECT - dy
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


def _assign_cells(
    diagram: Diagram, units: Mapping[str, int], method: Method, hidden_links: Collection[int] = ()
) -> dict[str, Point]:
    """Return a column and a row for each node. Nodes with the same number in `units` get the same cell."""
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
    cells = assign_cells(graph, inputs, method, dx / dy)
    return {node_id: (cells[number].real, cells[number].imag) for node_id, number in units.items()}
