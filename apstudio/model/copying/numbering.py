"""Renumbers the names of pasted nodes, procedures and variables that are already in use."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, count
from string import digits


def number_of(name: str) -> str:
    return name[len(name.rstrip(digits)) :]


def renumber(
    names: Iterable[str], taken: Collection[str], reserved: Collection[str], numbers: Collection[str]
) -> dict[str, str]:
    """Map each name to itself or, if it is `taken` or ends in one of `numbers`, to a renumbered name.

    Names that end in the same number, such as A1 and B1, change together. No new name is in `reserved`.
    """
    families: dict[str, list[str]] = defaultdict(list)
    for name in dict.fromkeys(names):
        families[number_of(name)].append(name.rstrip(digits))
    clashing = {
        number: stems
        for number, stems in families.items()
        if number in numbers or any(stem + number in taken for stem in stems)
    }
    renamed = {stem + number: stem + number for number, stems in families.items() for stem in stems}
    used = set(chain(taken, reserved, renamed))
    # Sets of names that differ only in their number share one counter, which keeps the time linear.
    counters: dict[tuple[str, ...], Iterator[str]] = defaultdict(lambda: map(str, count(1)))
    for old, stems in clashing.items():
        new = next(
            number
            for number in counters[tuple(stems)]
            if number not in numbers and used.isdisjoint(stem + number for stem in stems)
        )
        renamed |= {stem + old: stem + new for stem in stems}
        used.update(stem + new for stem in stems)
    return renamed
