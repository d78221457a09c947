"""Writes a study of a cognitive map as one self-contained HTML file, with its figures as inline SVG."""

import math
import textwrap
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from html import escape
from importlib.metadata import version
from itertools import combinations, islice, starmap
from typing import Any, NamedTuple

import numpy as np

from apstudio.errors import ModelError
from apstudio.formats.cells.writing import ResultTable
from apstudio.formats.files import AnyPath, write_file
from apstudio.i18n import _, language
from apstudio.model.options import Choice
from apstudio.networks.maps import expert_groups, result_tables, structure, what_if
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.filtering import MapFilter, default_filter, filtered_map, visible_part
from apstudio.networks.maps.formatting import describe_link, format_agreement, format_cell, format_number
from apstudio.networks.maps.layout import LINE_HEIGHT, LinkCurve, lay_out
from apstudio.networks.maps.merging import OpinionMatrix
from apstudio.networks.maps.settings import METHOD, Recipe
from apstudio.networks.maps.settling import settling_advice
from apstudio.networks.progress import Progress, ignore_progress

_BARS = 15
_OPEN_ROWS = 15
_MAX_ROWS = 2000
_MAX_DRAWN = 150
_TARGETS = 3
_GROUP_PAIRS = 6
_STYLE = """
body { font: 15px/1.45 Arial, Helvetica, sans-serif; color: #1a1a1a; background: #fff; max-width: 1000px;
       margin: 2em auto; padding: 0 1em; overflow-wrap: break-word }
h2 { margin-top: 1.8em; border-bottom: 1px solid #ccc }
h2, h3 { break-after: avoid }
svg { max-width: 100%; height: auto; display: block; margin: 1em 0; break-inside: avoid }
table { border-collapse: collapse; margin: .8em 0 }
th, td { padding: .2em .7em; border-bottom: 1px solid #e3e3e3; text-align: left }
th { border-color: #444 }
.number { text-align: right; font-variant-numeric: tabular-nums }
.group { padding: .15em .6em; border: 1px solid #444; border-radius: 6px; print-color-adjust: exact }
summary { cursor: pointer; color: #555 }
"""
_RAISES, _LOWERS = "#c46a00", "#6a3fb5"
_GROUP_FILLS = ("#dbeafe", "#dcfce7", "#fef3c7", "#fce7f3", "#e0e7ff", "#ccfbf1", "#fee2e2", "#e5e7eb")

_CHART_WIDTH, _LABEL_WIDTH, _PLOT_WIDTH = 860, 300, 520


class _ChartBar(NamedTuple):
    label: str
    value: float
    interval: tuple[float, float] | None = None


def write_report(cognitive_map: CognitiveMap, path: AnyPath, **options: Any) -> None:
    """Write the map's HTML report to a file. The options are those of `report_html`."""
    write_file(path, report_html(cognitive_map, **options).encode())


def report_html(
    cognitive_map: CognitiveMap,
    targets: Sequence[str] | None = None,
    shown: MapFilter | None = None,
    spread: float = what_if.SPREAD,
    progress: Progress = ignore_progress,
) -> str:
    """Return an HTML report on a map: its picture, metrics, scenarios, expert groups and method.

    Args:
        cognitive_map: The map, which runs by its own settings.
        targets: The concepts for which all others are ranked by their influence (as levers). By default,
            the three with the most incoming weight.
        shown: The part of the map to draw. By default, a large map is cut down to stay readable. The
            results always use the whole map.
        spread: The uncertainty of each weight, as a share of it, for a map that has no experts to resample.
        progress: Receives the fraction that is done.
    """
    if not cognitive_map.concepts:
        raise ModelError(_("The map has no concepts, so there is nothing to write."))
    if targets is None:
        targets = default_targets(cognitive_map)
    scenarios = [name for name, clamps in cognitive_map.scenarios.items() if clamps]
    no_scenarios = _tag("p", _("The map has no scenarios with clamps."))
    done = 0.0

    def report(_part_done: float) -> None:
        progress(done)

    sections: list[Iterable[str]] = [
        _map_section(cognitive_map, shown or default_filter(cognitive_map)),
        _metrics_section(cognitive_map),
        [_tag("h2", _("Scenarios")), "" if scenarios else no_scenarios],
        *(_scenario_section(cognitive_map, name, spread, report) for name in scenarios),
        [_tag("h2", _("Levers")), _tag("p", _("Each lever is tried alone, with no scenario's clamps."))],
        *(_levers_section(cognitive_map, cognitive_map.canonical_name(name), report) for name in targets),
        _groups_section(cognitive_map, scenarios),
        _method_section(cognitive_map, spread),
    ]
    title = cognitive_map.name or _("Cognitive map")
    parts = [
        f'<!DOCTYPE html>\n<html lang="{language()}"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"{_tag('title', title)}<style>{_STYLE}</style></head><body>",
        _tag("h1", title),
        _tag("p", cognitive_map.description),
    ]
    for number, section in enumerate(sections, 1):
        parts += section
        progress(done := number / len(sections))
    return "\n".join([*filter(None, parts), "</body></html>\n"])


