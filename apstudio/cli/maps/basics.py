"""The commands `apstudio map show`, `merge` and `infer`, for cognitive maps."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import apstudio
from apstudio.cli import console
from apstudio.cli.arguments import check_output
from apstudio.cli.maps.shared import (
    AsJson,
    ClampTexts,
    Files,
    Method,
    Only,
    Scenario,
    TableFile,
    Transpose,
    app,
    held_clamps,
    parse_pair,
    print_json,
    print_settings,
    print_table,
    read_inputs,
    with_map,
    write_output,
)
from apstudio.cli.read_options import with_read_options
from apstudio.formats.cells.options import GUESS, MAP_OPTIONS, ReadOptions
from apstudio.i18n import _
from apstudio.networks.maps import CognitiveMap
from apstudio.networks.maps.expert_groups import assign_groups, read_groups
from apstudio.networks.maps.formatting import (
    describe_loops,
    describe_size,
    format_levels,
    format_loop,
    format_number,
    format_opinions,
    format_range,
)
from apstudio.networks.maps.likeness import near_duplicates
from apstudio.networks.maps.merging import disagreements
from apstudio.networks.maps.recoding import read_recoding, resolve_recoding, write_recoding
from apstudio.networks.maps.result_tables import changes_table, metrics_table
from apstudio.networks.maps.settling import settling_advice, suitable_recipe
from apstudio.networks.maps.structure import feedback_loops, metrics
from apstudio.networks.maps.what_if import effect_of

if TYPE_CHECKING:
    from apstudio.networks.maps.inference import Run

_LOOPS_PRINTED = 10


@app.command(help=_("List each map's links, metrics and feedback loops."))
@with_read_options(MAP_OPTIONS)
def show(
    files: Files,
    only: Only = None,
    transpose: Transpose = False,
    as_json: AsJson = False,
    read_options: ReadOptions = GUESS,
) -> None:
    maps = read_inputs(files, only, transpose, read_options)
    if as_json:
        print_json({"maps": [_map_json(each) | _structure_json(each) for each in maps]})
        return
    for cognitive_map in maps:
        table, loops = metrics_table(cognitive_map), feedback_loops(cognitive_map)
        console.print_result(f"{cognitive_map.name}: {table.note}")
        _print_links(cognitive_map)
        print_table(table.headers, table.rows)
        console.print_result("\n" + describe_loops(loops))
        for loop in loops.found[:_LOOPS_PRINTED]:
            console.print_result(f"  {'+' if loop.sign > 0 else '−'} {format_loop(loop)}")
        console.print_result("")


@app.command(help=_("Merge all the maps in the files into one."))
@with_read_options(MAP_OPTIONS)
def merge(
    files: Files,
    out: Annotated[
        Path | None,
        typer.Option(
            "--out",
            "-o",
            help=_("Write it whole as .graphml or a new .aps, or in part as .xlsx, .csv or .mmp."),
        ),
    ] = None,
    method: Method = "sum",
    weights: Annotated[
        list[float] | None,
        typer.Option("--weight", help=_("An expert's weight; give one for each, in order.")),
    ] = None,
    rescale: Annotated[bool, typer.Option("--rescale", help=_("Divide by the strongest weight."))] = False,
    joins: Annotated[
        list[str] | None, typer.Option("--join", metavar="NAME=NAME", help=_("Join a concept to another."))
    ] = None,
    recoding: Annotated[
        Path | None, typer.Option(metavar="FILE", help=_("Join concepts by a table of Name and Joined as."))
    ] = None,
    save_recoding: Annotated[
        Path | None, typer.Option(metavar="FILE", help=_("Save the joins as such a table."))
    ] = None,
    combine: Annotated[
        str, typer.Option(help=_("How joined links become one: sum, mean or strongest."))
    ] = "sum",
    self_loops: Annotated[
        bool, typer.Option(help=_("Keep links between joined concepts, as self-loops."))
    ] = True,
    groups: Annotated[
        Path | None, typer.Option(metavar="FILE", help=_("Group the experts by a table of Expert and Group."))
    ] = None,
    suit: Annotated[
        bool, typer.Option("--suit", help=_("Choose inference settings that suit the map."))
    ] = False,
    only: Only = None,
    transpose: Transpose = False,
    as_json: AsJson = False,
    read_options: ReadOptions = GUESS,
) -> None:
    maps = read_inputs(files, only, transpose, read_options)
    check_output(out, *files, groups, recoding)
    check_output(save_recoding, *files, groups)
    loaded = read_recoding(recoding) if recoding else {}
    names = resolve_recoding(apstudio.merge_maps(maps), loaded) if loaded else {}
    names |= dict(map(parse_pair, joins or ()))
    merged = apstudio.merge_maps(
        maps,
        method,
        weights=weights or None,
        rescale=rescale,
        join=names,
        combine=combine,
        self_loops=self_loops,
    )
    if groups:
        merged = assign_groups(merged, read_groups(merged, groups))
    if suit:
        merged = merged.replace(recipe=suitable_recipe(merged))
        print_settings(merged.recipe)
    if save_recoding:
        write_recoding(loaded | names, save_recoding)
    if out:
        write_output(merged, out)
    disputes, alike = disagreements(merged), near_duplicates(merged)
    if as_json:
        more = {
            "experts": [expert.name for expert in merged.experts],
            "disagreements": list(map(asdict, disputes)),
            "similar_names": [pair._asdict() for pair in alike],
        }
        print_json(_map_json(merged) | more)
        return
    summary = _("Maps merged: {count}. {size}").format(count=len(maps), size=describe_size(merged))
    console.print_result(summary)
    if not out:
        _print_links(merged)
    print_table(
        (_("Experts disagree on"), _("Values")),
        ((f"{each.cause} → {each.effect}", "; ".join(format_opinions(each.opinions))) for each in disputes),
    )
    for name, like, _likeness in alike:
        message = _('“{name}” looks like “{like}”. To make them one, add --join "{name}={like}".')
        console.print_error(message.format(name=name, like=like))


@app.command(help=_("Run a map, and compare a scenario with the baseline. Several maps are merged first."))
@with_map(choose_settings=False)
def infer(
    cognitive_map: CognitiveMap,
    clamps: ClampTexts = None,
    scenario: Scenario = None,
    out: TableFile = None,
    as_json: AsJson = False,
) -> None:
    recipe, held = cognitive_map.recipe, held_clamps(cognitive_map, scenario, clamps)
    effect = effect_of(cognitive_map, held)
    baseline = effect.baseline
    if out:
        changes_table(cognitive_map, {scenario or _("Change"): effect}).save(out)
    if advice := settling_advice(cognitive_map, [held]):
        console.print_error(advice)
    if as_json:
        inputs = {"concepts": cognitive_map.concepts, "recipe": asdict(recipe), "clamp": held}
        change = effect.change if effect.steady else None
        print_json({**inputs, **_run_json(effect.run), "baseline": _run_json(baseline), "change": change})
        return
    console.print_result(f"{cognitive_map.name} ({recipe})\n{effect.run}")
    if held and baseline.period != 1:
        console.print_result(_("Baseline: {outcome}").format(outcome=baseline))
    columns = {_("Concept"): cognitive_map.concepts, _("Level"): format_levels(effect.run.final_states)}
    if held:
        columns[_("Baseline")] = format_levels(baseline.final_states)
        columns[_("Change")] = [
            _("clamped") if name in held else format_range(least, most, signed=True)
            for name, least, most in zip(cognitive_map.concepts, effect.least, effect.greatest, strict=True)
        ]
    print_table(list(columns), zip(*columns.values(), strict=True))


def _map_json(cognitive_map: CognitiveMap) -> dict[str, Any]:
    return {
        "name": cognitive_map.name,
        "concepts": cognitive_map.concepts,
        "links": list(cognitive_map.named_links()),
        "scenarios": cognitive_map.scenarios,
    }


def _structure_json(cognitive_map: CognitiveMap) -> dict[str, Any]:
    loops = feedback_loops(cognitive_map)
    found = [loop._asdict() for loop in loops.found]
    return {"metrics": asdict(metrics(cognitive_map)), "loops": found, "all_loops": loops.complete}


def _run_json(run: "Run") -> dict[str, Any]:
    return {name: getattr(run, name) for name in ("outcome", "steps", "period", "final", "cycle")}


def _print_links(cognitive_map: CognitiveMap) -> None:
    rows = ((*ends, format_number(weight, signed=True)) for *ends, weight in cognitive_map.named_links())
    print_table((_("Cause"), _("Effect"), _("Weight")), rows)
