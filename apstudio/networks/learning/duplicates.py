"""Finds duplicated examples, which cross-validation must keep in one fold."""

import hashlib
from collections.abc import Hashable, Iterable

import numpy as np

from apstudio.networks.learning.data import Dataset, Indices, Rows

_MIN_DISTINCT = 20
_MAX_COPIES = 10
_TIMES_CHANCE = 10


def find_originals(dataset: Dataset) -> Indices:
    """Return, for each example, the index of the first example that it duplicates, or else its own index.

    Equal examples are not duplicates if chance explains them, or if there are many of them, because new data
    will then hold the same examples too.
    """
    inputs, own = dataset.inputs, np.arange(len(dataset))
    if isinstance(inputs, Rows):
        firsts, chance = dataset.labels, 1.0
        for cells in inputs.columns.values():
            codes = (
                _first_indices(cells) if cells.dtype == object else np.unique(cells, return_inverse=True)[1]
            )
            chance *= np.sum((np.bincount(codes) / len(own)) ** 2)
            _pairs, starts, inverse = np.unique(firsts * len(own) + codes, True, True)
            firsts = starts[inverse]
            if len(starts) == len(own):
                return own
    else:
        digests = (hashlib.blake2b(picture.tobytes()).digest() for picture in inputs.pixels)
        firsts, chance = _first_indices(zip(digests, dataset.labels.tolist(), strict=True)), 0.0
    sizes = np.bincount(firsts)[firsts]
    is_beyond_chance = np.sum(sizes - 1) > _TIMES_CHANCE * chance * len(own) ** 2
    if not is_beyond_chance or np.count_nonzero(firsts == own) < _MIN_DISTINCT:
        return own
    return np.where(sizes <= _MAX_COPIES, firsts, own)


def _first_indices(items: Iterable[Hashable]) -> Indices:
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(item, index) for index, item in enumerate(items)], np.int64)