def default_targets(cognitive_map: CognitiveMap) -> list[str]:
    """Return the three concepts with the most incoming weight, whose causes a report ranks by default."""
    inflow = structure.metrics(cognitive_map).in_degree
    strongest = np.argsort(-inflow, stable=True)[:_TARGETS]
    return [cognitive_map.concepts[number] for number in strongest if inflow[number]]


def _map_section(cognitive_map: CognitiveMap, shown: MapFilter) -> Iterator[str]:
    # Routing many links takes minutes and gives a picture that nobody can read.
    part = visible_part(cognitive_map, shown)
    if max(len(part.links), len(part.concepts)) > _MAX_DRAWN:
        shown = replace(shown, max_links=_MAX_DRAWN)
        part = visible_part(cognitive_map, shown)
    drawn = filtered_map(cognitive_map, shown)
    yield _tag("h2", _("Map"))
    if drawn.concepts:
        yield _map_svg(drawn)
    fills = _group_fills(drawn).items()
    yield " ".join(_tag("span", group, f' class="group" style="background:{fill}"') for group, fill in fills)
    sentences = [
        _("A solid orange link raises its effect, and a dashed violet one lowers it. Wider is stronger.")
    ]
    if (least := shown.min_experts) > 1:
        sentences.append(_("Links drawn by fewer than {count} experts are hidden.").format(count=least))
    yield _tag("p", " ".join([*sentences, str(part), _("All results use the whole map.")]))
    yield _table(result_tables.links_table(cognitive_map), open_rows=0)


def _metrics_section(cognitive_map: CognitiveMap) -> Iterator[str]:
    yield _tag("h2", _("Metrics"))
    yield _table(result_tables.metrics_table(cognitive_map))
    yield _tag("h3", _("Feedback loops"))
    yield _table(result_tables.loops_table(structure.feedback_loops(cognitive_map)), open_rows=5)


def _scenario_section(
    cognitive_map: CognitiveMap, name: str, spread: float, progress: Progress
) -> Iterator[str]:
    found = what_if.uncertainty(cognitive_map, name, spread, progress)
    clamps = (f"{concept} = {format_number(level)}" for concept, level in cognitive_map.clamps(name).items())
    yield _tag("h3", name)
    yield _tag("p", f"{'; '.join(clamps)}. {cognitive_map.infer(clamp=name)}")
    if settings := cognitive_map.scenario_recipes.get(name):
        yield _tag("p", _("Inference settings: {settings}.").format(settings=settings))
    bars = [
        _ChartBar(cognitive_map.concepts[at], found.change[at], (found.low[at], found.high[at]))
        for at in np.argsort(-np.abs(found.change), stable=True)[:_BARS]
        if found.change[at] or found.low[at] or found.high[at]
    ]
    if bars:
        yield _bar_chart_svg(bars, _("Greatest changes from the baseline, with 90% intervals"))
    table = result_tables.intervals_table(cognitive_map, found)
    table = _mark_clamped(table, cognitive_map.clamps(name))
    yield _table(table, open_rows=len(bars), agreement_column=len(table.headers) - 1)


def _levers_section(cognitive_map: CognitiveMap, target: str, progress: Progress) -> Iterator[str]:
    found = what_if.influences(cognitive_map, target, progress=progress)
    yield _tag("h3", target)
    if bars := [_ChartBar(each.concept, each.effect) for each in found[:_BARS] if each.effect]:
        yield _bar_chart_svg(bars, _("Change as the lever goes from its lowest level to its highest"))
    else:
        yield _tag("p", _("No lever moves this concept."))
    yield _table(result_tables.levers_table(found), open_rows=0)


