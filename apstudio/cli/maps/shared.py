"""The arguments, input and output that the `apstudio map` commands share."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from functools import update_wrapper
from pathlib import Path
from typing import Annotated, Any

import typer

import apstudio
from apstudio.cli import console
from apstudio.cli.arguments import check_output, find_projects, is_project
from apstudio.cli.read_options import with_read_options
from apstudio.errors import Error, did_you_mean
from apstudio.formats.cells.options import GUESS, MAP_OPTIONS, ReadOptions
from apstudio.formats.cells.writing import ResultTable, Row
from apstudio.formats.files import file_error
from apstudio.i18n import _
from apstudio.networks.maps import MAP, CognitiveMap, map_of
from apstudio.networks.maps.formatting import format_cell
from apstudio.networks.maps.settings import Recipe
from apstudio.networks.maps.settling import suitable_recipe
from apstudio.text_utils import normalize_number

app = typer.Typer(rich_markup_mode=None, help=_("Show, merge, run and study cognitive maps."))

Files = Annotated[
    list[Path],
    typer.Argument(metavar="FILE...", help=_("Files of maps, or projects."), callback=find_projects),
]
Transpose = Annotated[bool, typer.Option("--transpose", help=_("Take a matrix's columns as the causes."))]
AsJson = Annotated[bool, typer.Option("--json", help=_("Print one JSON object."))]
Method = Annotated[str, typer.Option(help=_("How maps merge: sum, mean, mean_nonzero or median."))]
Only = Annotated[
    list[str] | None,
    typer.Option("--map", metavar="NAME", help=_("Take only the map or sheet of this name.")),
]
ClampTexts = Annotated[
    list[str] | None, typer.Option("--clamp", metavar="CONCEPT=LEVEL", help=_("Hold a concept at a level."))
]
Scenario = Annotated[str | None, typer.Option(metavar="NAME", help=_("Use this scenario's clamps."))]
TableFile = Annotated[Path | None, typer.Option("--out", "-o", help=_("Save the table as .csv or .xlsx."))]
Command = Callable[..., None]


def _recipe_options(
    rule: Annotated[str | None, typer.Option(help=_("kosko, modified_kosko or rescale."))] = None,
    squash: Annotated[str | None, typer.Option(help=_("trivalent, bivalent, sigmoid or tanh."))] = None,
    steepness: Annotated[float | None, typer.Option(help=_("The λ of sigmoid and tanh."))] = None,
    start: Annotated[float | None, typer.Option(help=_("The first level of the free concepts."))] = None,
    tolerance: Annotated[float | None, typer.Option(help=_("The greatest move that counts as none."))] = None,
    max_steps: Annotated[int | None, typer.Option(help=_("Give up after this many steps."))] = None,
    freeze_drivers: Annotated[
        bool | None, typer.Option("--freeze-drivers", help=_("Concepts without causes keep their level."))
    ] = None,
) -> None:
    """Hold, in its signature, the options for inference settings that `with_map` adds to a command."""


def with_map(runs: bool = True, choose_settings: bool = True) -> Callable[[Command], Command]:
    """Return a decorator that gives a command FILE arguments, and passes it the cognitive map in them.

    Several maps are merged. `runs` adds the options for inference settings. With `choose_settings`, the map
    gets those of `suitable_recipe`, unless a file is a project or the user gave `--rule` or `--squash`.
    """

    def decorate(command: Command) -> Command:
        def wrapper(
            files: Files,
            method: Method = "sum",
            only: Only = None,
            transpose: Transpose = False,
            read_options: ReadOptions = GUESS,
            **arguments: Any,
        ) -> None:
            check_output(arguments.get("out"), *files)
            cognitive_map, *others = maps = read_inputs(files, only, transpose, read_options)
            if others:
                cognitive_map = apstudio.merge_maps(maps, method)
                message = _("The {count} maps were merged. --map NAME takes just one.")
                console.print_error(message.format(count=len(maps)))
            if runs:
                values = {option.name: arguments.pop(option.name) for option in Recipe.options}
                given = {name: value for name, value in values.items() if value is not None}
                cognitive_map = cognitive_map.for_scenario(arguments.get("scenario"))
                may_choose = choose_settings and not (
                    any(map(is_project, files)) or {"rule", "squash"} & given.keys()
                )
                recipe = suitable_recipe(cognitive_map) if may_choose else cognitive_map.recipe
                cognitive_map = cognitive_map.replace(recipe=recipe.with_values(given))
                if choose_settings:
                    print_settings(cognitive_map.recipe)
            command(cognitive_map, **arguments)

        files, *inputs, _arguments = inspect.signature(wrapper).parameters.values()
        _map, *own = inspect.signature(command).parameters.values()
        settings = inspect.signature(_recipe_options).parameters.values() if runs else ()
        update_wrapper(wrapper, command)
        vars(wrapper)["__signature__"] = inspect.Signature([files, *own, *settings, *inputs])
        return with_read_options(MAP_OPTIONS)(wrapper)

    return decorate


def held_clamps(
    cognitive_map: CognitiveMap, scenario: str | None, clamps: list[str] | None
) -> dict[str, float]:
    """Return each clamped concept's level. A `--clamp` adds to or overrides the named scenario."""
    held = cognitive_map.clamps({} if scenario is None else scenario)
    return held | cognitive_map.clamps(dict(map(parse_clamp, clamps or ())))


