"""Breakpoints, which are line numbers of the program that follow their lines through edits."""

from collections.abc import Iterable
from difflib import SequenceMatcher

from apstudio.texts import common_prefix_length


def remap_lines(old: str, new: str, lines: Iterable[int]) -> set[int]:
    """Return the line numbers that `lines` of the `old` text have in `new`, omitting deleted lines."""
    wanted = set(lines)
    if not wanted or old == new:
        return wanted
    before, after = ([line.strip() for line in text.split("\n")] for text in (old, new))
    head = common_prefix_length(before, after)
    tail = common_prefix_length(before[head:][::-1], after[head:][::-1])
    end = len(before) - tail
    moved = {line for line in wanted if line <= head}
    moved |= {line + len(after) - len(before) for line in wanted if line > end}
    if inside := [line - head - 1 for line in wanted if head < line <= end]:
        edits = SequenceMatcher(None, before[head:end], after[head : len(after) - tail]).get_opcodes()
        for _tag, first, beyond, new_first, new_beyond in edits:
            if new_beyond > new_first:
                places = (new_first + index - first for index in inside if first <= index < beyond)
                moved |= {head + min(place, new_beyond - 1) + 1 for place in places}
    return moved
