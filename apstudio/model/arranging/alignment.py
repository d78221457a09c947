"""Aligns and distributes selected items, and snaps them to the grid, as an offset for each bounding box."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

GRID_SIZE = 65


class Box(NamedTuple):
    centre: complex
    size: complex


def snap_point(point: complex) -> complex:
    return complex(round(point.real / GRID_SIZE), round(point.imag / GRID_SIZE)) * GRID_SIZE


def snap(boxes: Sequence[Box]) -> list[complex]:
    return [snap_point(box.centre) - box.centre for box in boxes]


def align(boxes: Sequence[Box], axis: complex, side: int) -> list[complex]:
    """Return the move of each box that aligns the boxes along `axis` (1 for x, 1j for y).

    `side` is −1 to align their low edges, 0 their centres, and 1 their high edges.
    """
    edges = [((box.centre + side * box.size / 2) / axis).real for box in boxes]
    goal = {-1: min(edges), 0: round((min(edges) + max(edges)) / 2), 1: max(edges)}[side]
    return [(goal - edge) * axis for edge in edges]


def distribute(boxes: Sequence[Box], axis: complex) -> list[complex]:
    """Return offsets that even out the boxes' gaps along `axis` (1 is x, 1j is y). The end boxes stay put."""
    centres, sizes = ([(part / axis).real for part in parts] for parts in zip(*boxes, strict=True))
    order = sorted(range(len(boxes)), key=centres.__getitem__)
    low, high = centres[order[0]] - sizes[order[0]] / 2, centres[order[-1]] + sizes[order[-1]] / 2
    gap = (high - low - sum(sizes)) / max(1, len(boxes) - 1)
    starts = dict(zip(order, accumulate((sizes[each] + gap for each in order), initial=low), strict=False))
    return [round(starts[each] + sizes[each] / 2 - centres[each]) * axis for each in range(len(boxes))]
