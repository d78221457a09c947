"""The command `apstudio run`, which runs a procedure without a window."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

import apstudio
from apstudio.cli import console
from apstudio.cli.arguments import (
    PROJECT_HELP,
    Procedure,
    Resume,
    TableFiles,
    check_output,
    find_project,
    import_tables,
    parse_assignments,
    parse_override,
)
from apstudio.cli.check import raise_if_invalid
from apstudio.cli.read_options import with_read_options
from apstudio.errors import Error
from apstudio.examples import examples_folder
from apstudio.formats.cells.options import GUESS, TABLE_OPTIONS, ReadOptions
from apstudio.formats.json_values import to_json_value
from apstudio.formats.projects import storage
from apstudio.i18n import _
from apstudio.model.project import Project
from apstudio.program.compiler import find_procedure
from apstudio.simulation.load_save import save_without_warning
from apstudio.simulation.simulation import Simulation


@with_read_options(TABLE_OPTIONS)
def run(
    name: Annotated[Path, typer.Argument(metavar="FILE", help=PROJECT_HELP)],
    procedure: Procedure = "main",
    resume: Resume = False,
    save: Annotated[
        bool,
        typer.Option("--save", help=_("Keep what was learned, with the settings and tables of this run.")),
    ] = False,
    values: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help=_("An argument of the procedure, or a setting.")),
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help=_("Use this seed."))] = None,
    tables: TableFiles = None,
    trace: Annotated[
        Path | None, typer.Option(metavar="OUT", help=_("Write every clock to a .csv, .npz or .vcd file."))
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help=_("Print one object with the result, the clocks and the output."))
    ] = False,
    read_options: ReadOptions = GUESS,
) -> None:
    file = find_project(name)
    report: dict[str, Any] = {"result": None, "clocks": 0, "output": []}
    with console.exit_on_error(file):
        try:
            if save and file != name and file.parent == examples_folder():
                message = _("An example cannot be changed. Copy it here first: apstudio examples {name}")
                raise Error(message.format(name=name))
            for table_file in parse_assignments("--table", tables).values():
                check_output(trace, Path(table_file))
            project = apstudio.load(file)
            arguments = _apply_values(project, procedure, values, seed)
            import_tables(project, tables, arguments.values(), read_options)
            on_print = report["output"].append if as_json else console.print_result
            sim = create_simulation(file, project, on_print, resume)
            start = sim.clock
            try:
                report["result"] = _run(sim, procedure, arguments, trace)
            finally:
                report["clocks"] = sim.clock - start
            if save and (old := save_without_warning(sim, file)):
                console.print_error(f"{file}: {old}")
        except Error as error:
            if as_json:
                console.print_json(to_json_value(report | {"error": console.format_error(file, error)}))
            raise
    shown = report if as_json else report["result"]
    if isinstance(shown, str):
        console.print_result(shown)
    elif shown is not None:
        console.print_json(to_json_value(shown))


def create_simulation(
    file: Path, project: Project, on_print: Callable[[str], None], resume: bool
) -> Simulation:
    """Validate the project and return a simulation of it. With `resume`, load the state saved with `file`."""
    raise_if_invalid(file, project)
    state = storage.load_state(file) if resume else None
    if resume and state is None:
        message = _("There is no saved state to resume in {path}. Run with --save first.")
        raise Error(message.format(path=storage.state_path(file).name))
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
    from apstudio.simulation.tracing import proceed_with_trace

    sim.start(procedure, (), arguments)
    proceed_with_trace(sim, trace)
    return sim.result


def _apply_values(
    project: Project, procedure: str, values: list[str] | None, seed: int | None
) -> dict[str, Any]:
    """Configure the project from `--seed` and `--set`. Return the `--set` values that the procedure takes."""
    called = find_procedure(project, procedure)
    texts = parse_assignments("--set", values)
    settings = {name: parse_override(project, called.parameters, name, text) for name, text in texts.items()}
    arguments = {name: settings.pop(name) for name in texts if name in called.parameters}
    for name in called.required:
        if name not in arguments:
            message = _("“{procedure}” needs a value for “{name}”. Add --set {name}=VALUE.")
            raise Error(message.format(procedure=procedure, name=name))
    project.configure(**(settings if seed is None else settings | {"seed": seed}))
    return arguments
