"""Moves overlapping nodes apart. Points and sizes are complex numbers, x + yj."""

import numpy as np
from numpy.typing import NDArray

from apstudio.model.diagram import Diagram

Points = NDArray[np.complex128]

# Concepts closer than `_OVERLAP` cover each other. If many do, all are spread `_SEPARATION` apart.
_OVERLAP, _SEPARATION = 146 + 66j, 200 + 112j
_MAX_SEPARATED = 500


def nearest_free_point(wish: complex, centres: Points, reaches: Points, grid: float = 1) -> complex:
    """Return the point nearest to `wish`, in whole steps of `grid`, that is outside every rectangle.

    The rectangles are given by `centres` and by `reaches`, half of each width and height as x + yj.
    """
    gaps = centres - wish
    distances = np.maximum(abs(gaps.real) - reaches.real, abs(gaps.imag) - reaches.imag)
    if not (distances < 0).any():
        return wish
    order = np.argsort(distances, kind="stable")
    # The answer lies on the edges of rectangles. The nearest rectangles are tried first, then ever more.
    for count in (8, 24, 64):
        near = order[:count]
        lows, highs = (gaps - reaches)[near] / grid, (gaps + reaches)[near] / grid
        xs = np.unique([0, *np.floor(lows.real), *np.ceil(highs.real)])
        ys = np.unique([0, *np.floor(lows.imag), *np.ceil(highs.imag)])
        offsets = grid * (xs[:, None] + 1j * ys).ravel()
        offsets = offsets[np.argsort(abs(offsets), kind="stable")]
        for batch in np.array_split(offsets, 1 + len(offsets) // 48):
            within = distances < abs(batch[-1])
            apart = batch[:, None] - gaps[within]
            covered = (abs(apart.real) < reaches[within].real) & (abs(apart.imag) < reaches[within].imag)
            if len(free := batch[~covered.any(axis=1)]):
                return wish + complex(free[0])
    return wish + 1j * grid * float(np.ceil((gaps + reaches).imag.max() / grid))


def separate(points: Points, reach: complex) -> Points:
    """Move points apart until every two differ by `reach.real` in x or by `reach.imag` in y."""
    order = np.argsort(abs(points - points.mean()), kind="stable")
    placed, reaches = points[order], np.full(len(points), reach)
    for number in range(1, len(placed)):
        placed[number] = nearest_free_point(placed[number], placed[:number], reaches[:number])
    return placed[np.argsort(order)]


def _count_close_pairs(points: Points, reach: complex) -> int:
    gaps = points[:, None] - points
    return (int(((abs(gaps.real) < reach.real) & (abs(gaps.imag) < reach.imag)).sum()) - len(points)) // 2


def separate_concepts(diagram: Diagram) -> dict[tuple[str, tuple[float, float] | None], tuple[float, float]]:
    """Return new positions, by node key and old position, for a cognitive map whose concepts overlap.

    Other programs draw concepts smaller, so their files may put them too close.
    """
    nodes = [node for node in diagram.nodes if node.at] if diagram.labelled else []
    points = np.array([complex(*node.at) for node in nodes if node.at], complex)
    if len(nodes) > _MAX_SEPARATED or not (overlaps := _count_close_pairs(points, _OVERLAP)):
        return {}
    if overlaps > 2:
        clear = separate(np.round(1.4 * (points - points.mean()) + points.mean()), _SEPARATION).tolist()
    else:
        clear = separate(points, _OVERLAP).tolist()
    return {(node.key, node.at): (point.real, point.imag) for node, point in zip(nodes, clear, strict=True)}
