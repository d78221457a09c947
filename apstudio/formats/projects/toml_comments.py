"""Preserves the comments of a TOML text when it is rewritten, by tying each one to its line's keys.

tomlkit is not used. It gives a comment above a header to the table before, so deleting a node or a link moves
its comment to the next one. It also parses a large project ten times as slowly.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias

import tomli

from apstudio.formats.projects.toml_text import STRING

KeyPath: TypeAlias = tuple[str | int, ...]
"""The keys that lead to a line. A number is an index in an array, and () stands for the whole file."""
Identities: TypeAlias = Mapping[KeyPath, KeyPath]
"""Maps a TOML path such as ("nodes", ID) to a permanent one, so comments survive renames and removals."""
Side: TypeAlias = Literal["above", "beside", "below"]

_NAMING_KEYS = ("title", "text", "expression")
"""The keys by whose value a [[groups]], [[notes]] or [[watches]] entry is recognised after it moves."""

_STRING = re.compile(STRING, re.VERBOSE)
_UNTIL_COMMENT = re.compile(rf"""(?: [^\#"']++ | {STRING} )*+""", re.VERBOSE)
_LINE = re.compile(rf"""(?!\Z) ( (?: [^\#"'\n]++ | {STRING} )*+ ) (.*) \n?""", re.VERBOSE)
_KEY = re.compile(rf"""(?: [^="']++ | {STRING} )*+""", re.VERBOSE)
_KEY_PART = re.compile(rf"[\w-]++ | {STRING}", re.VERBOSE)
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Comments:
    lines: Sequence[tuple[KeyPath, Side, str]]
    """Each comment in file order, with the key path of the line that it is above, beside or below.

    A blank line between comments is kept as an empty comment.
    """
    arrays: Mapping[KeyPath, Sequence[str]]
    """The items, as read, of each commented TOML array, so that a comment can follow a moved item."""


def has_comments(text: str) -> bool:
    return "#" in text and (code := _UNTIL_COMMENT.match(text)) is not None and code.end() < len(text)


def read_comments(text: str, identities: Identities) -> Comments:
    scanner = _LineScanner(identities)
    found: list[tuple[KeyPath, Side, str]] = []
    waiting: list[str] = []
    previous: KeyPath = ()
    follows_code = False
    for path, _code, comment in scanner.lines(text):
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
    return Comments(found, {path: items for path, items in scanner.arrays.items() if path in commented})


def insert_comments(text: str, comments: Comments, identities: Identities) -> str:
    """Insert `comments` into newly written TOML. A comment whose key is gone goes above the parent key."""
    scanner = _LineScanner(identities)
    lines = list(scanner.lines(text))
    paths = {path for path, _code, _comment in lines}
    moves = {path: _match_items(old, scanner.arrays.get(path, ())) for path, old in comments.arrays.items()}
    placed: dict[tuple[KeyPath, Side], list[str]] = defaultdict(list)
    for old_path, side, line in comments.lines:
        path = nearest = _update_path(old_path, moves)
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


class _LineScanner:
    """Finds the key path of each line of a TOML text, and collects the items of each array in `arrays`."""

    def __init__(self, identities: Identities) -> None:
        self.arrays: dict[KeyPath, list[str]] = defaultdict(list)
        self._identities = identities

    def lines(self, text: str) -> Iterator[tuple[KeyPath | None, str, str]]:
        """Yield (key path, code, comment) for each line of TOML, counting a multi-line string as one line.

        The key path is None for a line that is blank or only a comment.
        """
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
                path = table = self._add_item(_split_keys(stripped), "")
            elif stripped.startswith("["):
                path = table = _split_keys(stripped)
            else:
                name = _KEY.findall(stripped)[0]
                path = key = table + _split_keys(name)
                if table and isinstance(table[-1], int) and key[-1] in _NAMING_KEYS:
                    self.arrays[self._stable_path(table[:-1])][-1] = stripped
            bare = _STRING.sub("", code)
            depth += bare.count("[") + bare.count("{") - bare.count("]") - bare.count("}")
            yield self._stable_path(path), code, comment

    def _add_item(self, array: KeyPath, code: str) -> KeyPath:
        items = self.arrays[self._stable_path(array)]
        items.append(code)
        return (*array, len(items) - 1)

    def _stable_path(self, path: KeyPath) -> KeyPath:
        return self._identities.get(path[:2], path[:2]) + path[2:]


@lru_cache(maxsize=4096)
def _split_keys(dotted: str) -> KeyPath:
    parts = _KEY_PART.findall(dotted)
    return tuple(tomli.loads(f"key = {part}")["key"] if part[0] in "\"'" else part for part in parts)


def _match_items(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Map old to new indices for the items of a TOML array that were kept, unchanged or edited in place."""
    positions: dict[str, deque[int]] = defaultdict(deque)
    for position, item in enumerate(new):
        positions[_sorted_words(item)].append(position)
    moves = {
        number: same.popleft() for number, item in enumerate(old) if (same := positions[_sorted_words(item)])
    }
    free = set(range(len(new))) - set(moves.values())
    expected = 0
    for number in range(len(old)):
        if number not in moves and expected in free:
            free.remove(expected)
            moves[number] = expected
        expected = moves.get(number, expected - 1) + 1
    return moves


def _sorted_words(code: str) -> str:
    """Return the words of a TOML array item in sorted order, to compare items regardless of formatting."""
    return " ".join(sorted(_WORD.findall(code)))


def _update_path(path: KeyPath, moves: Mapping[KeyPath, Mapping[int, int]]) -> KeyPath:
    """Return a key path with its array indices changed as `moves` says. A deleted item gets −1."""
    return tuple(
        moves[path[:length]].get(key, -1) if isinstance(key, int) and path[:length] in moves else key
        for length, key in enumerate(path)
    )
