"""Build the HTML report of a map. Every text passes through `_tag`, which escapes it."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from html import escape
from importlib.metadata import version
from itertools import combinations, islice
from typing import Any

import numpy as np

from apstudio.errors import ModelError
from apstudio.formats.cells.writing import ResultTable
from apstudio.formats.files import AnyPath, write_file
from apstudio.i18n import _, language
from apstudio.model.options import Choice
from apstudio.networks.maps import expert_groups, result_tables, structure, what_if
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.filtering import MapFilter, default_filter, filtered_map, visible_part
from apstudio.networks.maps.formatting import format_cell, format_number
from apstudio.networks.maps.merging import OpinionMatrix
from apstudio.networks.maps.recipe import METHOD, Recipe
from apstudio.networks.maps.report.figures import ChartBar, bar_chart_svg, group_fills, map_svg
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
    """Return an HTML page with the map, metrics, scenarios with intervals, levers, groups and the method.

    Args:
        cognitive_map: The map, which runs by its own settings.
        targets: The concepts whose levers are ranked. By default, the three with most incoming weight.
        shown: The part of the map to draw. By default, its legible core. The results use the whole map.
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

    sections = [
        _map_section(cognitive_map, shown or default_filter(cognitive_map)),
        _metrics_section(cognitive_map),
        iter([_tag("h2", _("Scenarios")), "" if scenarios else no_scenarios]),
        *(_scenario_section(cognitive_map, name, spread, report) for name in scenarios),
        iter(
            [_tag("h2", _("Levers")), _tag("p", _("Each lever is tried alone, with no scenario's clamps."))]
        ),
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
    """Return the three concepts with the most incoming weight.

    By default, a report ranks what drives these.
    """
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
        yield map_svg(drawn, _("Map"))
    fills = group_fills(drawn).items()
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
    if name in cognitive_map.scenario_recipes:
        settings = cognitive_map.scenario_recipes[name]
        yield _tag("p", _("Inference settings: {settings}.").format(settings=settings))
    bars = [
        ChartBar(cognitive_map.concepts[at], found.change[at], (found.low[at], found.high[at]))
        for at in np.argsort(-np.abs(found.change), stable=True)[:_BARS]
        if found.change[at] or found.low[at] or found.high[at]
    ]
    if bars:
        yield bar_chart_svg(bars, _("Greatest changes from the baseline, with 90% intervals"))
    table = result_tables.intervals_table(cognitive_map, found)
    yield _table(_mark_clamped(table, cognitive_map.clamps(name)), open_rows=len(bars))


def _levers_section(cognitive_map: CognitiveMap, target: str, progress: Progress) -> Iterator[str]:
    found = what_if.influences(cognitive_map, target, progress=progress)
    yield _tag("h3", target)
    if bars := [ChartBar(each.concept, each.effect) for each in found[:_BARS] if each.effect]:
        yield bar_chart_svg(bars, _("Change as the lever goes from its lowest level to its highest"))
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
    """Return a copy of a table with a row per concept, with "clamped" for the numbers of clamped concepts."""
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
            "Its interval holds the middle 90% of {count} panels drawn from the experts with replacement."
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


def _table(table: ResultTable, open_rows: int = _OPEN_ROWS) -> str:
    """Return the table as HTML: its note, its first `open_rows` rows, and the rest collapsed."""
    numeric = [
        any(isinstance(row[at], int | float) for row in table.rows) for at in range(len(table.headers))
    ]

    def line(tag: str, cells: Sequence[str | float | None]) -> str:
        styled = zip(map(format_cell, cells), numeric, strict=True)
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
    return text and f"<{name}{attributes}>{escape(text)}</{name}>"
