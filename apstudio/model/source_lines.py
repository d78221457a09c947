"""Splits a program into logical lines without parsing it, which is quick and tolerates syntax errors."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

# Each alternative of these patterns begins with a plain character, which makes the search much quicker.
_STRING_OR_COMMENT = re.compile(
    r"""\#.*
    | "\"\"(?:[^"\\]++|\\[\s\S]|"(?!""))*+(?:"{3})? | '''(?:[^'\\]++|\\[\s\S]|'(?!''))*+(?:'{3})?
    | "(?:[^"\\\n]++|\\[\s\S])*+"? | '(?:[^'\\\n]++|\\[\s\S])*+'?""",
    re.VERBOSE,
)
F_STRING = re.compile(r'[fF][rR]?"+')
"""Matches an f-string in the result of `mask`."""
_DEFINITION = re.compile(r"\ndef\s+(\w+)")
_ASSIGNMENT = re.compile(r"\n(\w+) *(?::[^=\n]*)?=")
_NOT_CODE = " \t\f\r#"


class LogicalLine(NamedTuple):
    """A simple statement, or the header of a compound one such as `if x:`, with its continuation lines."""

    line: int
    last_line: int
    indent: str
    code: str
    """The text without the indent and the closing comment."""
    masked: str
    """The code with each character of a string replaced by `"`, and each of a comment by `#`."""
    offset: int
    """The index in the program's text of this logical line's first character, including its indent."""


@lru_cache(maxsize=4)
def mask(text: str) -> str:
    """Return the text with each character of a string replaced by `"`, and of a comment by `#`."""
    return _STRING_OR_COMMENT.sub(lambda found: ("#" if found[0][0] == "#" else '"') * len(found[0]), text)


def comments(code: str) -> list[str]:
    return [found.rstrip() for found in _STRING_OR_COMMENT.findall(code) if found[0] == "#"]


@lru_cache(maxsize=2)
def lines_inside_strings(text: str) -> dict[int, str]:
    """Map the number of each line that begins inside a string to the quotes that opened the string."""
    inside: dict[int, str] = {}
    if not any(marks in text for marks in ('"""', "'''", "\\\n")):
        return inside
    line, counted = 1, 0
    for found in _STRING_OR_COMMENT.finditer(text):
        if "\n" in (string := found[0]):
            line, counted = line + text.count("\n", counted, found.start()), found.start()
            quotes = string[:3] if string[:3] in ('"""', "'''") else string[0]
            inside |= dict.fromkeys(range(line + 1, line + 1 + string.count("\n")), quotes)
    return inside


def logical_lines(text: str, offset: int = 0, line: int = 1) -> Iterator[LogicalLine]:
    """Yield a program's statements and block headers from position `offset`, which starts line `line`."""
    masked = mask(text)
    while offset < len(text):
        end = _end_of_logical_line(masked, offset)
        last_line = line + text.count("\n", offset, end)
        padded = masked[offset:end].rstrip(_NOT_CODE)
        if code := padded.lstrip(" \t\f"):
            stop = offset + len(padded)
            start = stop - len(code)
            yield LogicalLine(line, last_line, text[offset:start], text[start:stop], code, offset)
        offset, line = end + 1, last_line + 1


@lru_cache(maxsize=2)
def procedure_headers(text: str) -> dict[str, LogicalLine]:
    headers: dict[str, LogicalLine] = {}
    line, counted = 1, 0
    for found in _DEFINITION.finditer("\n" + mask(text)):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        headers.setdefault(found[1], next(logical_lines(text, counted, line)))
    return headers


def procedure_lines(text: str, name: str) -> Iterator[LogicalLine]:
    """Yield the logical lines of a procedure, beginning with its `def` line."""
    header = procedure_headers(text)[name]
    lines = logical_lines(text, header.offset, header.line)
    yield next(lines)
    yield from takewhile(lambda each: each.indent, lines)


def procedure_at(text: str, line: int) -> str | None:
    """Return the name of the last procedure that begins at or above a line."""
    return next(
        (name for name, header in reversed(procedure_headers(text).items()) if header.line <= line), None
    )


def append_procedures(text: str, added: str) -> str:
    """Return the program with the code `added` at its end, after a blank line."""
    return text.rstrip("\n") + "\n\n" + added if text.strip() else added


def global_variables(text: str) -> list[str]:
    """Return the names that plain assignments at the top level define."""
    return _ASSIGNMENT.findall("\n" + mask(text))


def split_outside_brackets(masked: str, separator: str) -> list[slice]:
    """Return the slices of `masked` between matches of the regex `separator` outside all brackets.

    `masked` is code whose strings and comments were blanked out by `mask`.
    """
    parts, depth, start = [], 0, 0
    for found in re.finditer(rf"([(\[{{])|([)\]}}])|{separator}", masked):
        depth += bool(found[1]) - bool(found[2])
        if not (depth or found[1] or found[2]):
            parts.append(slice(start, found.start()))
            start = found.end()
    return [*parts, slice(start, len(masked))]


def _end_of_logical_line(masked: str, start: int) -> int:
    depth = 0
    while (end := masked.find("\n", start)) >= 0:
        part = masked[start:end]
        depth += part.count("(") + part.count("[") + part.count("{")
        depth -= part.count(")") + part.count("]") + part.count("}")
        # A bracket that is not closed yet must not swallow the procedures below it.
        if (depth <= 0 and not part.endswith(("\\", "\\\r"))) or masked.startswith("def ", end + 1):
            return end
        start = end + 1
    return len(masked)
