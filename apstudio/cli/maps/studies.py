"""The `apstudio map` commands that filter, analyse or fit a cognitive map, and `apstudio map report`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from apstudio.cli import console
from apstudio.cli.arguments import check_output
from apstudio.cli.maps.shared import (
    AsJson,
    ClampTexts,
    Scenario,
    TableFile,
    app,
    held_clamps,
    output_table,
    parse_clamp,
    parse_pair,
    read_inputs,
    with_map,
    write_output,
)
from apstudio.cli.read_options import with_read_options
from apstudio.errors import Error, did_you_mean
from apstudio.formats.cells.options import DATA_OPTIONS, GUESS, ReadOptions
from apstudio.formats.files import file_error
from apstudio.i18n import _
from apstudio.networks.maps import CognitiveMap, Recipe, expert_groups, fitting, propagation, what_if
from apstudio.networks.maps import result_tables as tables
from apstudio.networks.maps.filtering import MapFilter, default_filter, filtered_map, visible_part
from apstudio.networks.maps.merging import merge_maps
from apstudio.networks.maps.settling import settling_advice
from apstudio.networks.maps.structure import feedback_loops
from apstudio.text_utils import normalize_number

MapFile = Annotated[
    Path | None,
    typer.Option("--out", "-o", help=_("Write the map as .graphml, .mmp, .xlsx, .csv or a new .aps.")),
]
MinExperts = Annotated[int, typer.Option(help=_("Show the links that at least this many experts drew."))]
MinStrength = Annotated[float, typer.Option(help=_("Show the links that are at least this strong."))]
Around = Annotated[str | None, typer.Option(metavar="CONCEPT", help=_("Show this concept's neighbourhood."))]
Depth = Annotated[int, typer.Option(help=_("How many links the neighbourhood extends."))]
Spread = Annotated[float | None, typer.Option(help=_("Draw each weight within ± this share of itself."))]


@app.command("filter", help=_("List or export a part of a map: by default, its legible core."))
@with_map(runs=False)
def filter_map(
    cognitive_map: CognitiveMap,
    min_experts: MinExperts = 1,
    min_strength: MinStrength = 0,
    around: Around = None,
    depth: Depth = 1,
    out: MapFile = None,
    as_json: AsJson = False,
) -> None:
    chosen = _filter(cognitive_map, MapFilter(min_experts, min_strength, around, depth))
    part, table = visible_part(cognitive_map, chosen), tables.links_table(cognitive_map)
    shown = set(part.links)
    rows = [row for row in table.rows if tuple(row[:3]) in shown]
    save = partial(write_output, filtered_map(cognitive_map, chosen))
    output_table(replace(table, rows=rows, note=str(part)), out, as_json, save)


@app.command(help=_("List each concept's mentions, and the names that are like it."))
@with_map(runs=False)
def names(cognitive_map: CognitiveMap, out: TableFile = None, as_json: AsJson = False) -> None:
    output_table(tables.names_table(cognitive_map), out, as_json)


@app.command(help=_("List each concept's role and centrality, or the feedback loops."))
@with_map(runs=False)
def metrics(
    cognitive_map: CognitiveMap,
    loops: Annotated[bool, typer.Option("--loops", help=_("List the feedback loops."))] = False,
    out: TableFile = None,
    as_json: AsJson = False,
) -> None:
    table = (
        tables.loops_table(feedback_loops(cognitive_map)) if loops else tables.metrics_table(cognitive_map)
    )
    output_table(table, out, as_json)


@app.command(help=_("Compare groups of experts: their likeness, their differences, or one scenario."))
@with_map()
def groups(
    cognitive_map: CognitiveMap,
    assigned: Annotated[
        list[str] | None, typer.Option("--group", metavar="EXPERT=GROUP", help=_("Put an expert in a group."))
    ] = None,
    difference: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="GROUP GROUP", help=_("Subtract one group's map from another's.")),
    ] = None,
    clamps: ClampTexts = None,
    scenario: Scenario = None,
    out: TableFile = None,
    as_json: AsJson = False,
) -> None:
    grouped = expert_groups.assign_groups(cognitive_map, dict(map(parse_pair, assigned or ())))
    maps = expert_groups.group_maps(grouped)
    held = held_clamps(cognitive_map, scenario, clamps)
    if difference and held:
        raise Error(_("Ask for either a difference or a scenario."))
    for name in difference or ():
        if name not in maps:
            raise Error(_("There is no group “{name}”.").format(name=name) + did_you_mean(name, maps))
    if difference:
        table = tables.difference_table(maps[difference[0]], maps[difference[1]])
    elif held:
        table = tables.changes_table(cognitive_map, expert_groups.scenario_by_group(maps, held))
    else:
        table = tables.likeness_table(maps)
    output_table(table, out, as_json)


@app.command(help=_("Rank the concepts by how far they move a target."))
@with_map()
def levers(
    cognitive_map: CognitiveMap,
    target: Annotated[str, typer.Option("--concept", metavar="NAME", help=_("The concept to move."))],
    clamps: ClampTexts = None,
    scenario: Scenario = None,
    out: TableFile = None,
    as_json: AsJson = False,
) -> None:
    held = held_clamps(cognitive_map, scenario, clamps)
    found = what_if.influences(cognitive_map, target, held)
    output_table(tables.levers_table(found), out, as_json)
    unsettled = [held | {each.concept: 1} for each in found if not each.steady][:1]
    if unsettled and (advice := settling_advice(cognitive_map, unsettled)):
        console.print_error(advice)


@app.command(help=_("Find the clamps that bring concepts nearest to their goals."))
@with_map()
def seek(
    cognitive_map: CognitiveMap,
    goals: Annotated[list[str], typer.Option("--goal", metavar="CONCEPT=LEVEL", help=_("A wanted level."))],
    allowed: Annotated[
        list[str] | None,
        typer.Option("--lever", metavar="CONCEPT[=LOW:HIGH]", help=_("A concept that may be clamped.")),
    ] = None,
    clamps: ClampTexts = None,
    scenario: Scenario = None,
    out: TableFile = None,
    as_json: AsJson = False,
) -> None:
    bounds = dict(
        (text, None) if text in cognitive_map or "=" not in text else _parse_range(text)
        for text in allowed or ()
    )
    held = held_clamps(cognitive_map, scenario, clamps)
    plan = what_if.seek_goals(cognitive_map, dict(map(parse_clamp, goals)), bounds or None, held)
    output_table(tables.plan_table(plan), out, as_json)


@app.command(help=_("Give a scenario's changes with 90% intervals, over the experts or over the weights."))
@with_map()
def intervals(
    cognitive_map: CognitiveMap,
    clamps: ClampTexts = None,
    scenario: Scenario = None,
    spread: Spread = None,
    ranges: Annotated[
        list[str] | None,
        typer.Option(
            "--range", metavar="CAUSE->EFFECT=LOW:HIGH", help=_("Draw a link within its own interval.")
        ),
    ] = None,
    draws: Annotated[int, typer.Option(help=_("The number of random draws."))] = what_if.DRAWS,
    seed: Annotated[int, typer.Option(min=0, help=_("The seed of the random draws."))] = 1,
    out: TableFile = None,
    as_json: AsJson = False,
) -> None:
    if not (held := held_clamps(cognitive_map, scenario, clamps)):
        raise Error(_("Give --clamp or --scenario."))
    if len(cognitive_map.experts) > 1 and spread is None and not ranges:
        found = what_if.confidence(cognitive_map, held, draws, seed)
    else:
        own = {link.partition("->")[::2]: ends for link, ends in map(_parse_range, ranges or ())}
        spread = what_if.SPREAD if spread is None else spread
        found = what_if.intervals(cognitive_map, held, spread, own, draws, seed)
    output_table(tables.intervals_table(cognitive_map, found), out, as_json)


@app.command(help=_("Follow a pulse along the links, and add it up."))
@with_map(runs=False)
def pulse(
    cognitive_map: CognitiveMap,
    pulses: Annotated[list[str], typer.Option("--pulse", metavar="CONCEPT=SIZE", help=_("The first pulse."))],
    steps: Annotated[int, typer.Option(help=_("The number of steps."))] = 10,
    out: TableFile = None,
    as_json: AsJson = False,
) -> None:
    process = propagation.pulse(cognitive_map, dict(map(parse_clamp, pulses)), steps)
    output_table(tables.pulse_table(cognitive_map, process), out, as_json)


@app.command(help=_("Tell whether the paths from a concept agree in sign."))
@with_map(runs=False)
def consonance(
    cognitive_map: CognitiveMap,
    concept: Annotated[str, typer.Option(metavar="NAME", help=_("The concept where the paths start."))],
    incoming: Annotated[bool, typer.Option("--incoming", help=_("Take the paths that end there."))] = False,
    out: TableFile = None,
    as_json: AsJson = False,
) -> None:
    paths = propagation.consonance(cognitive_map, concept, incoming)
    output_table(tables.consonance_table(cognitive_map, paths), out, as_json)


@app.command(help=_("Fit a map's weights to observed series."))
@with_read_options(DATA_OPTIONS)
def fit(
    file: Annotated[
        Path, typer.Argument(help=_("A table with a row for each step and a column for each concept."))
    ],
    links: Annotated[
        Path | None, typer.Option(metavar="FILE", help=_("Fit only the links of this map."))
    ] = None,
    rule: Annotated[str, typer.Option(help=_("kosko, modified_kosko or rescale."))] = "kosko",
    squash: Annotated[str, typer.Option(help=_("sigmoid or tanh."))] = "sigmoid",
    steepness: Annotated[float, typer.Option(help=_("The λ of sigmoid and tanh."))] = 1,
    normalize: Annotated[
        bool,
        typer.Option("--normalize", help=_("Scale each column into the range of the activation function.")),
    ] = False,
    out: MapFile = None,
    as_json: AsJson = False,
    read_options: ReadOptions = GUESS,
) -> None:
    from apstudio.networks.maps.files.series import read_series

    check_output(out, file, links)
    drawn = merge_maps(read_inputs([links], None, False, GUESS)) if links else None
    series = read_series(file, drawn.concepts if drawn else None, read_options)
    if normalize:
        series = series.normalized(Recipe(squash=squash).lowest)
    found = fitting.fit(drawn or series.concepts, series.runs, rule=rule, squash=squash, steepness=steepness)
    table = replace(tables.links_table(found.cognitive_map), note=str(found))
    output_table(table, out, as_json, partial(write_output, found.cognitive_map))


@app.command(help=_("Write one HTML page with the map, metrics, scenarios, levers and the method."))
@with_map()
def report(
    cognitive_map: CognitiveMap,
    out: Annotated[Path, typer.Option("--out", "-o", help=_("The HTML file to write."))],
    targets: Annotated[
        list[str] | None,
        typer.Option("--levers-of", metavar="CONCEPT", help=_("Rank this concept's levers.")),
    ] = None,
    clamps: ClampTexts = None,
    spread: Spread = what_if.SPREAD,
    min_experts: MinExperts = 1,
    min_strength: MinStrength = 0,
    around: Around = None,
    depth: Depth = 1,
) -> None:
    from apstudio.networks.maps.report import write_report

    if out.suffix.casefold() not in (".html", ".htm"):
        raise file_error(out, _("End the name with .html."))
    if clamps:
        added = {"; ".join(clamps): held_clamps(cognitive_map, None, clamps)}
        cognitive_map = cognitive_map.replace(scenarios={**cognitive_map.scenarios, **added})
    shown = _filter(cognitive_map, MapFilter(min_experts, min_strength, around, depth))
    write_report(cognitive_map, out, targets=targets or None, shown=shown, spread=spread)


def _filter(cognitive_map: CognitiveMap, given: MapFilter) -> MapFilter:
    return default_filter(cognitive_map) if given == MapFilter() else given


def _parse_range(text: str) -> tuple[str, tuple[float, float]]:
    name, ends = parse_pair(text)
    try:
        low, high = map(float, normalize_number(ends).split(":"))
    except ValueError:
        raise Error(_("“{text}” must end with two numbers, as in =0:0.5.").format(text=text)) from None
    return name, (low, high)
