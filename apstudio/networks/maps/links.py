"""A cognitive map's links, stored as three parallel arrays so that a sparse map stays small."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from apstudio.errors import ModelError
from apstudio.i18n import _

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int32]
Clamps: TypeAlias = Mapping[str, float]

MAX_CONCEPTS = 10_000
MAX_MAGNITUDE = 1e12
"""The largest absolute weight or level, chosen so that no sum can overflow."""


@dataclass(frozen=True, eq=False)
class Links:
    """Weighted links between concepts, which are given by their indices.

    They are sorted by cause and then by effect, and have no repeated pair and no zero weight.
    """

    causes: Indices
    effects: Indices
    weights: Floats

    def __post_init__(self) -> None:
        for array in (self.causes, self.effects, self.weights):
            array.flags.writeable = False

    @classmethod
    def from_unsorted(cls, causes: ArrayLike, effects: ArrayLike, weights: ArrayLike) -> "Links":
        """Create links from arrays in any order, adding up the weights of repeated pairs."""
        pairs, places = np.unique(pair_keys(causes, effects), return_inverse=True)
        return cls.from_keys(pairs, np.bincount(places, np.asarray(weights, float), len(pairs)).astype(float))

    @classmethod
    def from_keys(cls, pairs: NDArray[np.int64], weights: Floats) -> "Links":
        """Create links from ascending integers that encode (cause, effect) pairs. Drop zero weights."""
        causes, effects = np.divmod(pairs[weights != 0], MAX_CONCEPTS)
        return cls(causes.astype(np.int32), effects.astype(np.int32), weights[weights != 0])

    @cached_property
    def pairs(self) -> NDArray[np.int64]:
        return pair_keys(self.causes, self.effects)

    def weights_at(self, pairs: ArrayLike) -> Floats:
        """Return the link weight, or 0 if none, of each (cause, effect) pair as encoded by `pair_keys`."""
        if not len(self):
            return np.zeros(np.shape(pairs))
        places = np.minimum(np.searchsorted(self.pairs, np.asarray(pairs)), len(self) - 1)
        return np.where(self.pairs[places] == pairs, self.weights[places], 0.0)

    def renumbered(self, numbers: ArrayLike, combine: str = "sum", self_loops: bool = True) -> "Links":
        """Return the links with concept `i` renumbered to `numbers[i]`, or removed if that is negative.

        Links that get the same ends are combined by their "sum", "mean" or "strongest". Without `self_loops`,
        a link between two concepts that get the same number is dropped.
        """
        numbers = np.asarray(numbers, np.int32)
        causes, effects = numbers[self.causes], numbers[self.effects]
        kept = (causes >= 0) & (effects >= 0)
        if not self_loops:
            kept &= (causes != effects) | (self.causes == self.effects)
        pairs, places = np.unique(pair_keys(causes[kept], effects[kept]), return_inverse=True)
        weights = self.weights[kept]
        if combine == "strongest":
            # Equally strong links of opposite signs cancel, so that the order of concepts does not matter.
            strongest = np.zeros(len(pairs))
            np.maximum.at(strongest, places, np.abs(weights))
            votes = np.sign(weights) * (np.abs(weights) == strongest[places])
            return Links.from_keys(pairs, strongest * np.sign(np.bincount(places, votes, len(pairs))))
        sums = np.bincount(places, weights, len(pairs)).astype(float)
        return Links.from_keys(pairs, sums / np.bincount(places) if combine == "mean" else sums)

    @property
    def strongest(self) -> float:
        return float(np.abs(self.weights).max(initial=0))

    @property
    def scale(self) -> float:
        """Return the number by which to divide the weights to bring them within ±1. It is at least 1."""
        return max(self.strongest, 1.0)

    def __len__(self) -> int:
        return len(self.weights)

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Links)
            and np.array_equal(self.pairs, other.pairs)
            and np.array_equal(self.weights, other.weights)
        )


def pair_keys(causes: ArrayLike, effects: ArrayLike) -> NDArray[np.int64]:
    """Encode each (cause, effect) pair as one integer that sorts in the order of `Links`."""
    return np.asarray(causes, np.int64) * MAX_CONCEPTS + np.asarray(effects, np.int64)


def finite_array(values: Any, error_text: str) -> Floats:
    """Return the values as a new array of finite floats, or raise `ModelError` with `error_text`."""
    try:
        array = np.array(values, float, order="C")
    except (TypeError, ValueError, OverflowError):
        raise ModelError(error_text) from None
    if array.size and not np.abs(array).max() <= MAX_MAGNITUDE:
        message = _("Each must be finite and within ±{largest:g}.")
        raise ModelError(error_text + " " + message.format(largest=MAX_MAGNITUDE))
    return array
