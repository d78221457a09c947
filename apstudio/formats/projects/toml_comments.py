"""The comments of a TOML text, each tied to its line, so that they can be put into a rewritten text.

It takes one pass over the lines, and leaves both the parsing and the layout to others.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias

import tomli

from apstudio.formats.projects.toml_reading import STRING

KeyPath: TypeAlias = tuple[str | int, ...]
"""The keys that lead to a line. A number is a position in an array, and the empty path is the whole file."""
Identities: TypeAlias = Mapping[KeyPath, KeyPath]
"""For paths of two keys that an edit may change, such as a node's, a path that it does not."""
Side: TypeAlias = Literal["above", "beside", "below"]

_NAMING_KEYS = ("title", "text", "expression")
"""These tell a group, a note or a watch from the others in its array."""

_STRING = re.compile(STRING, re.VERBOSE)
_UNTIL_COMMENT = re.compile(rf"""(?: [^\#"']++ | {STRING} )*+""", re.VERBOSE)
_LINE = re.compile(rf"""(?!\Z) ( (?: [^\#"'\n]++ | {STRING} )*+ ) (.*) \n?""", re.VERBOSE)
_KEY = re.compile(rf"""(?: [^="']++ | {STRING} )*+""", re.VERBOSE)
_KEY_PART = re.compile(rf"[\w-]++ | {STRING}", re.VERBOSE)
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Comments:
    lines: Sequence[tuple[KeyPath, Side, str]]
    """Comment lines, and the blank lines among them, in the order of the file."""
    arrays: Mapping[KeyPath, Sequence[str]]
    """The items of each array that has comments, by which they are found again once they have moved."""


def has_comments(text: str) -> bool:
    return "#" in text and (code := _UNTIL_COMMENT.match(text)) is not None and code.end() < len(text)


def read_comments(text: str, identities: Identities) -> Comments:
    """The text must be valid TOML."""
    outline = _Outline(identities)
    found: list[tuple[KeyPath, Side, str]] = []
    waiting: list[str] = []
    previous: KeyPath = ()
    follows_code = False
    for path, _code, comment in outline.lines(text):
        if path is not None:
            found += ((path if previous else (), "above", line) for line in waiting)
            if comment:
                found.append((path, "beside", comment))
            waiting, previous, follows_code = [], path, True
        elif comment:
            waiting.append(comment)
        elif follows_code:
            found += ((previous, "below", line) for line in waiting)
            waiting, follows_code = [], False
        elif waiting and waiting[-1]:
            waiting.append("")
    found += (((), "below", line) for line in waiting)
    commented = {path[:length] for path, _side, _line in found for length in range(len(path))}
    return Comments(found, {path: items for path, items in outline.arrays.items() if path in commented})


def with_comments(text: str, comments: Comments, identities: Identities) -> str:
    """A comment whose line is gone goes above the key or header that held it, or else to the end."""
    outline = _Outline(identities)
    lines = list(outline.lines(text))
    paths = {path for path, _code, _comment in lines}
    moves = {path: _moves(old, outline.arrays.get(path, ())) for path, old in comments.arrays.items()}
    placed: dict[tuple[KeyPath, Side], list[str]] = defaultdict(list)
    for old_path, side, line in comments.lines:
        path = nearest = _moved(old_path, moves)
        while nearest and nearest not in paths:
            nearest = nearest[:-1]
        if nearest != path or (side == "beside" and (path, side) in placed):
            placed[nearest, "above" if nearest else "below"].append(line)
        else:
            placed[path, side].append(line)
    written = placed.pop(((), "above"), [])
    for line_path, code, _comment in lines:
        if line_path is None:
            written.append(code)
            continue
        indent = code[: len(code) - len(code.lstrip())]
        written += (line and indent + line for line in placed.pop((line_path, "above"), ()))
        written.append("  ".join((code, *placed.pop((line_path, "beside"), ()))))
        written += (indent + line for line in placed.pop((line_path, "below"), ()))
    if last := placed.get(((), "below")):
        written += ("", *last)
    return "\n".join(written).rstrip("\n") + "\n"


class _Outline:
    """It reads a text line by line, and notes the items of its arrays on the way."""

    def __init__(self, identities: Identities) -> None:
        self.arrays: dict[KeyPath, list[str]] = defaultdict(list)
        self._identities = identities

    def lines(self, text: str) -> Iterator[tuple[KeyPath | None, str, str]]:
        """Each line's path (None if it has no code), code and comment. A multi-line string is one line."""
        table: KeyPath = ()
        key: KeyPath = ()
        depth = 0
        for line in _LINE.finditer(text):
            code, comment = line[1], line[2].rstrip()
            if not (stripped := code.strip()):
                yield None, code, comment
                continue
            if depth:
                path = self._add_item(key, stripped)
            elif stripped.startswith("[["):
                path = table = self._add_item(_keys(stripped), "")
            elif stripped.startswith("["):
                path = table = _keys(stripped)
            else:
                name = _KEY.findall(stripped)[0]
                path = key = table + _keys(name)
                if table and isinstance(table[-1], int) and key[-1] in _NAMING_KEYS:
                    self.arrays[self._lasting(table[:-1])][-1] = stripped
            bare = _STRING.sub("", code)
            depth += bare.count("[") + bare.count("{") - bare.count("]") - bare.count("}")
            yield self._lasting(path), code, comment

    def _add_item(self, array: KeyPath, code: str) -> KeyPath:
        items = self.arrays[self._lasting(array)]
        items.append(code)
        return (*array, len(items) - 1)

    def _lasting(self, path: KeyPath) -> KeyPath:
        return self._identities.get(path[:2], path[:2]) + path[2:]


@lru_cache(maxsize=4096)
def _keys(dotted: str) -> KeyPath:
    parts = _KEY_PART.findall(dotted)
    return tuple(tomli.loads(f"key = {part}")["key"] if part[0] in "\"'" else part for part in parts)


def _moves(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """The new position of each old item that is still there, unchanged or edited in its place."""
    positions: dict[str, deque[int]] = defaultdict(deque)
    for position, item in enumerate(new):
        positions[_words(item)].append(position)
    moves = {number: same.popleft() for number, item in enumerate(old) if (same := positions[_words(item)])}
    free = set(range(len(new))) - set(moves.values())
    expected = 0
    for number in range(len(old)):
        if number not in moves and expected in free:
            free.remove(expected)
            moves[number] = expected
        expected = moves.get(number, expected - 1) + 1
    return moves


def _words(code: str) -> str:
    """What stays of an item when its quotes, spaces and order of keys change."""
    return " ".join(sorted(_WORD.findall(code)))


def _moved(path: KeyPath, moves: Mapping[KeyPath, Mapping[int, int]]) -> KeyPath:
    """The path with its positions brought up to date. An item that is gone gets −1, which no line has."""
    return tuple(
        moves[path[:length]].get(key, -1) if isinstance(key, int) and path[:length] in moves else key
        for length, key in enumerate(path)
    )
