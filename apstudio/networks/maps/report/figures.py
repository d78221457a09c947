"""The report's figures as inline SVG: the map, and bar charts with error bars."""

import math
import textwrap
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

import numpy as np

from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.formatting import describe_link, format_number
from apstudio.networks.maps.layout import LINE_HEIGHT, LinkCurve, lay_out

RAISES, LOWERS = "#c46a00", "#6a3fb5"
GROUP_FILLS = ("#dbeafe", "#dcfce7", "#fef3c7", "#fce7f3", "#e0e7ff", "#ccfbf1", "#fee2e2", "#e5e7eb")

_CHART_WIDTH, _LABEL_WIDTH, _PLOT_WIDTH = 860, 300, 520


class ChartBar(NamedTuple):
    label: str
    value: float
    interval: tuple[float, float] | None = None


def group_fills(cognitive_map: CognitiveMap) -> dict[str, str]:
    """Return the fill colour of each of the first eight groups of concepts."""
    return dict(zip(dict.fromkeys(cognitive_map.groups.values()), GROUP_FILLS, strict=False))


def map_svg(cognitive_map: CognitiveMap, title: str) -> str:
    links, fills = list(cognitive_map.named_links()), group_fills(cognitive_map)
    boxes, curves = lay_out(cognitive_map.concepts, (link[:2] for link in links))
    parts, corners = [], []
    for cause, effect, weight in links:
        width = 0.8 + 2.4 * abs(weight) / cognitive_map.links.strongest
        parts.append(_arrow(curves[cause, effect], weight > 0, width, describe_link(cause, effect, weight)))
        corners += curves[cause, effect].points
    for name, box in boxes.items():
        x, y = box.centre
        left, top = x - box.width / 2, y - box.height / 2
        corners += [(left, top), (left + box.width, top + box.height)]
        parts.append(
            f'<rect x="{left:.1f}" y="{top:.1f}" width="{box.width}" height="{box.height}" rx="8" '
            f'fill="{fills.get(cognitive_map.groups.get(name, ""), "#fff")}" stroke="#444"/>'
        )
        parts.append(_text(box.lines, x, y, "middle"))
    (left, top), (width, height) = np.min(corners, axis=0) - 8, np.ptp(corners, axis=0) + 16
    return _svg(parts, title, left, top, width, height)


def bar_chart_svg(bars: Sequence[ChartBar], title: str) -> str:
    """Return an SVG chart of horizontal bars with wrapped labels. `title` names the axis of values."""
    ticks = axis_ticks([0, *(end for bar in bars for end in (bar.value, *(bar.interval or ())))])

    def x(value: float) -> float:
        return round(_LABEL_WIDTH + _PLOT_WIDTH * (value - ticks[0]) / (ticks[-1] - ticks[0]), 1)

    parts, bottom = [], 0.0
    for label, value, interval in bars:
        lines = textwrap.wrap(label, 34)
        height = LINE_HEIGHT * len(lines) + 8
        y, bottom = bottom + height / 2, bottom + height
        parts.append(_text(lines, _LABEL_WIDTH - 12, y, "end"))
        parts.append(
            f'<rect x="{x(min(value, 0))}" y="{y - 8}" width="{abs(x(value) - x(0)):.1f}" height="16" '
            f'fill="{RAISES if value > 0 else LOWERS}" opacity=".7"/>'
        )
        if interval:
            low, high = map(x, interval)
            parts.append(f'<path d="M{low} {y - 5}v10m0 -5H{high}m0 -5v10" stroke="#111" fill="none"/>')
    grid = [f'<path d="M{x(tick)} 0V{bottom + 4}" stroke="{"#ddd" if tick else "#444"}"/>' for tick in ticks]
    grid += [_text([format_number(tick)], x(tick), bottom + 16, "middle") for tick in ticks]
    grid.append(_text([title], _LABEL_WIDTH + _PLOT_WIDTH / 2, bottom + 38, "middle"))
    return _svg(grid + parts, title, 0, 0, _CHART_WIDTH, bottom + 52)


def axis_ticks(values: Sequence[float]) -> list[float]:
    """Return about six round numbers that span the values."""
    low, high = min(values), max(values) if any(values) else 1
    unit = 10.0 ** math.floor(math.log10((high - low) / 6))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * 6.001 >= high - low)
    return [number * step for number in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _arrow(curve: LinkCurve, raises: bool, width: float, title: str) -> str:
    start, *rest = (f"{x:.1f},{y:.1f}" for x, y in curve.points)
    base, tip = complex(*curve.points[-1]), complex(*curve.tip)
    side = (tip - base) * 0.45j
    head = " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in (tip, base + side, base - side))
    colour, dashes = (RAISES, "none") if raises else (LOWERS, "7 4")
    return (
        f'<g><title>{escape(title)}</title><path d="M{start}C{" ".join(rest)}" fill="none" stroke="{colour}" '
        f'stroke-width="{width:.1f}" stroke-dasharray="{dashes}"/>'
        f'<polygon points="{head}" fill="{colour}"/></g>'
    )


def _text(lines: Sequence[str], x: float, y: float, anchor: str) -> str:
    """Return an SVG element with these lines of text, centred vertically on `y`."""
    first = y - LINE_HEIGHT * (len(lines) - 1) / 2 + 5
    spans = (
        f'<tspan x="{x:.1f}" y="{first + LINE_HEIGHT * number:.1f}">{escape(line)}</tspan>'
        for number, line in enumerate(lines)
    )
    return f'<text text-anchor="{anchor}">{" ".join(spans)}</text>'


def _svg(parts: Sequence[str], title: str, left: float, top: float, width: float, height: float) -> str:
    return (
        f'<svg role="img" aria-label="{escape(title)}" '
        f'viewBox="{left:.0f} {top:.0f} {width:.0f} {height:.0f}" '
        f'width="{width:.0f}" font-size="14">{"".join(parts)}</svg>'
    )
