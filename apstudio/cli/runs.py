"""The steps that commands share before they run a project."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from apstudio.cli import console
from apstudio.errors import FileError

if TYPE_CHECKING:
    from apstudio import Project, Simulation
    from apstudio.program.compiler import Program
    from apstudio.runtime.state import RunState


def checked_program(file: Path, project: "Project") -> "Program":
    """The compiled program, or a `FileError` that lists all that keeps the project from running."""
    from apstudio.program.compiler import compile_program
    from apstudio.program.validation import validate

    if errors := [problem for problem in validate(project) if problem.severity == "error"]:
        raise FileError("\n".join(console.problem_text(file, problem) for problem in errors))
    return compile_program(project)


def new_run(
    file: Path, project: "Project", on_print: Callable[[str], None], state: "RunState | None" = None
) -> "Simulation":
    console.announce_compiling()
    from apstudio import Simulation

    run = Simulation(
        project,
        state,
        on_print=on_print,
        on_warning=lambda problem: console.complain(console.problem_text(file, problem)),
    )
    for misfit in run.misfits:
        console.complain(f"{file}: {misfit}")
    return run
