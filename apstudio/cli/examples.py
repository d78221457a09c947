"""The command `apstudio examples`, which lists the examples or copies them into a folder."""

import os
from pathlib import Path
from typing import Annotated

import typer

from apstudio.cli import console
from apstudio.errors import Error, did_you_mean
from apstudio.examples import data_files, example_texts, examples
from apstudio.formats.files import file_error, make_folder, read_bytes, write_file
from apstudio.formats.projects import storage
from apstudio.i18n import _


def list_or_copy(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help=_("The examples to copy."))
    ] = None,
    folder: Annotated[
        Path | None,
        typer.Option("--copy", metavar="FOLDER", help=_("Copy into this folder. With no name, copy all.")),
    ] = None,
) -> None:
    files = [*examples(), *data_files()]
    if names or folder:
        chosen = [file for name in names or () for file in _find_files(name, files)]
        _copy(chosen or files, folder or Path())
        return
    rows = [(path.stem, _(texts.title)) for path, texts in example_texts().items()]
    console.print_result(console.format_columns(rows))
    console.print_error(_("Run one with “apstudio run NAME”, or copy it here with “apstudio examples NAME”."))


def _find_files(name: str, files: list[Path]) -> list[Path]:
    """Return the `files` called `name`, ignoring folder and extension. Raise `Error` if there are none."""
    if found := [file for file in files if file.stem == Path(name).stem]:
        return found
    known = [file.stem for file in files]
    hint = did_you_mean(name, known) or " " + _("To copy all into a folder, use --copy FOLDER.")
    raise Error(_("There is no example “{name}”.").format(name=name) + hint)


def _copy(files: list[Path], folder: Path) -> None:
    """Copy the files. If that would replace a different file, copy nothing."""
    contents = {folder / file.name: file.read_bytes() for file in files}
    for target, content in contents.items():
        if os.path.lexists(target) and read_bytes(target, storage.MAX_BYTES) != content:
            message = _("A different file has this name, so nothing was copied. Use --copy FOLDER.")
            raise file_error(target, message)
    make_folder(folder)
    for target, content in contents.items():
        if not target.exists():
            write_file(target, content)
        console.print_result(str(target))
