"""The command `apstudio run`, which runs a procedure without a window."""

import codecs
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

import apstudio
from apstudio.cli import console, overrides
from apstudio.cli.check import raise_if_invalid
from apstudio.cli.examples import PROJECT_HELP, find_project
from apstudio.cli.read_options import with_read_options
from apstudio.errors import Error
from apstudio.examples import examples_folder
from apstudio.formats.cells.options import GUESS, TABLE_OPTIONS, ReadOptions
from apstudio.formats.json_values import to_json_value
from apstudio.formats.projects import storage
from apstudio.i18n import _
from apstudio.model.project import Project
from apstudio.program.compiler import find_procedure
from apstudio.runtime.state import RunState
from apstudio.simulation.files import save_without_warning
from apstudio.simulation.simulation import Simulation


@with_read_options(TABLE_OPTIONS)
def run(
    name: Annotated[Path, typer.Argument(metavar="FILE", help=PROJECT_HELP)],
    procedure: Annotated[str, typer.Argument(metavar="PROCEDURE", help=_("What to run."))] = "main",
    resume: Annotated[bool, typer.Option("--resume", help=_("Start from the saved state."))] = False,
    save: Annotated[
        bool,
        typer.Option("--save", help=_("Keep what was learned, with the settings and tables of this run.")),
    ] = False,
    values: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help=_("An argument of the procedure, or a setting.")),
    ] = None,
    seed: Annotated[int | None, typer.Option("--seed", metavar="N", help=_("Use this seed."))] = None,
    tables: Annotated[
        list[str] | None,
        typer.Option(
            "--table", metavar="NAME=FILE", help=_("Take this table from a text, ARFF or workbook file.")
        ),
    ] = None,
    trace: Annotated[
        Path | None,
        typer.Option("--trace", metavar="OUT", help=_("Write every clock to a .csv, .npz or .vcd file.")),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help=_("Print one object with the result, the clocks and the output."))
    ] = False,
    read_options: ReadOptions = GUESS,
) -> None:
    file = find_project(name)
    report: dict[str, Any] = {"result": None, "clocks": 0, "output": []}
    try:
        if save and file != name and file.parent == examples_folder():
            message = _("An example cannot be changed. Copy it here first: apstudio examples {name}")
            raise Error(message.format(name=name))
        project = apstudio.load(file)
        arguments = _prepare(file, project, procedure, values or [], seed, tables or [], read_options)
        on_print = report["output"].append if as_json else console.print_result
        sim = create_simulation(file, project, on_print, load_saved_state(file) if resume else None)
        start = sim.clock
        try:
            report["result"] = _run(sim, procedure, arguments, trace)
        finally:
            report["clocks"] = sim.clock - start
        if save and (old := save_without_warning(sim, file)):
            console.print_error(f"{file}: {old}")
    except Error as error:
        if as_json:
            _print_json(report | {"error": console.format_error(file, error)})
        raise console.report_failure(file, error) from None
    if as_json:
        _print_json(report)
    elif isinstance(report["result"], str):
        console.print_result(report["result"])
    elif report["result"] is not None:
        _print_json(report["result"])


def create_simulation(
    file: Path, project: Project, on_print: Callable[[str], None], state: RunState | None
) -> Simulation:
    console.compile_once()
    sim = Simulation(
        project,
        state,
        on_print=on_print,
        on_warning=lambda problem: console.print_error(console.format_problem(file, problem)),
    )
    for misfit in sim.incompatible:
        console.print_error(f"{file}: {misfit}")
    return sim


def _run(sim: Simulation, procedure: str, arguments: dict[str, Any], trace: Path | None) -> Any:
    if trace is None:
        return sim.run(procedure, **arguments)
    from apstudio.simulation.trace_export import proceed_with_trace

    sim.start(procedure, (), arguments)
    proceed_with_trace(sim, trace)
    return sim.result


def _prepare(
    file: Path,
    project: Project,
    procedure: str,
    values: list[str],
    seed: int | None,
    tables: list[str],
    read_options: ReadOptions,
) -> dict[str, Any]:
    """Apply the command's options to the project, validate it, and return the procedure's arguments."""
    called = find_procedure(project, procedure)
    settings, arguments = overrides.split_values(
        project, overrides.parse_assignments("--set", values), called.parameters
    )
    for name in called.required:
        if name not in arguments:
            message = _("“{procedure}” needs a value for “{name}”. Add --set {name}=VALUE.")
            raise Error(message.format(procedure=procedure, name=name))
    project.configure(**(settings if seed is None else settings | {"seed": seed}))
    overrides.import_tables(
        project, overrides.parse_assignments("--table", tables), arguments.values(), read_options
    )
    raise_if_invalid(file, project)
    return arguments


def load_saved_state(file: Path) -> RunState:
    state = storage.load_state(file)
    if state is None:
        message = _("There is no saved state to resume in {path}. Run with --save first.")
        raise Error(message.format(path=storage.state_path(file).name))
    return state


def _print_json(value: object) -> None:
    is_utf8 = codecs.lookup(sys.stdout.encoding or "ascii").name == "utf-8"
    # JSON has no NaN or infinity, so they become null.
    finite = json.loads(json.dumps(to_json_value(value)), parse_constant=lambda _name: None)
    console.print_result(json.dumps(finite, ensure_ascii=not is_utf8))
