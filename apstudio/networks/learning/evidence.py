"""Explains a prediction by replacing parts of the example with typical values and seeing what changes.

The method needs only the predictions, so it works however the nodes are wired.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from apstudio.networks.learning.data import Inputs, Pictures, Rows, cell_text
from apstudio.networks.learning.perceptron import Answers
from apstudio.networks.learning.row_coder import TYPICAL_VALUES, ColumnScale
from apstudio.runtime.rng import random_words

Predict: TypeAlias = Callable[[Inputs], Answers]

_PATCHES_ACROSS = 7
_MAX_STEPS_ACROSS = 32
_ROWS_AT_ONCE = 2048
_MAX_ROUNDS = 8


class CellEvidence(NamedTuple):
    column: str
    value: str
    weight: float
    """How much this cell adds to the predicted class's lead over the second best. It may be negative."""


@dataclass(frozen=True)
class Evidence:
    """The explanation of one prediction: the two best classes, and what favoured one over the other."""

    answer: str
    runner_up: str
    lead: float
    cells: tuple[CellEvidence, ...] = ()
    """The contribution of each filled cell of a row to the prediction, strongest first."""
    heat: NDArray[np.float64] | None = None
    """The contribution of each pixel of a picture to the prediction."""

    @property
    def remainder(self) -> float:
        """The part of the lead over the second-best class that is credited to no value in the table row."""
        return self.lead - sum(cell.weight for cell in self.cells)

    def with_values(self, texts: Mapping[str, str]) -> "Evidence":
        """Return a copy that shows each cell as its text in `texts`, such as a date in place of a number."""
        cells = tuple(cell._replace(value=texts.get(cell.column, cell.value)) for cell in self.cells)
        return replace(self, cells=cells)


def cell_evidence(predict: Predict, row: Rows, scales: Mapping[str, ColumnScale]) -> Evidence:
    """Credit each cell of a row with its part of the predicted class's lead, by estimating Shapley values.

    Each trial replaces the cells by typical values one after another in a random order, and credits each cell
    with the lead that is lost at its step.
    """
    evidence, lead_lost = _compare_with(predict, row)
    filled = {name: value for name, value in row.record(0).items() if name in scales and scales[name].typical}
    steps = len(filled) + 1
    trials = TYPICAL_VALUES * int(np.clip(_ROWS_AT_ONCE // (TYPICAL_VALUES * steps), 1, _MAX_ROUNDS))
    turns = random_words("turns", trials * len(filled)).reshape(trials, -1).argsort(axis=1)
    picks = random_words("picks", turns.size).reshape(trials, -1).argsort(axis=0) % TYPICAL_VALUES
    lost = np.empty(trials * steps)
    for first in range(0, len(lost), _ROWS_AT_ONCE):
        trial, step = np.divmod(np.arange(first, min(first + _ROWS_AT_ONCE, len(lost))), steps)
        variants = row.take(np.zeros_like(step))
        for index, name in enumerate(filled):
            column, replaced = variants.columns[name], turns[trial, index] < step
            column[replaced] = np.array(scales[name].typical, column.dtype)[picks[trial[replaced], index]]
        lost[first : first + _ROWS_AT_ONCE] = lead_lost(variants)
    weights = np.take_along_axis(np.diff(lost.reshape(trials, steps)), turns, axis=1).mean(axis=0)
    cells = map(CellEvidence, filled, map(cell_text, filled.values()), weights.tolist())
    return replace(evidence, cells=tuple(sorted(cells, key=lambda cell: -abs(cell.weight))))


def pixel_evidence(predict: Predict, picture: Pictures, mean: NDArray[np.float32]) -> Evidence:
    evidence, lead_lost = _compare_with(predict, picture)
    pixels, shape = picture.pixels.astype(np.float32), mean.shape[:2]
    if pixels.ndim - 1 != mean.ndim:
        mean = mean.mean(axis=2) if mean.ndim == 3 else mean[..., None]
    patches = list(product(*map(_patch_slices, shape)))
    variants = np.repeat(pixels, len(patches), axis=0)
    for variant, patch in zip(variants, patches, strict=True):
        variant[patch] = mean[patch]
    heat, covering = np.zeros(shape), np.zeros(shape)
    for patch, lost in zip(patches, lead_lost(Pictures(variants)), strict=True):
        heat[patch] += lost
        covering[patch] += 1
    return replace(evidence, heat=heat / covering)


def _patch_slices(side: int) -> list[slice]:
    size = -(-side // _PATCHES_ACROSS)
    starts = np.linspace(0, side - size, min(side - size + 1, _MAX_STEPS_ACROSS)).round().astype(int)
    return [slice(start, start + size) for start in starts]


def _compare_with(
    predict: Predict, example: Inputs
) -> tuple[Evidence, Callable[[Inputs], NDArray[np.float64]]]:
    """Classify the example. Return an `Evidence` with its two best classes and the lead, and a function.

    Given altered copies of the example, the function returns how much of that lead each copy loses.
    """
    answers = predict(example)
    best, second = answers.indices[0], answers.runners_up[0]
    # A lead is reported as at most 1, so the parts of a greater one are scaled down to match.
    scale = max(1, answers.scores[0, best] - answers.scores[0, second])

    def lead_lost(variants: Inputs) -> NDArray[np.float64]:
        lost = answers.scores - predict(variants).scores
        return np.asarray((lost[:, best] - lost[:, second]) / scale)

    return Evidence(answers.classes[best], answers.classes[second], float(answers.leads[0])), lead_lost
