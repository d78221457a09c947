"""Assigns one of the theme's series colours to each assembly."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from apstudio import theme


class AssemblyColours:
    """Gives a name one colour in all lanes, and changes it only if an adjacent band has the same."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._lanes: Sequence[Sequence[str]] = ()

    def of(self, name: str | None) -> str:
        """Return an assembly's colour. None stands for the neurons of no assembly, which are grey."""
        colours = theme.current()
        return colours.outline if name is None else colours.series[self._numbers[name]]

    def assign(self, lanes: Sequence[Sequence[str]]) -> None:
        """Give a colour to every name. Each lane lists its bands' names from top to bottom."""
        if lanes == self._lanes:
            return
        in_sight = {name for lane in self._lanes for name in lane}
        self._lanes = lanes
        neighbours: defaultdict[str, set[str]] = defaultdict(set)
        for lane in lanes:
            for upper, lower in pairwise(lane):
                neighbours[upper].add(lower)
                neighbours[lower].add(upper)
        shown = dict.fromkeys(name for lane in lanes for name in lane)
        # In a clash, a name that has just reappeared is recoloured rather than one that stayed visible.
        for name in sorted(shown, key=lambda name: name in in_sight):
            if name in self._numbers and self._uses(neighbours[name])[self._numbers[name]]:
                del self._numbers[name]
        for name in shown:
            if name not in self._numbers:
                same_lane = {other for lane in lanes if name in lane for other in lane}
                self._numbers[name] = self._least_used(neighbours[name], same_lane, set(shown))

    def _uses(self, names: set[str]) -> Counter[int]:
        return Counter(self._numbers[name] for name in names if name in self._numbers)

    def _least_used(self, *circles: set[str]) -> int:
        """Return the colour least used by the first set of names, with ties decided by the next sets."""
        uses = [self._uses(circle) for circle in circles]
        return min(range(len(theme.current().series)), key=lambda number: [each[number] for each in uses])
