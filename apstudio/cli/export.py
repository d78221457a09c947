"""The command `apstudio export`, which saves the diagram as a figure."""

from pathlib import Path
from typing import Annotated

import typer

from apstudio.cli import console
from apstudio.cli.qt_start import start_qt
from apstudio.errors import ModelError
from apstudio.formats.projects.storage import load
from apstudio.i18n import _
from apstudio.model.interior import create_interior


def export(
    file: Annotated[Path, typer.Argument(metavar="FILE", help=_("A project file (.aps)."))],
    out: Annotated[Path, typer.Argument(metavar="OUT", help=_("The figure to write: .svg, .pdf or .png."))],
    black_and_white: Annotated[
        bool, typer.Option("--black-and-white", "--bw", help=_("Use no colour and no grey."))
    ] = False,
    inside: Annotated[
        str | None, typer.Option("--inside", metavar="NODE", help=_("Draw the graph inside this map or net."))
    ] = None,
) -> None:
    start_qt(file, offscreen=True)
    from apstudio.canvas.figure import save_figure

    project = load(file)
    try:
        diagram = project if inside is None else create_interior(project.node(inside))
    except ModelError as error:
        raise console.report_failure(file, error) from None
    save_figure(diagram, out, black_and_white)