def read_inputs(
    files: Sequence[Path], only: Sequence[str] | None, transpose: bool, options: ReadOptions
) -> list[CognitiveMap]:
    from apstudio.networks.maps.files.context import ImportContext
    from apstudio.networks.maps.files.reading import import_source

    maps: list[CognitiveMap] = []
    for file in files:
        if is_project(file):
            nodes = [node for node in apstudio.load(file).nodes if node.kind is MAP]
            if not nodes:
                raise file_error(file, _("This project has no cognitive map."))
            # The experts in a merged map may also be nodes of the project, and must not count twice.
            merged = {expert.name for node in nodes for expert in map_of(node).experts if not only}
            found = [map_of(node).replace(name=map_of(node).name or node.id) for node in nodes]
            maps += [each for each in found if each.experts or each.name not in merged]
        else:
            imported = import_source(file, ImportContext({}, options, only or ()), transpose)
            maps += imported.maps
            for note in imported.notes:
                console.print_error(f"{file}: {note}")
    names = [cognitive_map.name for cognitive_map in maps]
    for name in only or ():
        if name not in names:
            raise Error(_("There is no map “{name}”.").format(name=name) + did_you_mean(name, names))
    return [cognitive_map for cognitive_map in maps if not only or cognitive_map.name in only]


def write_output(merged: CognitiveMap, out: Path) -> None:
    from apstudio.networks.maps.files import export_warning, write_map

    if is_project(out):
        project = apstudio.Project()
        project.add("Merged", MAP.name, map=merged)
        apstudio.save(project, out)
        return
    if warning := export_warning(merged, out):
        console.print_error(f"{out}: {warning}")
    write_map(merged, out, warn=False)


def parse_pair(text: str) -> tuple[str, str]:
    name, sign, value = text.rpartition("=")
    if not sign:
        raise Error(_("“{text}” needs an equals sign, as in Rain=1 or Rainfall=Rain.").format(text=text))
    return name, value


def parse_clamp(text: str) -> tuple[str, float]:
    name, level = parse_pair(text)
    try:
        return name, float(normalize_number(level))
    except ValueError:
        raise Error(_("The level in “{text}” must be a number, as in Rain=1.").format(text=text)) from None


def print_json(report: dict[str, Any]) -> None:
    console.print_json(report, ascii_only=True)


def print_table(headers: Sequence[str], rows: Iterable[Row]) -> None:
    if len(table := [headers, *(list(map(format_cell, row)) for row in rows)]) > 1:
        console.print_result("\n" + console.format_columns(table))


def print_settings(recipe: Recipe) -> None:
    console.print_error(_("Inference settings: {settings}.").format(settings=recipe))


def output_table(
    table: ResultTable, out: Path | None, as_json: bool, save: Callable[[Path], None] | None = None
) -> None:
    """Output a command's result: save it to `out` if that is given, and print it as JSON if `as_json` is set.

    With neither, print it as text. If `save` is given, `save(out)` writes the file in place of the table.
    """
    if out:
        (save or table.save)(out)
    if as_json:
        print_json({"columns": table.headers, "rows": table.rows, "note": table.note})
        return
    if not out:
        print_table(table.headers, table.rows)
    if table.note:
        console.print_error(table.note)
