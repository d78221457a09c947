"""Parses TOML, first rejecting input that would take too much time or memory."""

import re
from typing import Any

import tomli

from apstudio.errors import ModelError
from apstudio.i18n import _

MAX_DEPTH = 100
MAX_VALUES = 5_500_000
"""This is enough for the largest table that can be imported, or for the most nodes and links."""
VALUES_PER_KEY = 5
"""Parsing a key takes up to this many times as long as parsing a value."""
MAX_DIGITS = 4_000
MAX_BACKSLASHES = 10_000_000

# An unclosed string matches as far as it goes, so that nothing is scanned twice.
STRING = r"""(?: "{3} (?: [^"\\]++ | \\[\s\S] | "(?!"") )*+ "{0,5}
    | '{3} (?: [^']++ | '(?!'') )*+ '{0,5}
    | " (?: [^"\\\n]++ | \\. )*+ "?
    | ' [^'\n]*+ '? )"""
_WORD = rf"(?: [\w+:-]++ | {STRING} )"
_DOT = r"[ \t]*+ \. [ \t]*+"
# Matches a value, key, header, comment or bracket. A list's bracket counts with its first value.
_TOKEN = re.compile(
    rf"""(?: (?P<endless> \[?+ [ \t]*+ [+-]?+ \d [\w.+-]{{{MAX_DIGITS}}} )
    | (?P<bracket> \[ [ \t]*+ )?
        (?P<words> {_WORD} (?: {_DOT} {_WORD} ){{0,{MAX_DEPTH - 1}}} )
        (?: (?P<deeper> {_DOT} ) | (?P<key> [ \t]*+ (?(bracket) \]\]?+ (?![ \t]*+,) | = ) ) )?
    | \#.* | [\s\S] ) [^\w"'\#\[{{-]*+""",
    re.VERBOSE,
)
_WORDS = re.compile(_WORD, re.VERBOSE)


def parse(text: str) -> dict[str, Any]:
    check_limits(text)
    try:
        document = tomli.loads(text)
    except RecursionError:
        raise _nesting_error() from None
    except ValueError as error:
        raise ModelError(_("This is not a project in valid TOML: {reason}.").format(reason=error)) from None
    level: list[Any] = [document]
    for _depth in range(MAX_DEPTH):
        contents = (part.values() if type(part) is dict else part for part in level)
        level = [item for items in contents for item in items if type(item) in (dict, list)]
    if level:
        raise _nesting_error()
    return document


def check_limits(text: str) -> None:
    """Reject text that is very slow to parse: too many values or escapes, or huge keys or numbers."""
    if text.count("\\") > MAX_BACKSLASHES:
        message = _("A project file can hold at most {most:,} backslashes. Shorten its texts.")
        raise ModelError(message.format(most=MAX_BACKSLASHES))
    values = 0
    for piece in _TOKEN.finditer(text):
        if piece.lastgroup == "deeper":
            raise _nesting_error()
        if piece.lastgroup == "endless":
            message = _("Line {line} has a number of more than {most:,} digits.")
            raise ModelError(message.format(line=text.count("\n", 0, piece.start()) + 1, most=MAX_DIGITS))
        values += VALUES_PER_KEY * len(_WORDS.findall(piece["words"])) if piece.lastgroup == "key" else 1
        if values > MAX_VALUES:
            message = _(
                "A project file can hold at most {most:,} values, and each key counts as {weight}. "
                "Remove a table or some nodes."
            )
            raise ModelError(message.format(most=MAX_VALUES, weight=VALUES_PER_KEY))


def _nesting_error() -> ModelError:
    return ModelError(_("Its keys or values are nested too deeply for a project."))
