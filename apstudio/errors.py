"""The errors that bad input raises. Each message names the cause and, where it can, the remedy."""

import difflib
from collections.abc import Iterable

from apstudio.i18n import _


class Error(Exception):
    """The base of every error that is the input's fault and not the product's."""


class ModelError(Error):
    """A structure, or an edit of one, that breaks the rules."""


class ActionError(Error):
    """An action or a query that cannot be carried out. The run is unchanged."""


class FileError(Error):
    """A file that cannot be read or written."""


class ProgramError(Error):
    """A fault in the control program, found when checking or running it."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message, line)
        self.message = message
        self.line = line

    def __str__(self) -> str:
        if self.line is None:
            return self.message
        return _("program line {line}: {message}").format(line=self.line, message=self.message)


class AssertError(ProgramError):
    """An `assert` of the control program that did not hold."""


class RunWarning(UserWarning):
    """A legal clock that is probably not what its author meant."""


_LATIN_TWINS = str.maketrans("авекмнорстух", "abekmhopctyx")


def _folded(word: str) -> str:
    """Cyrillic letters count as the Latin ones that they look like, since the slip cannot be seen."""
    return word.casefold().translate(_LATIN_TWINS)


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence, with its leading space, that offers the nearest known word; empty if none is near."""
    by_folded = {_folded(name): name for name in known}
    nearest = difflib.get_close_matches(_folded(word[:200]), by_folded, n=1)
    return " " + _("Did you mean “{name}”?").format(name=by_folded[nearest[0]]) if nearest else ""
