"""Arguments that several commands share, such as the project's file and `--set`, and their parsing."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from apstudio.cli.read_options import flags_in_errors
from apstudio.errors import Error, ProgramError, did_you_mean
from apstudio.examples import examples
from apstudio.formats.cells.options import GUESS, ReadOptions
from apstudio.formats.cells.table_file import read_table_file
from apstudio.formats.files import file_error
from apstudio.i18n import _
from apstudio.model.options import Text
from apstudio.model.project import SETTINGS, Project
from apstudio.networks.learning.picture_files import is_picture_dataset, read_as_table
from apstudio.program.compiler import parse_arguments
from apstudio.text_utils import join_names

Procedure = Annotated[str, typer.Argument(metavar="PROCEDURE", help=_("What to run."))]
RunFirst = Annotated[
    str | None, typer.Option("--run", metavar="PROCEDURE", help=_("Run this procedure first."))
]
Resume = Annotated[bool, typer.Option("--resume", help=_("Start from the saved state."))]
TableFiles = Annotated[
    list[str] | None,
    typer.Option(
        "--table", metavar="NAME=FILE", help=_("Take this table from a text, ARFF or workbook file.")
    ),
]

_BOOLEANS = {"true": True, "false": False}


def is_project(file: Path) -> bool:
    return file.suffix.casefold() == ".aps"


def check_output(out: Path | None, *inputs: Path | None) -> None:
    """Raise `FileError` if the output file `out` is one of the command's inputs or an existing project."""
    taken = {file.resolve() for file in inputs if file}
    if out and (out.resolve() in taken or (is_project(out) and out.exists())):
        raise file_error(out, _("This would replace an input or destroy a project. Give another name."))


def parse_assignments(option: str, given: Iterable[str] | None) -> dict[str, str]:
    """Parse the NAME=VALUE arguments of an option that may be repeated."""
    texts = {}
    for word in given or ():
        name, sign, text = word.partition("=")
        if not (name.strip() and sign):
            message = _("“{option} {word}” needs a name, then “=”, then a value, with no spaces between.")
            raise Error(message.format(option=option, word=word))
        texts[name.strip()] = text
    return texts


def parse_override(project: Project, parameters: Collection[str], name: str, text: str) -> Any:
    """Parse the `text` of `--set NAME=TEXT`. NAME is one of a procedure's `parameters`, or a setting."""
    if name in parameters:
        return parse_value(name, text)
    options = {option.name: option for option in SETTINGS} | project.node_options()
    if name not in options:
        known = [*parameters, *options]
        message = _("“{name}” is neither an argument of the procedure nor a setting. --set takes {known}.")
        raise Error(message.format(name=name, known=join_names(known, 20)) + did_you_mean(name, known))
    return text if isinstance(options[name], Text) else parse_value(name, text)


def parse_value(name: str, text: str) -> Any:
    """Parse a value as written in a project's program. Other text is a string, as shells strip quotes."""
    if text.lower() in _BOOLEANS:
        return _BOOLEANS[text.lower()]
    try:
        values, named = parse_arguments(text)
    except ProgramError:
        if text.lstrip().startswith(("[", "{", '"', "'")):
            message = _(
                "The value of “{name}” cannot be read: {text}. "
                'Quote its texts and the whole of it, as in --set \'{name}=["a", "b"]\'.'
            )
            raise Error(message.format(name=name, text=text[:60])) from None
        return text
    return values[0] if len(values) == 1 and not named else text


def import_tables(
    project: Project, tables: list[str] | None, values: Collection[object], options: ReadOptions
) -> None:
    """Read each file of `--table NAME=FILE` into the project as the table NAME.

    Raise `Error` unless the project has such a table, its program quotes NAME, or NAME is among the `values`
    that will be passed to the procedure.
    """
    files = parse_assignments("--table", tables)
    if options != GUESS and not files:
        raise Error(_("Options for reading a table need --table NAME=FILE."))
    for name, file in files.items():
        # Under a misspelt name the run would quietly use the project's own table.
        in_program = any(f"{quote}{name}{quote}" in project.program for quote in "\"'")
        if not (name in project.tables or in_program or name in values):
            message = _("The project uses no table “{name}”.").format(name=name)
            if project.tables:
                message += " " + _("Its tables: {names}.").format(names=", ".join(project.tables))
            raise Error(message)
        with flags_in_errors():
            table = (
                read_as_table(Path(file))
                if is_picture_dataset(file)
                else read_table_file(file, options).table
            )
        project.set_table(name, table)


def find_project(path: Path) -> Path:
    """Return the project file that a command's argument means.

    An argument with no suffix is tried as a file, then with .aps added, then as the name of an example.
    """
    if path.suffix or not path.name:
        return path
    candidates = [path, path.with_suffix(".aps"), *(each for each in examples() if each.stem == str(path))]
    return next(filter(os.path.isfile, candidates), path)


def find_projects(paths: list[Path]) -> list[Path]:
    return list(map(find_project, paths))


PROJECT_HELP = _("A project file (.aps), or the name of an example.")


ProjectFile = Annotated[Path, typer.Argument(metavar="FILE", help=PROJECT_HELP, callback=find_project)]
