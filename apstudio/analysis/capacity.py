"""How many patterns an associative field holds, by Willshaw's formula."""

from bisect import bisect_right

from apstudio.model.project import Project
from apstudio.program.builtins.formulas import MAX_STORED, false_firing

STRAYS_ALLOWED = 0.01
"""In one recall, for each neuron of the pattern."""


def capacity(neurons: int, assembly: int) -> int:
    """The most random patterns that half of each still recalls, in one clock and at a fixed threshold.

    Raises a `ModelError` for sizes that no project can have. Gives `MOST_STORED` if no load is too much.
    """
    Project(neurons=neurons, assembly=assembly)

    def strays(stored: int) -> float:
        return (neurons - assembly) * false_firing(neurons, assembly, stored, (assembly + 1) // 2)

    return bisect_right(range(1, MAX_STORED + 1), STRAYS_ALLOWED * assembly, key=strays)
