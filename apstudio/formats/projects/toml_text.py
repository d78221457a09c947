"""Parses TOML within limits on time and memory, and writes TOML that gives small diffs.

Each row of a nested list is written on its own line, and text of several lines as a multi-line string.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import tomli
import tomli_w

from apstudio.errors import ModelError
from apstudio.i18n import _

MAX_DEPTH = 100
MAX_VALUES = 5_500_000
"""The limit on values in a project file. It allows the largest importable table, or the largest diagram."""
VALUES_PER_KEY = 5
"""A TOML key counts as this many values towards `MAX_VALUES`, because it is that much slower to parse."""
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
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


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


def format_section(name: str, values: Mapping[str, Any]) -> str:
    inner = {key: value for key, value in values.items() if isinstance(value, dict)}
    own = f"[{name}]\n" + format_pairs({key: value for key, value in values.items() if key not in inner})
    return "\n".join(
        (own, *(format_section(f"{name}.{format_key(key)}", value) for key, value in inner.items()))
    )


def format_pairs(values: Mapping[str, Any]) -> str:
    return "".join(_format_pair(format_key(name), value) for name, value in values.items())


def _format_pair(name: str, value: Any) -> str:
    if isinstance(value, list | tuple) and any(isinstance(item, list | tuple | dict) for item in value):
        return f"{name} = [\n" + "".join(f"    {_format_inline(item)},\n" for item in value) + "]\n"
    # Multi-line strings cannot keep a carriage return.
    if not isinstance(value, str) or "\n" not in value or "\r" in value:
        return f"{name} = {_format_inline(value)}\n"
    if "'''" in value or _CONTROL.search(value):
        return name + tomli_w.dumps({"v": value}, multiline_strings=True).removeprefix("v")
    return f"{name} = '''\n{value}'''\n"


def _format_inline(value: Any) -> str:
    # tomli-w would give each item of an array a line of its own.
    if isinstance(value, dict):
        pairs = (f"{format_key(key)} = {_format_inline(item)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_format_inline, value)) + "]"
    return _format_scalar(value)


@lru_cache(maxsize=4096, typed=True)
def _format_scalar(value: str | float) -> str:
    return tomli_w.dumps({"v": value}).removeprefix("v = ").removesuffix("\n")


@lru_cache(maxsize=4096)
def format_key(name: str) -> str:
    return tomli_w.dumps({name: 0}).removesuffix(" = 0\n")
