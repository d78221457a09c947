"""The command-line options that say how to read a table or a map."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Annotated, Any

import typer

from apstudio.errors import Error, FileError
from apstudio.formats.cells.options import SEPARATOR_NAMES, AmbiguityError, ReadOptions
from apstudio.i18n import _

_NONE = "none"
# `map merge` uses --weight for the weight of an expert.
_FLAGS = {"weight": "--weight-column"}
_HELP = {
    "sheet": ("NAME", _("Read this sheet of a workbook.")),
    "encoding": ("NAME", _("The encoding of a text file, such as utf-8, cp1251 or cp1252.")),
    "separator": ("CHARACTER", _("What separates the cells: a character, tab or space.")),
    "header": ("ROW", _("The number of the header row, or none.")),
    "missing": ("MARKS", _("The marks of a missing value, with commas between, or none.")),
    "decimal": ("MARK", _("The decimal mark, a point or a comma. With a comma, 1.250 is 1250.")),
    "names": ("COLUMN", _("The column of names, or none.")),
    "gather": (None, _("Join the rows that have the same name.")),
    "layout": ("LAYOUT", _("The layout of a map: matrix, links or survey.")),
    "source": ("COLUMN", _("The column of causes.")),
    "target": ("COLUMN", _("The column of effects.")),
    "weight": ("COLUMN", _("The column of weights, or none.")),
    "sign": ("COLUMN", _("The column of signs, or none.")),
}


def with_read_options(names: Sequence[str]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Return a decorator that adds the named options for reading a file, such as `--sheet`, to a command.

    The command receives their values as one `ReadOptions`, in its parameter `read_options`.
    """

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def wrapper(**arguments: Any) -> None:
            values = {name: _parse(name, arguments.pop(f"read_{name}")) for name in names}
            with flags_in_errors():
                command(**arguments, read_options=ReadOptions.from_keywords(values, names))

        own = inspect.signature(command).parameters
        parameters = [*(own[name] for name in own if name != "read_options"), *map(_create_parameter, names)]
        vars(wrapper)["__signature__"] = inspect.Signature(parameters)
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return wrapper

    return decorate


@contextmanager
def flags_in_errors() -> Iterator[None]:
    """Make an `AmbiguityError` name its option as a command-line flag."""
    try:
        yield
    except AmbiguityError as error:
        raise FileError(error.format_message(format_option)) from error


def format_option(name: str, value: object) -> str:
    """Return an option and its value as they are typed on the command line."""
    if name == "gather":
        return "--gather" if value else "--no-gather"
    if name == "separator":
        value = next((word for word, mark in SEPARATOR_NAMES.items() if mark == value), value)
    if name == "names" and value == "":
        value = 1  # Only the first column can lack a header.
    text = (",".join(value) if isinstance(value, tuple) else str(value or "")) or _NONE
    flag = _FLAGS.get(name, f"--{name}")
    return f"{flag} {text}" if text.replace("-", "").isalnum() else f'{flag} "{text}"'


def _create_parameter(name: str) -> inspect.Parameter:
    metavar, help_text = _HELP[name]
    option = typer.Option(
        _FLAGS.get(name, f"--{name}") if metavar else f"--{name}/--no-{name}", metavar=metavar, help=help_text
    )
    annotation: object = Annotated[str | None, option] if metavar else Annotated[bool | None, option]
    return inspect.Parameter(
        f"read_{name}", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def _parse(name: str, text: str | bool | None) -> object:
    if not isinstance(text, str):
        return text
    if text == _NONE and name in ("header", "missing", "names", "weight", "sign"):
        return False
    if name == "header" and not (text.isdecimal() and len(text) < 10):
        raise Error(_("--header takes the number of a row, or none."))
    return tuple(mark.strip() for mark in text.split(",")) if name == "missing" else text
