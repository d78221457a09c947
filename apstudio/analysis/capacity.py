"""How many patterns an associative field holds, by Willshaw's formula."""

from bisect import bisect_right

from apstudio.model.project import Project
from apstudio.program.builtins.willshaw import MAX_STORED, expected_spurious_neurons

MAX_SPURIOUS_FRACTION = 0.01
"""The number of spurious neurons tolerated in a recall, as a fraction of the pattern's size."""


def capacity(neurons: int, assembly: int) -> int:
    """Estimate how many random patterns an associative field can store.

    Args:
        neurons: The number of neurons in the field.
        assembly: The number of neurons in each pattern.

    Returns:
        The most patterns, up to `MAX_STORED`, for which half of one still recalls it in one clock at a
        fixed threshold, with a share of at most `MAX_SPURIOUS_FRACTION` of extra neurons.

    Raises:
        ModelError: No project can have these sizes.
    """
    Project(neurons=neurons, assembly=assembly)

    def spurious(stored: int) -> float:
        return expected_spurious_neurons(neurons, assembly, stored, (assembly + 1) // 2)

    return bisect_right(range(1, MAX_STORED + 1), MAX_SPURIOUS_FRACTION * assembly, key=spurious)