def _groups_section(cognitive_map: CognitiveMap, scenarios: Sequence[str]) -> Iterator[str]:
    if len(expert_groups.group_members(cognitive_map)) < 2:
        return
    maps = expert_groups.group_maps(cognitive_map)
    yield _tag("h2", _("Groups of experts"))
    yield _tag("p", "; ".join(f"{group}: {len(each.experts)}" for group, each in maps.items()))
    yield _table(result_tables.likeness_table(maps))
    for first, second in islice(combinations(maps.values(), 2), _GROUP_PAIRS):
        table = result_tables.difference_table(first, second)
        yield _tag("h3", table.title) + _table(table, open_rows=5)
    for name in scenarios:
        effects = expert_groups.scenario_by_group(maps, name)
        table = result_tables.changes_table(cognitive_map, effects)
        order = np.argsort(-np.abs([effect.change for effect in effects.values()]).max(axis=0), stable=True)
        table = replace(table, rows=[table.rows[at] for at in order])
        yield _tag("h3", name) + _table(_mark_clamped(table, cognitive_map.clamps(name)), open_rows=8)


def _mark_clamped(table: ResultTable, clamped: Container[object]) -> ResultTable:
    """Copy a table with a row per concept, writing "clamped" in place of clamped concepts' numbers."""
    mark = [_("clamped"), *[None] * (len(table.headers) - 2)]
    return replace(table, rows=[(row[0], *mark) if row[0] in clamped else row for row in table.rows])


def _method_section(cognitive_map: CognitiveMap, spread: float) -> Iterator[str]:
    yield _tag("h2", _("Methods"))
    experts = len(cognitive_map.experts)
    if experts:
        text = _(
            "Experts' maps merged: {count}. Method: {method}. Links edited by hand afterwards: {edited:,}."
        ).format(
            count=experts,
            method=_(METHOD.captions[cognitive_map.pooling.method]),
            edited=int(OpinionMatrix(cognitive_map).manually_edited.sum()),
        )
        rescaled = _("The weights were divided by that of the strongest link.")
        yield _tag("p", f"{text} {rescaled}" if cognitive_map.pooling.rescale else text)
        yield _table(result_tables.experts_table(cognitive_map), open_rows=0)
    if joined := list(cognitive_map.recoding.items()):
        yield _table(ResultTable("", (_("Name"), _("Joined as")), joined))
    yield _tag("p", _("Each run repeats one step, with the clamped concepts held, by these settings."))
    yield _table(ResultTable("", (_("Setting"), _("Value")), list(_settings(cognitive_map.recipe))))
    yield _tag("p", settling_advice(cognitive_map))
    if experts > 1:
        draws = _(
            "Its interval holds the middle 90% of {count} merges, each of a random sample of the experts in "
            "which one may be drawn more than once (a bootstrap)."
        )
    else:
        draws = _(
            "Its interval holds the middle 90% of {count} maps with each weight drawn within ±{spread:.0%}."
        )
    change = _("A change is a concept's level in the scenario less its level without clamps.")
    sign = _("“Same sign” is the share of them in which the change keeps its sign.")
    yield _tag("p", f"{change} {draws.format(count=what_if.DRAWS, spread=spread)} {sign}")
    levers = _(
        "A lever's influence is the concept's level with the lever clamped at 1, less that with it at "
        "{lowest}. Centrality is the sum of a concept's incoming and outgoing weights, signs ignored."
    )
    yield _tag("p", levers.format(lowest=format_number(cognitive_map.recipe.lowest)))
    if len(expert_groups.group_members(cognitive_map)) > 1:
        groups = _(
            "Each group is merged like the whole panel, and a sum is scaled to the panel's size. The Jaccard "
            "index is the share of two groups' links that both have."
        )
        yield _tag("p", groups)
    yield _tag("p", f"apstudio {version('apstudio')}")


def _settings(recipe: Recipe) -> Iterator[tuple[str, str]]:
    for option in recipe.options:
        value = getattr(recipe, option.name)
        if isinstance(option, Choice):
            yield _(option.title), _(option.captions[value])
        elif isinstance(value, bool):
            yield _(option.title), _("yes") if value else _("no")
        else:
            yield _(option.title), f"{value:g}"


