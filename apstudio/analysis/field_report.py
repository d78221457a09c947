"""Reports on the contents of an associative field, for its panel. Each report has a bounded cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from apstudio.analysis.capacity import MAX_SPURIOUS_FRACTION
from apstudio.model.actions import Neurons
from apstudio.model.fields import assembly_size
from apstudio.simulation.simulation import Simulation

if TYPE_CHECKING:
    from apstudio.runtime.state import StoredAssembly

NEAR_OVERLOAD = 0.7
"""A field counts as nearly full at this fraction of the load at which its recall begins to fail."""
MIN_RECALL = 0.9
_MAX_FILL = 0.45
"""With more than this fraction of its synapses set, a field confuses similar patterns."""
_RECALL_CLOCKS = 3
_MAX_BARS = 160
_MATRIX_SIDE = 384


@dataclass(frozen=True)
class FieldLoad:
    """How full an associative field is. `fill` is the fraction of its synapses that are set."""

    fill: float
    limit: float
    """The fraction of the field's synapses that can be set before recall begins to fail."""
    assemblies: int


@dataclass(frozen=True)
class SumHistogram:
    """A histogram of input sums. Bar `k` counts the neurons with `k * step <= sum < (k + 1) * step`."""

    clock: int
    step: int
    fired: NDArray[np.intp]
    silent: NDArray[np.intp]
    threshold: int


@dataclass(frozen=True)
class GroupedMatrix:
    """A square matrix of fractions, whose rows and columns form named groups of equal size."""

    names: tuple[str | None, ...]
    """The name of each group. None stands for the neurons that are in no named group."""
    shares: NDArray[np.float64]


@dataclass(frozen=True)
class RecallCheck:
    """How well one stored assembly is recalled, and which other assembly is most like it."""

    name: str
    size: int
    recalled: float
    """The fraction of the assembly recalled from half of it. Extra neurons in the answer can lower it."""
    nearest: str | None
    """The name of the stored assembly that shares the most neurons with the checked one, if any does."""
    overlap: float


def measure_load(sim: Simulation, field: str, assemblies: Sequence["StoredAssembly"]) -> FieldLoad:
    neurons, size = sim.project.neurons, assembly_size(sim.project, sim.project.node(field))
    # A spurious neuron fires if it has a synapse from every neuron of the cue, which is half an assembly.
    spurious_probability = MAX_SPURIOUS_FRACTION * size / max(neurons - size, 1)
    return FieldLoad(
        sim.fill(field), min(spurious_probability ** (1 / ((size + 1) // 2)), _MAX_FILL), len(assemblies)
    )


def sum_histogram(sim: Simulation, field: str) -> SumHistogram:
    values, threshold = np.asarray(sim.sums(field), np.int64), sim.threshold(field)
    highest = max(int(values.max()), threshold)
    step = highest // _MAX_BARS + 1
    bars, count = values // step, highest // step + 1
    fired = np.bincount(bars[sim.active(field)], minlength=count)
    return SumHistogram(sim.clock, step, fired, np.bincount(bars, minlength=count) - fired, threshold)


def sample_synapses(sim: Simulation, field: str, page: Sequence["StoredAssembly"]) -> GroupedMatrix:
    """Return the synapse matrix of a sample of the field's neurons, divided by its largest value.

    The sample has equally many neurons from each assembly in `page`, and from the rest of the field.
    """
    others = np.ones(sim.project.neurons, np.bool_)
    groups: list[tuple[str | None, Neurons]] = [(each.name, each.neurons) for each in page]
    for each in page:
        others[each.neurons] = False
    if others.any():
        groups.append((None, np.flatnonzero(others).astype(np.int32)))
    side = min(_MATRIX_SIDE // len(groups), max(len(neurons) for _name, neurons in groups))
    order = np.concatenate([neurons[np.arange(side) * len(neurons) // side] for _name, neurons in groups])
    block = sim.synapses(field, order, order)
    return GroupedMatrix(tuple(name for name, _neurons in groups), block / max(int(block.max()), 1))


def overlap_matrix(sim: Simulation, page: Sequence["StoredAssembly"]) -> GroupedMatrix:
    """Return a matrix whose cell (i, j) is the fraction of assembly i's neurons that are in assembly j."""
    members = np.zeros((len(page), sim.project.neurons), np.bool_)
    for row, each in zip(members, page, strict=True):
        row[each.neurons] = True
    shares = np.array([members[:, each.neurons].mean(axis=1) for each in page]).reshape(len(page), len(page))
    return GroupedMatrix(tuple(each.name for each in page), shares)


def check_recall(
    sim: Simulation, field: str, assemblies: Sequence["StoredAssembly"], page: slice
) -> list[RecallCheck]:
    """Measure how well each of `assemblies[page]` is recalled from half of its neurons.

    Each result also names the other assembly that shares the most neurons with that one.
    """
    numbers = range(len(assemblies))[page]
    if not numbers:
        return []
    answers = sim.recall(field, [assemblies[number].neurons[::2] for number in numbers], _RECALL_CLOCKS)
    owners, starts = _owners_by_neuron(assemblies, sim.project.neurons)
    size, checked = assembly_size(sim.project, sim.project.node(field)), []
    for number, answer in zip(numbers, answers, strict=True):
        name, neurons = assemblies[number].name, assemblies[number].neurons
        right = len(np.intersect1d(answer, neurons, assume_unique=True))
        recalled = right / max(len(answer), min(len(neurons), size))
        lengths = starts[neurons + 1] - starts[neurons]
        places = np.repeat(starts[neurons + 1] - lengths.cumsum(), lengths) + np.arange(lengths.sum())
        shared = np.bincount(owners[places])
        shared[number] = 0
        nearest = assemblies[int(shared.argmax())].name if shared.any() else None
        checked.append(RecallCheck(name, len(neurons), recalled, nearest, int(shared.max()) / len(neurons)))
    return checked


def _owners_by_neuron(
    assemblies: Sequence["StoredAssembly"], size: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return `owners, starts`, where neuron `i` is in the assemblies `owners[starts[i]:starts[i + 1]]`."""
    neurons = np.concatenate([each.neurons for each in assemblies]).astype(np.int64)
    numbers = np.repeat(np.arange(len(assemblies)), [len(each.neurons) for each in assemblies])
    owners = np.sort(neurons << 32 | numbers) & 0xFFFFFFFF
    return owners, np.append(0, np.bincount(neurons, minlength=size).cumsum())
