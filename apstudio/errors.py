"""The errors that bad input raises. Each message names the cause and, where it can, the remedy."""

import difflib
from collections.abc import Iterable

from apstudio.i18n import _


class Error(Exception):
    """The base class of all errors caused by bad input. Catch it to handle any of them."""


class ModelError(Error):
    """Raised for an invalid project or edit, such as an unknown node or a link between unequal ports."""


class ActionError(Error):
    """Raised for an action or query that cannot be carried out. The run is unchanged."""


class FileError(Error):
    """Raised for a file that cannot be read or written. The message names the file."""


class FileInUseError(FileError):
    """Raised on Windows for a file that cannot be written while another program has it open."""


class ProgramError(Error):
    """Raised for an error in the control program, found when checking or running it.

    Attributes:
        message: The description of the error, without its location.
        line: The line of the program, counted from 1, or None if no line is at fault.
    """

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message, line)
        self.message = message
        self.line = line

    def __str__(self) -> str:
        if self.line is None:
            return self.message
        return _("program line {line}: {message}").format(line=self.line, message=self.message)


class AssertError(ProgramError):
    """Raised when an `assert` in the control program fails."""


class RunWarning(UserWarning):
    """Warns of something legal that is probably unintended, such as saved state that no longer fits."""


_HOMOGLYPHS = str.maketrans("авекмнорстух", "abekmhopctyx")


def _fold(word: str) -> str:
    """Fold case, and replace Cyrillic letters with the Latin ones that look the same."""
    return word.casefold().translate(_HOMOGLYPHS)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return " Did you mean …?" with the closest known word, or "" if none is close."""
    by_folded = {_fold(name): name for name in known}
    nearest = difflib.get_close_matches(_fold(word[:200]), by_folded, n=1)
    return " " + _("Did you mean “{name}”?").format(name=by_folded[nearest[0]]) if nearest else ""
