"""The command `apstudio sweep`, which runs a procedure over a grid of values."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import apstudio
from apstudio.cli import console
from apstudio.cli.arguments import (
    Procedure,
    ProjectFile,
    TableFiles,
    import_tables,
    parse_assignments,
    parse_override,
)
from apstudio.cli.read_options import with_read_options
from apstudio.formats.cells.options import GUESS, TABLE_OPTIONS, ReadOptions
from apstudio.i18n import _
from apstudio.program.compiler import find_procedure

if TYPE_CHECKING:
    from apstudio.analysis.sweep.run import Sweep

_INTERRUPTED = 130  # This is the status that a shell reports for a program ended by Ctrl+C.
_MAX_FAILURES_SHOWN = 5


@with_read_options(TABLE_OPTIONS)
def sweep(
    file: ProjectFile,
    procedure: Procedure = "main",
    values: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="NAME=VALUES",
            help=_("The values of an argument or a setting: a list such as 10,20,50, or FIRST:LAST:STEP."),
        ),
    ] = None,
    seeds: Annotated[
        int, typer.Option(metavar="N", help=_("Repeat with N seeds, counted from the project's."))
    ] = 1,
    tables: TableFiles = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="OUT.csv", help=_("Write rows here as they finish. The same command resumes.")),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", help=_("Use N processes, not one for each core."))
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help=_("Run on this dask.distributed scheduler."))
    ] = None,
    read_options: ReadOptions = GUESS,
) -> None:
    from apstudio.analysis.sweep.plan import create_plan
    from apstudio.analysis.sweep.run import Sweep

    with console.exit_on_error(file):
        project = apstudio.load(file)
        grid = _parse_grid(project, procedure, values or [])
        import_tables(project, tables, [value for each in grid.values() for value in each], read_options)
        result = Sweep(create_plan(project, procedure, grid, seeds), out)
        try:
            result.run(scheduler, workers)
        except KeyboardInterrupt:
            console.print_error(_("Stopped. Give the same command again to go on.") if out else _("Stopped."))
            raise SystemExit(_INTERRUPTED) from None
        finally:
            _report(file, result, to_stdout=out is None)
    if result.progress.failed:
        raise SystemExit(console.FAILED)


def _parse_grid(project: apstudio.Project, procedure: str, values: list[str]) -> dict[str, list[Any]]:
    from apstudio.analysis.sweep.plan import read_values

    parameters = find_procedure(project, procedure).parameters
    grid: dict[str, list[Any]] = {}
    for word in values:
        for name, text in parse_assignments("--set", [word]).items():
            parse = partial(parse_override, project, parameters, name)
            grid.setdefault(name, []).extend(read_values(name, text, parse))
    return grid


def _report(file: Path, result: "Sweep", to_stdout: bool) -> None:
    from apstudio.analysis.sweep.csv_file import csv_lines
    from apstudio.analysis.sweep.run import format_failure

    for row in result.failed[:_MAX_FAILURES_SHOWN]:
        console.print_error(f"{file}: {format_failure(row)}")
    if to_stdout and result.outcomes:
        for line in csv_lines(result.plan, result.outcomes):
            console.print_result(line.removesuffix("\r\n"))
