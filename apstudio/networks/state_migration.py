"""Finding a network's named elements again after an edit, so that their activity stays with them."""

import hashlib
from collections.abc import Container, Iterable

import numpy as np
from numpy.typing import NDArray


def digest(value: object) -> NDArray[np.uint8]:
    return np.frombuffer(hashlib.blake2b(repr(value).encode(), digest_size=16).digest(), np.uint8)


def keys_of(names: Iterable[object]) -> NDArray[np.uint64]:
    """A number for each name, as a state holds nothing but numbers."""
    return np.frombuffer(b"".join(digest(name)[:8].tobytes() for name in names), "<u8")


def former_places(
    before: NDArray[np.uint64], now: NDArray[np.uint64], wired_alike: Container[int]
) -> dict[int, int]:
    """From the present place of each element that was there before to the place that it had.

    A new name counts as a renaming only at a place that is `wired_alike`, among others that have not moved.
    """
    old = {key: place for place, key in enumerate(before.tolist())}
    kept = {place: old[key] for place, key in enumerate(now.tolist()) if key in old}
    if kept and len(before) == len(now) and all(place == was for place, was in kept.items()):
        return kept | {place: place for place in range(len(now)) if place in wired_alike}
    return kept
