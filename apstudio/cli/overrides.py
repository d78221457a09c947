"""What `--set` and `--table` change for one run."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from apstudio.errors import Error, ProgramError, suggestion
from apstudio.formats.cells.table_file import read_table
from apstudio.i18n import _
from apstudio.model.options import Text
from apstudio.model.project import SETTINGS, Project
from apstudio.program.compiler import parse_arguments

_WORDS = {"true": True, "false": False}


def named_texts(option: str, given: Iterable[str]) -> dict[str, str]:
    """The NAME=VALUE words of an option that may be repeated."""
    texts = {}
    for word in given:
        name, sign, text = word.partition("=")
        if not (name.strip() and sign):
            message = _("“{option} {word}” needs a name, then “=”, then a value, with no spaces between.")
            raise Error(message.format(option=option, word=word))
        texts[name.strip()] = text
    return texts


def sort_values(
    texts: Mapping[str, str], parameters: Collection[str]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The project's settings and the procedure's arguments. A name that could be both is an argument."""
    options = {option.name: option for option in SETTINGS}
    settings, arguments = {}, {}
    for name, text in texts.items():
        if name in parameters:
            arguments[name] = _value(name, text)
        elif name in options:
            settings[name] = text if isinstance(options[name], Text) else _value(name, text)
        else:
            known = [*parameters, *options]
            message = _(
                "“{name}” is neither an argument of the procedure nor a setting. --set takes {known}."
            )
            raise Error(message.format(name=name, known=", ".join(known)) + suggestion(name, known))
    return settings, arguments


def _value(name: str, text: str) -> Any:
    """A literal of the program's language; else the text itself, since shells strip its quotes."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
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


def import_tables(project: Project, files: Mapping[str, str], values: Collection[object]) -> None:
    """Any of the `values` given to the procedure may be the name of a table."""
    for name, file in files.items():
        # Under a misspelt name the run would quietly use the project's own table.
        in_program = any(f"{quote}{name}{quote}" in project.program for quote in "\"'")
        if not (name in project.tables or in_program or name in values):
            message = _("The project uses no table “{name}”.").format(name=name)
            if project.tables:
                message += " " + _("Its tables: {names}.").format(names=", ".join(project.tables))
            raise Error(message)
        project.set_table(name, read_table(file))
