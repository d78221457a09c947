"""The debugger's watch expressions and breakpoints, which are saved with the project."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from apstudio.i18n import N_
from apstudio.model.options import Flag, Option, Text
from apstudio.text_utils import common_prefix_length

# A diff takes quadratic time, which is seconds after a node is renamed throughout a long program.
_MAX_DIFF_LINES = 300


@dataclass(frozen=True)
class Watch:
    expression: str
    stops: bool = False
    plotted: bool = False


WATCH_OPTIONS: tuple[Option, ...] = (
    Text("expression", N_("Expression"), N_("An expression in the program's language."), default=""),
    Flag("stops", N_("Stop"), N_("Pause a run at the clock at which it turns true."), default=False),
    Flag("plotted", N_("Plot"), N_("Draw its value under the rasters."), default=False),
)


def remap_lines(old: str, new: str, lines: Iterable[int]) -> set[int]:
    """Return the line numbers that `lines` of the `old` text have in `new`, omitting deleted lines."""
    wanted = set(lines)
    if not wanted or old == new:
        return wanted
    before, after = (list(map(str.strip, text.split("\n"))) for text in (old, new))
    head = common_prefix_length(before, after)
    tail = common_prefix_length(before[head:][::-1], after[head:][::-1])
    end = len(before) - tail
    moved = {line for line in wanted if line <= head}
    moved |= {line + len(after) - len(before) for line in wanted if line > end}
    if inside := [line - head - 1 for line in wanted if head < line <= end]:
        before, after = before[head:end], after[head : len(after) - tail]
        find = _by_diff if max(len(before), len(after)) <= _MAX_DIFF_LINES else _by_text
        moved |= {head + index + 1 for index in find(before, after, inside)}
    return moved


def _by_diff(before: list[str], after: list[str], indices: list[int]) -> Iterator[int]:
    for _tag, first, beyond, new_first, new_beyond in SequenceMatcher(None, before, after).get_opcodes():
        if new_beyond > new_first:
            places = (new_first + index - first for index in indices if first <= index < beyond)
            yield from (min(place, new_beyond - 1) for place in places)


def _by_text(before: list[str], after: list[str], indices: list[int]) -> Iterator[int]:
    """Yield the index in `after` of each line of `before` at `indices`, matching lines by their text."""
    for index in indices:
        same = [place for place, line in enumerate(after) if line == before[index]]
        if len(same) == before.count(before[index]):
            yield same[before[:index].count(before[index])]
        elif len(before) == len(after):
            yield index
        elif same:
            yield min(same, key=lambda place: abs(place - index))
