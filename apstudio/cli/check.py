"""The commands `apstudio check` and `apstudio test`. A bad file does not stop the others."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from apstudio.cli import console
from apstudio.cli.arguments import find_projects
from apstudio.errors import Error, FileError
from apstudio.formats.projects.storage import load
from apstudio.i18n import _
from apstudio.model.project import Project
from apstudio.program.validation import validate
from apstudio.simulation.testing import Suite

Files = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...", help=_("Project files (.aps), or names of examples."), callback=find_projects
    ),
]


def check(files: Files) -> None:
    _for_each(files, _check)


def test(files: Files) -> None:
    _for_each(files, _test)


def raise_if_invalid(file: Path, project: Project) -> None:
    """Raise one `FileError` that lists all the errors of the project, if it has any."""
    if errors := [problem for problem in validate(project) if problem.severity == "error"]:
        raise FileError("\n".join(console.format_problem(file, problem) for problem in errors))


def _for_each(files: list[Path], command: Callable[[Path], int]) -> None:
    worst = console.DONE
    for file in files:
        try:
            worst = max(worst, command(file))
        except Error as error:
            console.print_error(console.format_error(file, error))
            worst = console.BAD_INPUT
    raise typer.Exit(worst)


def _check(file: Path) -> int:
    problems = validate(load(file))
    errors = sum(problem.severity == "error" for problem in problems)
    for problem in problems:
        show = console.print_error if problem.severity == "error" else console.print_result
        show(console.format_problem(file, problem))
    summary = _("{file}: errors: {errors}, warnings: {warnings}") if problems else _("{file}: no problems")
    console.print_result(summary.format(file=file, errors=errors, warnings=len(problems) - errors))
    return console.BAD_INPUT if errors else console.DONE


def _test(file: Path) -> int:
    project = load(file)
    raise_if_invalid(file, project)
    suite, failed = Suite(project), 0
    if tests := suite.tests:
        console.compile_once()
    for verdict in suite.verdicts():
        for warning in verdict.warnings:
            console.print_error(console.format_problem(file, warning))
        if verdict.error:
            failed += 1
            console.print_result(_("FAILED {test}").format(test=verdict.test))
            for line in verdict.output:
                console.print_result(f"    {line}")
            console.print_error(console.format_error(file, verdict.error))
        else:
            console.print_result(_("ok     {test}").format(test=verdict.test))
    if tests:
        summary = _("{file}: {passed} passed, {failed} failed")
    else:
        summary = _("{file}: no tests. A test is a procedure whose name starts with test_.")
    console.print_result(summary.format(file=file, passed=len(tests) - failed, failed=failed))
    return console.FAILED if failed else console.DONE
