"""Random numbers, orders and folds that are the same on every computer."""

import numpy as np
from numpy.typing import NDArray

from apstudio.runtime import rng


def random_words(key: str, count: int) -> NDArray[np.uint64]:
    """Return random 64-bit numbers that depend only on the key. A longer series extends a shorter one."""
    # Unlike the methods of `Generator`, the raw stream is the same in every version of numpy.
    return np.asarray(np.random.PCG64(rng.salt(key)).random_raw(count))


def random_integers(key: str, stop: int, count: int) -> NDArray[np.int32]:
    return (random_words(key, count) % np.uint64(stop)).astype(np.int32)


def random_order(key: str, count: int) -> NDArray[np.int64]:
    return np.argsort(random_words(key, count))


def stratified_folds(labels: NDArray[np.int64], folds: int, seed: int) -> NDArray[np.int64]:
    """Return a random fold for each example, such that every class is spread evenly over the folds."""
    order = np.lexsort((random_words(f"{seed}:folds", len(labels)), labels))
    return np.argsort(order) % folds
