"""Encodes names and settings as arrays for a node's state, and tracks neurons and concepts across edits."""

import hashlib
import json
from collections.abc import Container, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray


def pack_json(value: object) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def unpack_json(array: NDArray[Any]) -> Any:
    return json.loads(array.tobytes())


def require(condition: object) -> None:
    """Raise `ValueError` if a check of a node's saved arrays fails, as the kernels do not check bounds."""
    if not condition:
        raise ValueError("the saved arrays do not suit the node")


def digest(value: object) -> NDArray[np.uint8]:
    return np.frombuffer(hashlib.blake2b(repr(value).encode(), digest_size=16).digest(), np.uint8)


def name_hashes(names: Iterable[object]) -> NDArray[np.uint64]:
    """Return a 64-bit hash of each name, for a node's state, which holds only numeric arrays."""
    return np.frombuffer(b"".join(digest(name)[:8].tobytes() for name in names), "<u8")


def previous_indices(
    before: NDArray[np.uint64], now: NDArray[np.uint64], wired_alike: Container[int]
) -> dict[int, int]:
    """Return the old index of each formal neuron or map concept that survived an edit, by its new index.

    `before` and `now` are the hashes of their names. A new name counts as a renaming only if nothing else has
    moved and its index is in `wired_alike`, the indices whose connections are unchanged.
    """
    old = {key: place for place, key in enumerate(before.tolist())}
    kept = {place: old[key] for place, key in enumerate(now.tolist()) if key in old}
    if kept and len(before) == len(now) and all(place == was for place, was in kept.items()):
        return kept | {place: place for place in range(len(now)) if place in wired_alike}
    return kept
