"""Run each analysis of a map, and return its result as the rows and the chart that the Map panel shows."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from apstudio.errors import ModelError
from apstudio.formats.cells.writing import ResultTable
from apstudio.i18n import _
from apstudio.networks.maps import CognitiveMap, Recipe, expert_groups, propagation, result_tables, what_if
from apstudio.networks.maps.formatting import format_agreement, format_cell, format_range
from apstudio.networks.maps.links import Clamps
from apstudio.networks.maps.merging import OpinionMatrix
from apstudio.networks.maps.structure import feedback_loops
from apstudio.networks.progress import Progress
from apstudio.panels.maps.bar_chart import BarSeries, ChartData
from apstudio.panels.maps.result_view import ResultCell, ResultRow, ResultSet, named_row, number_cell
from apstudio.text_utils import join_names

_MAX_OPINIONS = 100_000


def list_table(table: ResultTable, bars: Sequence[int] = (), summary: str = "", chart: str = "") -> ResultSet:
    """Turn a table whose first column holds names into rows for a `ResultView`.

    The columns with the indices `bars` are drawn as bars. If `chart` gives a title, they also make a bar
    chart.
    """
    values = np.array([[row[column] or 0 for row in table.rows] for column in bars], float)
    scale = float(np.abs(values).max(initial=0)) or 1

    def cell(column: int, value: str | float | None) -> ResultCell:
        if value is None or isinstance(value, str):
            return ResultCell(format_cell(value))
        return number_cell(value, True, bar=(0, value / scale)) if column in bars else number_cell(value)

    rows = [ResultRow(row[0], [cell(*each) for each in enumerate(row)]) for row in table.rows]
    series = [BarSeries(table.headers[column], at, values[at]) for at, column in enumerate(bars)]
    data = ChartData(chart, [str(row[0]) for row in table.rows], series) if chart else None
    return ResultSet(tuple(table.headers), rows, f"{summary} {table.note}".strip(), table=table, chart=data)


def list_links(table: ResultTable, summary: str) -> ResultSet:
    """Turn (cause, effect, *weights) rows into rows for a `ResultView`, in which one cell names each link."""
    weights = np.array([row[2:] for row in table.rows], float)
    scale, rows = np.nanmax(np.abs(weights), initial=0), []
    for row, values in zip(table.rows, np.nan_to_num(weights).tolist(), strict=True):
        cells = (number_cell(each, True, tint=each / scale) if each else ResultCell("") for each in values)
        rows.append(ResultRow(tuple(row[:2]), (ResultCell(f"{row[0]}\n→ {row[1]}"), *cells)))
    return ResultSet((_("Link"), *table.headers[2:]), rows, summary, lines=2, table=table)


def list_metrics(cognitive_map: CognitiveMap) -> ResultSet:
    table = result_tables.metrics_table(cognitive_map)
    return list_table(table)._replace(chart=list_table(table, [4], chart=_("Centrality")).chart)


def list_loops(cognitive_map: CognitiveMap) -> ResultSet:
    loops = feedback_loops(cognitive_map)
    table = result_tables.loops_table(loops)
    kinds = {1: ResultCell(_("reinforces"), 1, tint=0.3), -1: ResultCell(_("balances"), -1, tint=-0.3)}
    rows = [
        ResultRow(loop, (ResultCell(str(row[0])), kinds[loop.sign], number_cell(loop.strength, signed=True)))
        for loop, row in zip(loops.found, table.rows, strict=True)
    ]
    return ResultSet((_("Loop"), _("Kind"), _("Strength")), rows, table.note, table=table)


def list_levers(cognitive_map: CognitiveMap, target: str, clamps: Clamps, progress: Progress) -> ResultSet:
    found = what_if.influences(cognitive_map, target, clamps, progress)
    summary = (
        _(
            "How far “{name}” moves as each concept goes from lowest to highest, under the chosen clamps. "
            "Settles says whether the levels come to rest."
        )
        if found
        else _("No concept has a path to “{name}”.")
    )
    title = _("Levers of “{name}”").format(name=target)
    return list_table(result_tables.levers_table(found), [1], summary.format(name=target), title)


def list_uncertainty(
    cognitive_map: CognitiveMap, clamps: Clamps, spread: float | None, progress: Progress
) -> ResultSet:
    """List the 90% interval of each concept's change under these clamps.

    Each link's weight is varied by the fraction `spread`. If that is None, the experts are resampled instead.
    """
    _require_clamps(clamps)
    if spread is None:
        found = what_if.confidence(cognitive_map, clamps, progress=progress)
    else:
        found = what_if.intervals(cognitive_map, clamps, spread, progress=progress)
    table, scale = result_tables.intervals_table(cognitive_map, found), np.abs([found.low, found.high]).max()
    rows = []
    for name in (str(row[0]) for row in table.rows if row[0] not in clamps):
        at = cognitive_map.index(name)
        change, low, high = found.change[at], found.low[at], found.high[at]
        bar = (low / scale, high / scale) if scale else None
        # The ends are rounded to the scale of the widest interval, to keep the column narrow.
        digits = 2 - math.floor(math.log10(scale or 1))
        text = format_range(round(low, digits), round(high, digits))
        interval = ResultCell(text, high - low, bar, tip=format_range(low, high, signed=True))
        agreement = _agreement_cell(change, found.agreement[at])
        rows.append(named_row(name, number_cell(change, True), interval, agreement))
    method, clamped = describe_intervals(spread), set(map(cognitive_map.index, clamps))
    series = BarSeries(_("Change"), 0, found.change, (found.low, found.high), clamped=clamped)
    return ResultSet(
        (_("Concept"), _("Change"), _("90% interval"), _("Same sign")),
        rows,
        f"{method} {table.note}".strip(),
        table=table,
        chart=ChartData(_("Change from the baseline"), cognitive_map.concepts, [series], method),
    )


def describe_intervals(spread: float | None) -> str:
    if spread is None:
        return _(
            "90% intervals over maps merged from random samples of the experts, "
            "in which one may be drawn more than once."
        )
    return _("90% intervals over maps with each weight drawn within ±{spread:.0%}.").format(spread=spread)


def list_plan(
    cognitive_map: CognitiveMap,
    recipe: Recipe,
    goals: Clamps,
    levers: Mapping[str, tuple[float, float]],
    progress: Progress,
) -> ResultSet:
    if not goals:
        advice = _("Type the wanted levels under Goal, and tick the levers. With none ticked, any may move.")
        return ResultSet((), [], advice)
    plan = what_if.seek_goals(cognitive_map.replace(recipe=recipe), goals, levers or None, progress=progress)
    listed = list_table(result_tables.plan_table(plan))
    if plan.reached and (unused := [name for name in levers if name not in plan.clamp]):
        note = _("The plan needs no change in: {names}.").format(names=join_names(unused, 3))
        return listed._replace(summary=f"{listed.summary} {note}")
    return listed


def list_pulse(cognitive_map: CognitiveMap, concept: str, steps: int) -> ResultSet:
    process = propagation.pulse(cognitive_map, {concept: 1}, steps)
    table = result_tables.pulse_table(cognitive_map, process)
    summary = _("The levels after a pulse of 1 to “{name}”.").format(name=concept)
    column = len(table.headers) - 1 if process.total is None else 1
    return list_table(table, [column], summary, f"{table.title}: {concept}. {table.headers[column]}")


def list_consonance(cognitive_map: CognitiveMap, concept: str, incoming: bool) -> ResultSet:
    paths = propagation.consonance(cognitive_map, concept, incoming)
    summary = _("Consonance is 1 where all paths have one sign, and 0 where the signs balance.")
    title = _("Influence on “{name}”") if incoming else _("Influence of “{name}”")
    table = result_tables.consonance_table(cognitive_map, paths)
    return list_table(table, [1], summary, title.format(name=concept))


def list_opinions(cognitive_map: CognitiveMap, disputed_only: bool) -> ResultSet:
    if not cognitive_map.experts:
        return ResultSet((), [], _("Merge maps to see here what each expert said."))
    matrix = OpinionMatrix(cognitive_map)
    if disputed_only:
        columns = matrix.disputed()
        summary = _("Links that some drew as raising and others as lowering: {count:,}.")
    else:
        columns, summary = list(range(len(matrix.pairs))), _("Links that any expert drew: {count:,}.")
    summary = summary.format(count=len(columns))
    headers = _("Cause"), _("Effect"), _("Merged"), *(each.name for each in cognitive_map.experts)
    merged, opinions = matrix.current_weights.tolist(), matrix.values.T.tolist()
    rows = [(*matrix.ends(at), merged[at], *(value or None for value in opinions[at])) for at in columns]
    if len(rows) > (limit := _MAX_OPINIONS // len(cognitive_map.experts)):
        summary += " " + _("The first {count:,} are listed.").format(count=limit)
    # Experts who drew none of these links get no column, so that the others are in view.
    shown = [0, 1, 2, *(3 + np.flatnonzero(matrix.values[:, columns].any(axis=1))).tolist()]
    narrow = [[row[at] for at in shown] for row in rows[:limit]]
    listed = list_links(ResultTable("", [headers[at] for at in shown], narrow), summary)
    return listed._replace(table=ResultTable(_("Who said what"), headers, rows))


def list_experts(cognitive_map: CognitiveMap) -> ResultSet:
    advice = _("Double-click a weight or a group to change it.")
    return list_table(result_tables.experts_table(cognitive_map), summary=advice)


def list_likeness(cognitive_map: CognitiveMap) -> ResultSet:
    summary = _("The Jaccard index is the share of two groups' links that both drew.")
    return list_table(result_tables.likeness_table(expert_groups.group_maps(cognitive_map)), summary=summary)


def list_differences(cognitive_map: CognitiveMap, first: str, second: str) -> ResultSet:
    maps = expert_groups.group_maps(cognitive_map)
    table = result_tables.difference_table(maps[first], maps[second])
    summary = _("Links on which the groups differ: {count:,}.").format(count=len(table.rows))
    # The difference comes first, so that it shows in a narrow panel.
    headers = *table.headers[:2], table.headers[4], first, second
    rows = [(*row[:2], row[4], *row[2:4]) for row in table.rows]
    return list_links(ResultTable(table.title, headers, rows), summary)


def list_scenario_by_group(
    cognitive_map: CognitiveMap, scenario: str, clamps: Clamps, progress: Progress
) -> ResultSet:
    maps = expert_groups.group_maps(cognitive_map)
    _require_clamps(clamps)
    progress(0.5)
    effects = expert_groups.scenario_by_group(maps, clamps)
    series = [BarSeries.of_effect(group, at, effect) for at, (group, effect) in enumerate(effects.items())]
    chart = ChartData(_("Change from the baseline"), cognitive_map.concepts, series)
    summary = _("The changes that “{name}” causes in each group's own map.").format(name=scenario)
    listed = list_table(result_tables.changes_table(cognitive_map, effects), range(1, len(maps) + 1), summary)
    rows = [listed.rows[at] for at in chart.ranked() if cognitive_map.concepts[at] not in clamps]
    return listed._replace(rows=rows, chart=chart)


def _require_clamps(clamps: Clamps) -> None:
    if not clamps:
        raise ModelError(_("First clamp some concepts, or choose a scenario, under What if."))


def _agreement_cell(change: float, share: float) -> ResultCell:
    if not change:
        return ResultCell("—", tip=_("A change of 0 has no sign."), faint=True)
    return ResultCell(format_agreement(share), share)
