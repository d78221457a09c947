"""Masks and all other random draws. Each depends only on a text key, never on numpy's version."""

import hashlib
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from apstudio.model.actions import Neurons


def _digest(key: str, size: int) -> bytes:
    return hashlib.shake_256(key.encode(errors="surrogatepass")).digest(size)


def draws(key: str, modulus: int, count: int) -> Neurons:
    """Return `count` distinct random numbers below `modulus`, determined by the key."""
    words = count + count // 8 + 8
    while True:
        values = np.frombuffer(_digest(key, 4 * words), "<u4") % modulus
        distinct = dict.fromkeys(values.tolist())
        if len(distinct) >= count:
            return np.fromiter(distinct, np.int32, count)
        words *= 4


def salt(key: str) -> int:
    """Return a 64-bit seed for a kernel, determined by the key."""
    return int.from_bytes(_digest(key, 8), "little")


def random_words(key: str, count: int) -> NDArray[np.uint64]:
    """Return random 64-bit numbers that depend only on the key. A longer series extends a shorter one."""
    # Unlike the methods of `Generator`, the raw stream is the same in every version of numpy.
    return np.asarray(np.random.PCG64(salt(key)).random_raw(count))


def random_integers(key: str, stop: int, count: int) -> NDArray[np.int32]:
    return (random_words(key, count) % np.uint64(stop)).astype(np.int32)


def random_order(key: str, count: int) -> NDArray[np.int64]:
    return np.argsort(random_words(key, count))


def mask(seed: int, name: str, neurons: int, assembly: int) -> Neurons:
    chosen = draws(f"{seed}:mask:{name}", neurons, assembly)
    chosen.sort()
    return chosen


@lru_cache(maxsize=16)
def thinning_shifts(seed: int, level: int, neurons: int) -> Neurons:
    return draws(f"{seed}:thin:{level}", neurons - 1, neurons - 1) + 1


def part_of(key: str, neurons: Neurons, share: float) -> Neurons:
    return np.sort(neurons[draws(key, max(len(neurons), 1), round(share * len(neurons)))])


def with_noise(key: str, neurons: Neurons, share: float, size: int) -> Neurons:
    """Return the pattern with that share of its neurons replaced by random others below `size`."""
    moved = min(round(share * len(neurons)), size - len(neurons))
    kept = np.delete(neurons, draws(f"{key}:from", max(len(neurons), 1), moved))
    candidates = draws(f"{key}:to", size, len(neurons) + moved)
    return np.union1d(kept, candidates[~np.isin(candidates, neurons)][:moved])
