"""A classifier's whole-number weights from each neuron to each class, and the answers that they give."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apstudio.networks.learning import kernels
from apstudio.networks.learning.data import Indices
from apstudio.networks.learning.kernels import LANES
from apstudio.networks.progress import Progress, ignore_progress
from apstudio.networks.state_arrays import pack_json, require, unpack_json
from apstudio.runtime.fields.batches import PatternBatch
from apstudio.runtime.rng import random_order
from apstudio.runtime.state import aligned_zeros

DEFAULT_MARGIN = 5.0
_EXAMPLES_PER_CALL = 8192


@dataclass(frozen=True, eq=False)
class Answers:
    """A classifier's predicted classes and scores for a batch of examples."""

    classes: tuple[str, ...]
    sums: NDArray[np.int64]
    """The total weight from each example's active neurons (row) to each class (column)."""
    scores: NDArray[np.float64]
    """The weight for each example (row) and class (column), scaled so that a lead of `margin` is 1."""
    indices: Indices
    """Each example's predicted class, as an index. One with no active neuron gets the commonest class."""

    @property
    def names(self) -> list[str]:
        return [self.classes[index] for index in self.indices.tolist()]

    @cached_property
    def runners_up(self) -> Indices:
        is_answer = np.arange(len(self.classes)) == self.indices[:, None]
        return np.asarray(np.where(is_answer, -np.inf, self.scores).argmax(axis=1))

    @cached_property
    def leads(self) -> NDArray[np.float64]:
        """Each example's lead over the runner-up class, as a fraction of the training margin, at most 1."""
        examples = np.arange(len(self.indices))
        return np.minimum(self.scores[examples, self.indices] - self.scores[examples, self.runners_up], 1)


@dataclass(frozen=True, eq=False)
class ClassWeights:
    """A classifier's weights from each neuron to each class.

    Teaching changes the weight arrays in place, so the history stores each update and not a copy.
    """

    classes: tuple[str, ...]
    """The classes in the order in which they were first taught."""
    current: NDArray[np.int32]
    """The latest weights, which teaching corrects, indexed as `[neuron, class]`."""
    summed: NDArray[np.int32]
    """The weights that predictions use: the current ones plus those after each earlier training pass."""
    margin: float
    passes: int = 1
    commonest: int = 0
    """The index of the class that had the most training examples."""

    @classmethod
    def blank(cls, neurons: int, classes: Sequence[str], margin: float) -> "ClassWeights":
        shape = neurons, _padded(len(classes))
        return cls(tuple(classes), aligned_zeros(shape, np.int32), aligned_zeros(shape, np.int32), margin)

    @classmethod
    def from_arrays(cls, neurons: int, arrays: Mapping[str, NDArray[Any]]) -> "ClassWeights":
        saved, matrices = unpack_json(arrays["classes"]), (arrays["current"], arrays["summed"])
        classes = tuple(saved["classes"])
        require(all(isinstance(name, str) for name in classes))
        require(all(m.shape == (neurons, _padded(len(classes))) and m.dtype == np.int32 for m in matrices))
        require(saved["margin"] > 0 and saved["passes"] > 0 and 0 <= saved["commonest"] < len(classes))
        return cls(classes, *matrices, float(saved["margin"]), int(saved["passes"]), int(saved["commonest"]))

    def arrays(self) -> dict[str, NDArray[Any]]:
        saved = {name: getattr(self, name) for name in ("classes", "margin", "passes", "commonest")}
        return {"classes": pack_json(saved), "current": self.current, "summed": self.summed}

    @property
    def settings(self) -> dict[str, Any]:
        return {"margin": self.margin, "passes": self.passes}

    def copy(self) -> "ClassWeights":
        return replace(self, current=self.current.copy(), summed=self.summed.copy())

    def with_class(self, name: str) -> "ClassWeights":
        """Return weights with one more class. The matrices are copied only if they have no spare column."""
        if len(self.classes) < self.current.shape[1]:
            return replace(self, classes=(*self.classes, name))
        current, summed = (np.pad(each, ((0, 0), (0, LANES))) for each in (self.current, self.summed))
        return replace(self, classes=(*self.classes, name), current=current, summed=summed)

    def answer(self, codes: PatternBatch) -> Answers:
        sizes = np.diff(codes.starts)
        padded = np.empty((len(sizes), self.summed.shape[1]), np.int64)
        kernels.sum_weights(self.summed, *codes, padded)
        sums = padded[:, : len(self.classes)]
        scores = sums / (np.maximum(sizes, 1)[:, None] * self.margin * self.passes)
        return Answers(self.classes, sums, scores, np.where(sizes > 0, sums.argmax(axis=1), self.commonest))


def _padded(classes: int) -> int:
    return -(-classes // LANES) * LANES


def teaching_order(examples: int, seed: int, pass_number: int) -> Indices:
    """Return the shuffled order of the examples in one training pass. Passes are numbered from 0."""
    return random_order(f"{seed}:pass:{pass_number}", examples)


def teach_all(
    codes: PatternBatch,
    labels: Indices,
    classes: Sequence[str],
    settings: Mapping[str, Any],
    chosen: Indices | None = None,
    progress: Progress = ignore_progress,
    after_pass: Callable[[ClassWeights], object] | None = None,
) -> ClassWeights:
    """Train new class weights on the patterns `codes`, or on those at the indices `chosen`, and return them.

    This equals a `teach` action for each pattern. `settings` has `neurons`, `seed`, `margin` and `passes`.
    """
    chosen = np.arange(len(labels)) if chosen is None else chosen
    chosen = chosen[np.diff(codes.starts)[chosen] > 0]
    passes, seed, margin = settings["passes"], settings["seed"], float(settings["margin"])
    # The classes are numbered in the order in which they are first taught, as they would be one by one.
    appearing = list(dict.fromkeys(labels[chosen[teaching_order(len(chosen), seed, 0)]].tolist())) or [0]
    numbers = np.zeros(len(classes), np.int64)
    numbers[appearing] = np.arange(len(appearing))
    renumbered, known = numbers[labels], 0
    weights = ClassWeights.blank(settings["neurons"], [classes[label] for label in appearing], margin)
    commonest = int(np.bincount(renumbered[chosen], minlength=1).argmax())
    for number in range(passes):
        order = chosen[teaching_order(len(chosen), seed, number)]
        for first in range(0, len(order), _EXAMPLES_PER_CALL):
            progress((number + first / len(order)) / passes)
            part = order[first : first + _EXAMPLES_PER_CALL]
            known = kernels.teach_codes(weights.current, *codes, renumbered, part, known, margin)
        np.add(weights.summed, weights.current, out=weights.summed)
        weights = replace(weights, passes=number + 1, commonest=commonest)
        if after_pass:
            after_pass(weights)
    return weights