def _table(table: ResultTable, open_rows: int = _OPEN_ROWS, agreement_column: int | None = None) -> str:
    """Return the table as HTML: its note, its first `open_rows` rows, and the rest to row 2,000 collapsed.

    The fractions in `agreement_column` are shown as percentages.
    """
    numeric = [
        any(isinstance(row[at], int | float) for row in table.rows) for at in range(len(table.headers))
    ]

    def format_at(column: int, cell: str | float | None) -> str:
        if column == agreement_column and isinstance(cell, float):
            return format_agreement(cell)
        return format_cell(cell)

    def line(tag: str, cells: Sequence[str | float | None]) -> str:
        styled = zip(starmap(format_at, enumerate(cells)), numeric, strict=True)
        inner = "".join(_tag(tag, text or " ", ' class="number"' * right) for text, right in styled)
        return f"<tr>{inner}</tr>"

    def block(start: int, stop: int) -> str:
        lines = "\n".join(line("td", row) for row in table.rows[start:stop])
        return lines and f"<table><thead>{line('th', table.headers)}</thead>\n{lines}</table>"

    html = _tag("p", table.note) + block(0, open_rows)
    if rest := block(open_rows, _MAX_ROWS):
        summary = _("Rows {first:,} to {last:,} of {count:,}").format(
            first=open_rows + 1, last=min(len(table.rows), _MAX_ROWS), count=len(table.rows)
        )
        label = summary if open_rows else f"{table.title}. {summary}"
        html += f"<details>{_tag('summary', label)}{rest}</details>"
    return html


def _tag(name: str, text: str, attributes: str = "") -> str:
    """Return an HTML element with the text escaped, or "" if there is no text."""
    return text and f"<{name}{attributes}>{escape(text)}</{name}>"


def _group_fills(cognitive_map: CognitiveMap) -> dict[str, str]:
    return dict(zip(dict.fromkeys(cognitive_map.groups.values()), _GROUP_FILLS, strict=False))


def _map_svg(cognitive_map: CognitiveMap) -> str:
    links, fills = list(cognitive_map.named_links()), _group_fills(cognitive_map)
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
        parts.append(_svg_text(box.lines, x, y, "middle"))
    (left, top), (width, height) = np.min(corners, axis=0) - 8, np.ptp(corners, axis=0) + 16
    return _svg(parts, _("Map"), left, top, width, height)


def _bar_chart_svg(bars: Sequence[_ChartBar], title: str) -> str:
    """Return an SVG chart of horizontal bars with wrapped labels. `title` names the axis of values."""
    ticks = axis_ticks([0, *(end for bar in bars for end in (bar.value, *(bar.interval or ())))])

    def x(value: float) -> float:
        return round(_LABEL_WIDTH + _PLOT_WIDTH * (value - ticks[0]) / (ticks[-1] - ticks[0]), 1)

    parts, bottom = [], 0.0
    for label, value, interval in bars:
        lines = textwrap.wrap(label, 34)
        height = LINE_HEIGHT * len(lines) + 8
        y, bottom = bottom + height / 2, bottom + height
        parts.append(_svg_text(lines, _LABEL_WIDTH - 12, y, "end"))
        parts.append(
            f'<rect x="{x(min(value, 0))}" y="{y - 8}" width="{abs(x(value) - x(0)):.1f}" height="16" '
            f'fill="{_RAISES if value > 0 else _LOWERS}" opacity=".7"/>'
        )
        if interval:
            low, high = map(x, interval)
            parts.append(f'<path d="M{low} {y - 5}v10m0 -5H{high}m0 -5v10" stroke="#111" fill="none"/>')
    grid = [f'<path d="M{x(tick)} 0V{bottom + 4}" stroke="{"#ddd" if tick else "#444"}"/>' for tick in ticks]
    grid += [_svg_text([format_number(tick)], x(tick), bottom + 16, "middle") for tick in ticks]
    grid.append(_svg_text([title], _LABEL_WIDTH + _PLOT_WIDTH / 2, bottom + 38, "middle"))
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
    colour, dashes = (_RAISES, "none") if raises else (_LOWERS, "7 4")
    return (
        f'<g><title>{escape(title)}</title><path d="M{start}C{" ".join(rest)}" fill="none" stroke="{colour}" '
        f'stroke-width="{width:.1f}" stroke-dasharray="{dashes}"/>'
        f'<polygon points="{head}" fill="{colour}"/></g>'
    )


def _svg_text(lines: Sequence[str], x: float, y: float, anchor: str) -> str:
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
