"""Placing a map's concepts and routing its links with Graphviz, for the report and .mmp files."""

import textwrap
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

from apstudio.model.arranging.graphviz import open_graph
from apstudio.runtime.worker_process import WorkerProcess

Point: TypeAlias = tuple[float, float]

LINE_HEIGHT = 17
_CHARACTER_WIDTH, _PADDING, _POINTS_PER_INCH = 8, 14, 72
# Graphviz holds the GIL. With more concepts and links than this, that would pause the window.
_MAX_IN_PROCESS = 100


@dataclass(frozen=True)
class ConceptBox:
    lines: list[str]
    centre: Point
    width: float
    height: float


@dataclass(frozen=True)
class LinkCurve:
    points: list[Point]
    """The start of a cubic Bézier spline, and three points for each of its segments."""
    tip: Point


Layout: TypeAlias = tuple[dict[str, ConceptBox], dict[tuple[str, str], LinkCurve]]


def lay_out(concepts: Sequence[str], links: Iterable[tuple[str, str]], route: bool = True) -> Layout:
    """Return a box for each concept and, if `route`, a curve for each link. Sizes suit 14-pixel text."""
    work = partial(_run_neato, concepts, listed := list(links))
    if len(concepts) + len(listed) <= _MAX_IN_PROCESS:
        return work(route)
    with closing(WorkerProcess()) as worker:
        return worker.call(work, route) or work(route)


def _run_neato(concepts: Sequence[str], links: list[tuple[str, str]], route: bool) -> Layout:
    # Graphviz sees only numbers, so it can take no name for markup.
    numbers = {name: number for number, name in enumerate(concepts)}
    boxes, curves = {}, {}
    with open_graph(strict=False, overlap="false", sep="+16", esep="+5", start=1) as graph:
        graph.graph_attr["splines"] = "true" if route else "none"
        graph.edge_attr["len"] = 2.2
        for name, number in numbers.items():
            lines = textwrap.wrap(name, 18)
            width = _CHARACTER_WIDTH * max(map(len, lines)) + _PADDING
            height = LINE_HEIGHT * len(lines) + _PADDING
            boxes[name] = ConceptBox(lines, (0, 0), width, height)
            graph.add_node(number, width=width / _POINTS_PER_INCH, height=height / _POINTS_PER_INCH)
        graph.add_edges_from((numbers[cause], numbers[effect]) for cause, effect in links)
        graph.layout("neato")
        for name, number in numbers.items():
            boxes[name] = replace(boxes[name], centre=_point(graph.get_node(number).attr["pos"]))
        for cause, effect in links if route else ():
            tip, *points = graph.get_edge(numbers[cause], numbers[effect]).attr["pos"].split()
            curves[cause, effect] = LinkCurve(list(map(_point, points)), _point(tip))
    # Graphviz draws the two links of a pair on top of each other.
    apart = {link: _shifted(curve) for link, curve in curves.items() if link[::-1] in curves.keys() - {link}}
    return boxes, curves | apart


def _shifted(curve: LinkCurve) -> LinkCurve:
    along = complex(*curve.tip) - complex(*curve.points[0])
    step = along / (abs(along) or 1) * 4.5j
    tip, *points = ((x + step.real, y + step.imag) for x, y in (curve.tip, *curve.points))
    return LinkCurve(points, tip)


def _point(text: str) -> Point:
    x, y = text.split(",")[-2:]
    return float(x), float(y)
