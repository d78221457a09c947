"""`apstudio map show`, `merge` and `infer`."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import apstudio
from apstudio.cli import console
from apstudio.cli.read_options import with_read_options
from apstudio.errors import Error, did_you_mean
from apstudio.formats.cells.options import GUESS, MAP_OPTIONS, ReadOptions
from apstudio.formats.files import file_error
from apstudio.i18n import _
from apstudio.networks.maps import MAP, CognitiveMap, map_of
from apstudio.networks.maps.formatting import (
    describe_loops,
    describe_metrics,
    describe_size,
    format_levels,
    format_loop,
    format_number,
    format_opinions,
    format_range,
)
from apstudio.networks.maps.likeness import near_duplicates
from apstudio.networks.maps.merging import disagreements
from apstudio.networks.maps.structure import feedback_loops, metrics
from apstudio.networks.maps.what_if import compare
from apstudio.texts import normalize_number

if TYPE_CHECKING:
    from apstudio.networks.maps.inference import Run

app = typer.Typer(rich_markup_mode=None, help=_("Show, merge and run cognitive maps."))

_LOOPS_PRINTED = 10

Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help=_("Files of maps, or projects."))]
Transpose = Annotated[bool, typer.Option("--transpose", help=_("Take a matrix's columns as the causes."))]
AsJson = Annotated[bool, typer.Option("--json", help=_("Print one JSON object."))]
Method = Annotated[str, typer.Option(help=_("How maps merge: sum, mean, mean_nonzero or median."))]
Only = Annotated[
    list[str] | None,
    typer.Option("--map", metavar="NAME", help=_("Take only the map or sheet of this name.")),
]


@app.command(help=_("List each map's links, metrics and feedback loops."))
@with_read_options(MAP_OPTIONS)
def show(
    files: Files,
    only: Only = None,
    transpose: Transpose = False,
    as_json: AsJson = False,
    read_options: ReadOptions = GUESS,
) -> None:
    maps = _read(files, only, transpose, read_options)
    if as_json:
        _say_json(
            {"maps": [_plain(cognitive_map) | _plain_structure(cognitive_map) for cognitive_map in maps]}
        )
        return
    for cognitive_map in maps:
        found, loops = metrics(cognitive_map), feedback_loops(cognitive_map)
        console.print_result(f"{cognitive_map.name}: {describe_metrics(found)}")
        _say_links(cognitive_map)
        degrees = (map(format_number, each) for each in (found.out_degree, found.in_degree, found.centrality))
        _say_table(
            (_("Concept"), _("Role"), _("Out"), _("In"), _("Centrality")),
            zip(cognitive_map.concepts, map(_, found.roles), *degrees, strict=True),
        )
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
            "--out", "-o", help=_("Write it whole as .graphml or a new .aps, or in part as .xlsx or .csv.")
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
    only: Only = None,
    transpose: Transpose = False,
    as_json: AsJson = False,
    read_options: ReadOptions = GUESS,
) -> None:
    maps = _read(files, only, transpose, read_options)
    if out and (out.resolve() in {file.resolve() for file in files} or (_is_project(out) and out.exists())):
        raise file_error(out, _("Writing the merged map here would destroy this file. Give another name."))
    merged = apstudio.merge_maps(
        maps, method, weights=weights or None, rescale=rescale, join=dict(map(_pair, joins or ()))
    )
    if out:
        _write(merged, out)
    disputes, alike = disagreements(merged), near_duplicates(merged)
    if as_json:
        more = {
            "experts": [expert.name for expert in merged.experts],
            "disagreements": list(map(asdict, disputes)),
            "similar_names": [pair._asdict() for pair in alike],
        }
        _say_json(_plain(merged) | more)
        return
    console.print_result(
        _("Maps merged: {count}. {size}").format(count=len(maps), size=describe_size(merged))
    )
    if not out:
        _say_links(merged)
    _say_table(
        (_("Experts disagree on"), _("Values")),
        ((f"{each.cause} → {each.effect}", "; ".join(format_opinions(each.opinions))) for each in disputes),
    )
    for name, like, _likeness in alike:
        message = _('“{name}” looks like “{like}”. To make them one, add --join "{name}={like}".')
        console.print_error(message.format(name=name, like=like))


@app.command(help=_("Run a map, and compare a scenario with the baseline. Several maps are merged first."))
@with_read_options(MAP_OPTIONS)
def infer(
    files: Files,
    clamps: Annotated[
        list[str] | None,
        typer.Option("--clamp", metavar="CONCEPT=LEVEL", help=_("Hold a concept at a level.")),
    ] = None,
    scenario: Annotated[
        str | None, typer.Option(metavar="NAME", help=_("Use this scenario's clamps."))
    ] = None,
    rule: Annotated[str | None, typer.Option(help=_("kosko, modified_kosko or rescale."))] = None,
    squash: Annotated[str | None, typer.Option(help=_("trivalent, bivalent, sigmoid or tanh."))] = None,
    steepness: Annotated[float | None, typer.Option(help=_("The λ of sigmoid and tanh."))] = None,
    start: Annotated[float | None, typer.Option(help=_("The first level of the free concepts."))] = None,
    tolerance: Annotated[float | None, typer.Option(help=_("The greatest move that counts as none."))] = None,
    max_steps: Annotated[int | None, typer.Option(help=_("Give up after this many steps."))] = None,
    freeze_drivers: Annotated[
        bool | None, typer.Option("--freeze-drivers", help=_("Concepts without causes keep their level."))
    ] = None,
    method: Method = "sum",
    only: Only = None,
    transpose: Transpose = False,
    as_json: AsJson = False,
    read_options: ReadOptions = GUESS,
) -> None:
    cognitive_map, *others = maps = _read(files, only, transpose, read_options)
    if others:
        cognitive_map = apstudio.merge_maps(maps, method)
        console.print_error(
            _("The {count} maps were merged. --map NAME takes just one.").format(count=len(maps))
        )
    if scenario is not None:
        cognitive_map = cognitive_map.for_scenario(scenario)
    given = {
        "rule": rule,
        "squash": squash,
        "steepness": steepness,
        "start": start,
        "tolerance": tolerance,
        "max_steps": max_steps,
        "freeze_drivers": freeze_drivers,
    }
    recipe = cognitive_map.recipe.with_values(
        {name: value for name, value in given.items() if value is not None}
    )
    held = cognitive_map.clamps({} if scenario is None else scenario) | cognitive_map.clamps(
        dict(map(_clamp, clamps or ()))
    )
    comparison = compare(cognitive_map.replace(recipe=recipe), {"": held})
    baseline, effect = comparison.baseline, comparison.scenarios[""]
    if as_json:
        steady = effect.run.period == baseline.period == 1
        report = {
            "concepts": cognitive_map.concepts,
            "recipe": asdict(recipe),
            "clamp": held,
            **_plain_run(effect.run),
        }
        _say_json(
            report | {"baseline": _plain_run(baseline), "change": effect.change.tolist() if steady else None}
        )
        return
    console.print_result(f"{cognitive_map.name} ({recipe})\n{effect.run}")
    if held and baseline.period != 1:
        console.print_result(_("Baseline: {outcome}").format(outcome=baseline))
    changes = [
        _("clamped") if name in held else format_range(least, greatest, signed=True)
        for name, least, greatest in zip(cognitive_map.concepts, effect.least, effect.greatest, strict=True)
    ]
    columns = (
        cognitive_map.concepts,
        format_levels(effect.run.final_states),
        format_levels(baseline.final_states),
        changes,
    )[: 4 if held else 2]
    _say_table(
        (_("Concept"), _("Level"), _("Baseline"), _("Change"))[: len(columns)], zip(*columns, strict=True)
    )


def _read(
    files: Sequence[Path], only: Sequence[str] | None, transpose: bool, options: ReadOptions
) -> list[CognitiveMap]:
    from apstudio.networks.maps.files.findings import Findings
    from apstudio.networks.maps.files.reading import import_source

    maps: list[CognitiveMap] = []
    for file in files:
        if _is_project(file):
            nodes = [node for node in apstudio.load(file).nodes if node.kind is MAP]
            if not nodes:
                raise file_error(file, _("This project has no cognitive map."))
            # The experts of a merged map may be nodes too, and must not be counted twice.
            merged = {expert.name for node in nodes for expert in map_of(node).experts if not only}
            found = [map_of(node).replace(name=map_of(node).name or node.id) for node in nodes]
            maps += [
                cognitive_map
                for cognitive_map in found
                if cognitive_map.experts or cognitive_map.name not in merged
            ]
        else:
            imported = import_source(file, Findings({}, options, only or ()), transpose)
            maps += imported.maps
            for note in imported.notes:
                console.print_error(f"{file}: {note}")
    names = [cognitive_map.name for cognitive_map in maps]
    for name in only or ():
        if name not in names:
            raise Error(_("There is no map “{name}”.").format(name=name) + did_you_mean(name, names))
    return [cognitive_map for cognitive_map in maps if not only or cognitive_map.name in only]


def _write(merged: CognitiveMap, out: Path) -> None:
    from apstudio.networks.maps.files import export_warning, write_map

    if _is_project(out):
        project = apstudio.Project()
        project.add("Merged", MAP.name, map=merged)
        apstudio.save(project, out)
        return
    if warning := export_warning(merged, out):
        console.print_error(f"{out}: {warning}")
    write_map(merged, out, warn=False)


def _is_project(file: Path) -> bool:
    return file.suffix.casefold() == ".aps"


def _pair(text: str) -> tuple[str, str]:
    name, sign, value = text.rpartition("=")
    if not sign:
        raise Error(_("“{text}” needs an equals sign, as in Rain=1 or Rainfall=Rain.").format(text=text))
    return name, value


def _clamp(text: str) -> tuple[str, float]:
    name, level = _pair(text)
    try:
        return name, float(normalize_number(level))
    except ValueError:
        raise Error(_("The level in “{text}” must be a number, as in Rain=1.").format(text=text)) from None


def _plain(cognitive_map: CognitiveMap) -> dict[str, Any]:
    links = list(cognitive_map.named_links())
    return {
        "name": cognitive_map.name,
        "concepts": cognitive_map.concepts,
        "links": links,
        "scenarios": cognitive_map.scenarios,
    }


def _plain_structure(cognitive_map: CognitiveMap) -> dict[str, Any]:
    loops = feedback_loops(cognitive_map)
    found = [loop._asdict() for loop in loops.found]
    return {"metrics": asdict(metrics(cognitive_map)), "loops": found, "all_loops": loops.complete}


def _plain_run(run: "Run") -> dict[str, Any]:
    return {name: getattr(run, name) for name in ("outcome", "steps", "period", "final", "cycle")}


def _say_json(report: dict[str, Any]) -> None:
    console.print_result(json.dumps(report, default=lambda array: array.tolist()))


def _say_links(cognitive_map: CognitiveMap) -> None:
    rows = (
        (cause, effect, format_number(weight, signed=True))
        for cause, effect, weight in cognitive_map.named_links()
    )
    _say_table((_("Cause"), _("Effect"), _("Weight")), rows)


def _say_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    if len(table := [headers, *rows]) > 1:
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        console.print_result(
            "\n" + "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)
        )
