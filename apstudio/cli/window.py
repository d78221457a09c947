"""The commands that open the main window: `apstudio [FILE]` and `apstudio screenshot`."""

from pathlib import Path
from typing import Annotated

import typer

from apstudio.cli import console
from apstudio.cli.arguments import PROJECT_HELP, ProjectFile, RunFirst, find_project
from apstudio.cli.qt_start import start_qt
from apstudio.formats.projects.storage import load
from apstudio.i18n import _


def open_file(
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help=PROJECT_HELP)] = None,
) -> None:
    if file is not None:
        file = find_project(file)
        load(file)  # This way a bad file is reported in the terminal, with an exit status.
    start_qt(file)
    from apstudio.app.application import open_window
    from apstudio.panels import EXTENSION

    raise typer.Exit(open_window(file, EXTENSION))


def screenshot(
    file: ProjectFile,
    out: Annotated[Path, typer.Argument(metavar="OUT.png", help=_("The picture to write."))],
    procedure: RunFirst = None,
    clock: Annotated[
        int | None, typer.Option(metavar="N", min=0, help=_("Stop the procedure, or main, at this clock."))
    ] = None,
) -> None:
    start_qt(file, offscreen=True)
    console.compile_once()
    from apstudio.app.screenshot import take_screenshot
    from apstudio.panels import EXTENSION

    if procedure is None and clock is not None:
        procedure = "main"
    with console.exit_on_error(file):
        take_screenshot(file, out, procedure, EXTENSION, clock)
