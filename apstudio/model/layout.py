"""Automatic places for nodes. Nothing here changes the diagram: a place is the centre of a node."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import count

from apstudio.model.diagram import Diagram

Point = tuple[float, float]
Cell = tuple[int, float]

# Two centres closer than this share of the pitch, both across and down, make their nodes touch.
_CLEARANCE = 0.78
_SHORTEST_STACK = 8


def pitch(diagram: Diagram) -> Point:
    """From one column to the next, and from one row to the next."""
    return (240.0, 110.0) if diagram.compact else (280.0, 170.0)


def layered(diagram: Diagram, node_ids: Iterable[str], taken: Collection[Point] = ()) -> dict[str, Point]:
    """Places for these nodes, with signals flowing from left to right, below all the places taken."""
    wide, high = pitch(diagram)
    left = min((x for x, _y in taken), default=0.0)
    top = max((y + high for _x, y in taken), default=0.0)
    ids = list(node_ids)
    tallest = max(_SHORTEST_STACK, math.isqrt(2 * len(ids)))
    places: dict[str, Point] = {}
    column, row, stack_width = 0, 0, 0
    for part in _parts(diagram, ids, tallest):
        height = 1 + round(max(down for _across, down in part.values()))
        if row + height > tallest:
            column, row, stack_width = column + stack_width, 0, 0
        for number, (across, down) in part.items():
            places[ids[number]] = (left + (column + across) * wide, top + (row + down) * high)
        row += height
        stack_width = max(stack_width, 1 + max(across for across, _down in part.values()))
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


def _parts(diagram: Diagram, ids: list[str], tallest: int) -> list[dict[int, Cell]]:
    """Each connected part on a grid of its own. Nodes go by their place in `ids`."""
    numbers = {node_id: number for number, node_id in enumerate(ids)}
    # fast-sugiyama aborts the process on a self-link.
    edges = sorted(
        (numbers[source], numbers[target])
        for source in ids
        for target in diagram.graph.successors(source)
        if target in numbers and target != source
    )
    parts = []
    if edges:
        from fast_sugiyama import from_edges

        layouts = from_edges(edges, vertex_spacing=1, dummy_vertices=False, transpose=False)
        parts = [_on_grid(positions, tallest) for positions, *_sizes in layouts]
    linked = {number for edge in edges for number in edge}
    return sorted(parts, key=min) + [{number: (0, 0)} for number in numbers.values() if number not in linked]


def _on_grid(positions: list[tuple[int, Point]], tallest: int) -> dict[int, Cell]:
    """Keep only the layers and the order within them, as the library leaves wide gaps. Tall layers wrap."""
    layers = defaultdict(list)
    for number, (_order, height) in sorted(positions, key=lambda entry: (-entry[1][1], entry[1][0])):
        layers[height].append(number)
    columns = [
        layer[start : start + tallest] for layer in layers.values() for start in range(0, len(layer), tallest)
    ]
    rows = max(map(len, columns))
    return {
        number: (across, down + (rows - len(column)) / 2)
        for across, column in enumerate(columns)
        for down, number in enumerate(column)
    }
