"""The command `apstudio sweep`, which runs a procedure over a grid of values."""

from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import apstudio
from apstudio.cli import console, overrides
from apstudio.cli.examples import ProjectFile
from apstudio.cli.read_options import with_read_options
from apstudio.errors import Error
from apstudio.formats.cells.options import GUESS, TABLE_OPTIONS, ReadOptions
from apstudio.i18n import _

if TYPE_CHECKING:
    from apstudio.analysis.sweep.plan import SweepPlan
    from apstudio.analysis.sweep.run import Sweep

_INTERRUPTED = 130  # This is the status that a shell reports for a program ended by Ctrl+C.
_MAX_FAILURES_SHOWN = 5


@with_read_options(TABLE_OPTIONS)
def sweep(
    file: ProjectFile,
    procedure: Annotated[str, typer.Argument(metavar="PROCEDURE", help=_("What to run."))] = "main",
    values: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="NAME=VALUES",
            help=_("The values of an argument or a setting: a list such as 10,20,50, or FIRST:LAST:STEP."),
        ),
    ] = None,
    seeds: Annotated[
        int, typer.Option("--seeds", metavar="N", help=_("Repeat with N seeds, counted from the project's."))
    ] = 1,
    tables: Annotated[
        list[str] | None,
        typer.Option(
            "--table", metavar="NAME=FILE", help=_("Take this table from a text, ARFF or workbook file.")
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            "--out", metavar="OUT.csv", help=_("Write rows here as they finish. The same command resumes.")
        ),
    ] = None,
    workers: Annotated[
        int | None, typer.Option("--workers", metavar="N", help=_("Use N processes, not one for each core."))
    ] = None,
    scheduler: Annotated[
        str | None,
        typer.Option("--scheduler", metavar="ADDRESS", help=_("Run on this dask.distributed scheduler.")),
    ] = None,
    read_options: ReadOptions = GUESS,
) -> None:
    from apstudio.analysis.sweep.run import Sweep

    try:
        result = Sweep(_parse_plan(file, procedure, values or [], seeds, tables or [], read_options), out)
        try:
            result.run(scheduler, workers)
        except KeyboardInterrupt:
            console.print_error(_("Stopped. Give the same command again to go on.") if out else _("Stopped."))
            raise SystemExit(_INTERRUPTED) from None
        finally:
            _report(file, result, to_stdout=out is None)
    except Error as error:
        raise console.report_failure(file, error) from None
    if result.progress.failed:
        raise SystemExit(console.FAILED)


def _parse_plan(
    file: Path, procedure: str, values: list[str], seeds: int, tables: list[str], read_options: ReadOptions
) -> "SweepPlan":
    from apstudio.analysis.sweep.plan import create_plan, read_values
    from apstudio.program.compiler import find_procedure

    project = apstudio.load(file)
    parameters = find_procedure(project, procedure).parameters
    grid: dict[str, list[Any]] = {}
    for word in values:
        for name, text in overrides.parse_assignments("--set", [word]).items():
            grid.setdefault(name, []).extend(
                read_values(name, text, partial(_parse_value, project, name, parameters))
            )
    every_value = [value for each in grid.values() for value in each]
    overrides.import_tables(
        project, overrides.parse_assignments("--table", tables), every_value, read_options
    )
    return create_plan(project, procedure, grid, seeds)


def _parse_value(project: apstudio.Project, name: str, parameters: Collection[str], text: str) -> Any:
    settings, arguments = overrides.split_values(project, {name: text}, parameters)
    return (settings | arguments)[name]


def _report(file: Path, result: "Sweep", to_stdout: bool) -> None:
    from apstudio.analysis.sweep.csv_file import csv_lines
    from apstudio.analysis.sweep.run import format_failure

    for row in result.failed[:_MAX_FAILURES_SHOWN]:
        console.print_error(f"{file}: {format_failure(row)}")
    if to_stdout and result.outcomes:
        for line in csv_lines(result.plan, result.outcomes):
            console.print_result(line.removesuffix("\r\n"))
