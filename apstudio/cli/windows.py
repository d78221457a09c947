"""`apstudio [FILE]` and `apstudio screenshot`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from apstudio.cli import console
from apstudio.errors import Error
from apstudio.i18n import _


def has_display() -> bool:
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def open_file(
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help=_("A project file (.aps)."))] = None,
) -> None:
    if file is not None:
        from apstudio.formats.storage import load

        load(file)  # so that a bad file is told of in the terminal, with an exit status
    # Without a display Qt aborts the process, unless it was given a platform that needs none.
    platform = os.environ.get("QT_QPA_PLATFORM") or "xcb"
    if not has_display() and platform.startswith(("xcb", "wayland")):
        message = _(
            "There is no display, so the window cannot open. These commands need none:\n"
            "  apstudio run {file}\n"
            "  apstudio test {file}\n"
            "  apstudio check {file}\n"
            "  apstudio screenshot {file} OUT.png"
        )
        raise Error(message.format(file=file or "FILE"))
    from apstudio.window.app import open_window

    raise typer.Exit(open_window(file))


def screenshot(
    file: Annotated[Path, typer.Argument(metavar="FILE", help=_("A project file (.aps)."))],
    out: Annotated[Path, typer.Argument(metavar="OUT.png", help=_("The picture to write."))],
    procedure: Annotated[
        str | None, typer.Option("--run", metavar="PROCEDURE", help=_("Run this procedure first."))
    ] = None,
) -> None:
    console.announce_compiling()
    from apstudio.window.screenshot import take_screenshot

    try:
        take_screenshot(file, out, procedure)
    except Error as error:
        raise console.failure(file, error) from None
