"""Seeded random draws, such as names' masks. SHAKE-256 keeps them the same in every numpy version."""

import hashlib
from functools import lru_cache

import numpy as np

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
