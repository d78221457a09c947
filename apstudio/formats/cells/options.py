"""The options for reading a table or a map from a file, and the error raised if one cannot be guessed."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from apstudio.errors import FileError, did_you_mean
from apstudio.formats.files import file_error
from apstudio.i18n import _

DATA_OPTIONS = ("sheet", "encoding", "separator", "header", "missing", "decimal")
"""The reading options for data to learn from or to fit a map to, whose rows need no names."""
TABLE_OPTIONS = (*DATA_OPTIONS, "names", "gather")
_LAYOUT_OPTIONS = ("layout", "header", "names", "source", "target", "weight", "sign")
MAP_OPTIONS = ("sheet", "encoding", "separator", "missing", *_LAYOUT_OPTIONS)

MISSING_MARKS = ("NA", "?", "N/A", "NaN", "#N/A", "n/a", "nan", "<NA>", "#Н/Д", "#NULL!")
SEPARATOR_NAMES = {"tab": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass(frozen=True)
class ReadOptions:
    """How to read a table or a map. The reader guesses each option that is None."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header: int | Literal[False] | None = None
    """The number of the header row, counted from 1, or False if there is no header."""
    missing: tuple[str, ...] | None = None
    """The cell texts, such as NA, that stand for a missing value."""
    decimal: str | None = None
    """The decimal mark. If it is a comma, the point in a number such as 1.250 marks thousands."""
    names: str | Literal[False] | None = None
    """The header or number of the column that holds the rows' names, or False if there is none."""
    gather: bool | None = None
    """Whether all the rows that have the same name are joined into one row of that name's features."""
    layout: str | None = None
    source: str | None = None
    target: str | None = None
    weight: str | Literal[False] | None = None
    sign: str | Literal[False] | None = None

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any], allowed: Collection[str]) -> "ReadOptions":
        """Create options from a caller's keyword arguments. A column may be given by its number."""
        values = dict(keywords)
        for name, value in keywords.items():
            if name not in allowed:
                raise TypeError(f"Unexpected keyword argument {name!r}.{did_you_mean(name, allowed)}")
            if value is None:
                continue
            if name == "missing":
                values[name] = (value,) if isinstance(value, str) else tuple(map(str, value or ()))
            elif name == "separator":
                values[name] = {"\\t": "\t", **SEPARATOR_NAMES}.get(value, value)
            elif name == "header":
                values[name] = int(value) if value is not False else False
            elif type(value) is int and name != "gather":
                values[name] = str(value)
        return cls(**values)


GUESS = ReadOptions()


class AmbiguityError(FileError):
    """Raised for a file that can be read in more than one likely way.

    The caller resolves it by setting the reading option named `option` to one of `values`.
    """

    def __init__(self, place: str, reason: str, option: str, values: Sequence[object]) -> None:
        super().__init__(place, reason, option, values)
        self.place = place
        self.reason = reason
        self.option = option
        self.values = tuple(values)

    def __str__(self) -> str:
        return self.format_message(lambda option, value: f"{option}={value!r}")

    def format_message(self, format_option: Callable[[str, object], str]) -> str:
        """Return the error message, with each option value to try written by `format_option`."""
        remedies = _(" or ").join(format_option(self.option, value) for value in self.values)
        message = self.reason + " " + _("To settle it, give {options}.").format(options=remedies)
        return str(file_error(self.place, message))


def find_column(headers: Sequence[str], column: str, place: str) -> int:
    """Return the index of a column that is given by its header or by its number, counted from 1."""
    if column in headers:
        return headers.index(column)
    folded = [header.casefold() for header in headers]
    if column.casefold() in folded:
        return folded.index(column.casefold())
    if column.isdecimal() and len(column) < 10 and 1 <= int(column) <= len(headers):
        return int(column) - 1
    message = _("There is no column “{name}”.").format(name=column)
    raise file_error(place, message + did_you_mean(column, headers))
