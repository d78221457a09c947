"""Assigns a plot colour to each assembly (the group of neurons that stands for one name)."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import count, product

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor

from apstudio import theme

# The eye tells greens apart best and blues worst.
_CHANNEL_WEIGHTS = (3, 4, 2)
# The first this many assemblies each get a unique colour. More colours could not be told apart.
_OWN_COLOURS = 20


class AssemblyColours:
    """Gives an assembly one colour in all plots, and changes it only to avoid a clash within a plot."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._lanes: Sequence[Sequence[str]] = ()

    def of(self, name: str | None) -> str:
        """Return an assembly's colour. None stands for the neurons of no assembly, which are grey."""
        colours = theme.current()
        if name is None:
            return colours.outline
        number = self._numbers[name]
        palette = colours.series if number < len(colours.series) else _extended_series(colours)
        return palette[number % len(palette)]

    def assign(self, lanes: Sequence[Sequence[str]]) -> None:
        """Give a colour to every assembly. Each of `lanes` lists the names of the assemblies in one plot."""
        if lanes == self._lanes:
            return
        in_sight = {name for lane in self._lanes for name in lane}
        self._lanes = lanes
        rivals: defaultdict[str, set[str]] = defaultdict(set)
        for lane in lanes:
            for name in lane:
                rivals[name] |= set(lane) - {name}
        # In a clash, a name that has just reappeared is recoloured rather than one that stayed visible.
        for name in sorted(rivals, key=lambda name: name in in_sight):
            if name in self._numbers and self._uses(rivals[name])[self._numbers[name]]:
                del self._numbers[name]
        for name in rivals:
            if name not in self._numbers:
                avoided = set(self._numbers) if len(self._numbers) < _OWN_COLOURS else rivals[name]
                self._numbers[name] = _free_number(self._uses(avoided), self._uses(set(rivals)))

    def _uses(self, names: set[str]) -> Counter[int]:
        return Counter(self._numbers[name] for name in names if name in self._numbers)


def _free_number(taken: Counter[int], uses: Counter[int]) -> int:
    """Return the index of a palette colour that is not in `taken`. Both arguments count uses by index.

    It prefers the theme's own colours, then the least used, then the one that differs most from those taken.
    """
    series = theme.current().series

    def rank(number: int) -> tuple[int, int]:
        apart = (_distance(series[number], series[other]) for other in taken if other < len(series))
        return uses[number], -min(apart, default=0)

    free = [number for number in range(len(series)) if not taken[number]]
    return min(free, key=rank) if free else next(each for each in count() if not taken[each])


@cache
def _distance(first: str, second: str) -> int:
    return int((theme.rgb(first) - theme.rgb(second)) ** 2 @ _CHANNEL_WEIGHTS)


def _contrast(first: str, second: str) -> float:
    """Return the contrast ratio of two colours, as the WCAG accessibility guidelines define it."""
    shares = np.array([theme.rgb(first), theme.rgb(second)]) / 255
    linear = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
    darker, lighter = sorted(linear @ (0.2126, 0.7152, 0.0722) + 0.05)
    return float(lighter / darker)


@cache
def _extended_series(colours: theme.Theme) -> tuple[str, ...]:
    """Return the theme's series colours, followed by extra colours that are each unlike all before."""
    shades = (
        QColor.fromHsl(*hsl).name() for hsl in product(range(0, 360, 8), (110, 180), range(60, 200, 27))
    )
    grounds = colours.background, colours.surface
    candidates = [each for each in shades if all(_contrast(each, ground) >= 3 for ground in grounds)]
    points = np.array(list(map(theme.rgb, candidates)))

    def distances(name: str) -> NDArray[np.int64]:
        return np.asarray((points - theme.rgb(name)) ** 2 @ _CHANNEL_WEIGHTS)

    series = list(colours.series)
    nearest = np.min([distances(name) for name in (*series, colours.outline, colours.text)], axis=0)
    while nearest.any():
        series.append(candidates[nearest.argmax()])
        nearest = np.minimum(nearest, distances(series[-1]))
    return tuple(series)
