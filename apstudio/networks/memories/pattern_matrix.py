"""The patterns that a Hopfield net or BAM stores. Recall uses them directly, in place of a weight matrix.

Patterns learned during a run are in two arrays of the node's state. `taught` has one bit per neuron, so that
learning adds little to the history. `names` is a JSON list, in which an unnamed pattern has "".
"""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.networks.memories.patterns import Reals, Signs, signs_of
from apstudio.networks.state_arrays import pack_json, unpack_json
from apstudio.runtime.behaviour import State

MAX_VALUES = 200_000_000
_EXACT_IN_FLOAT32 = 2**24


class PatternMatrix:
    """All patterns of a memory as arrays for recall: those stored in the project, then those learned."""

    def __init__(self, drawn_names: Sequence[str], drawn: Signs, state: State) -> None:
        taught = np.unpackbits(state["taught"], axis=1, count=drawn.shape[1])
        self.rows: Signs = np.concatenate([drawn, signs_of(taught)])
        self.drawn = len(drawn)
        self.names = [
            name or f"#{number}"
            for number, name in enumerate([*drawn_names, *unpack_json(state["names"])], 1)
        ]

    @cached_property
    def indices(self) -> dict[str, int]:
        """Each pattern's row, by name. A pattern stored in the project hides a learned one of that name."""
        places: dict[str, int] = {}
        for place, name in enumerate(self.names):
            places.setdefault(name, place)
        return places

    @cached_property
    def matrix(self) -> Reals:
        """The ±1 patterns as rows of float32, or of float64 if float32 could not hold their sums exactly."""
        return self.rows.astype(np.float32 if self.rows.size < _EXACT_IN_FLOAT32 else np.float64)

    @cached_property
    def by_neuron(self) -> NDArray[np.float64]:
        return np.ascontiguousarray(self.rows.T, np.float64)

    @cached_property
    def packed(self) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
        """The patterns packed into bits in two ways: with a column per pattern, and one per neuron."""
        on = self.rows > 0
        return _packed_columns(on), _packed_columns(np.ascontiguousarray(on.T))

    @cached_property
    def basis(self) -> NDArray[np.float64]:
        """Orthonormal columns Q that span the patterns. The projection rule's weight matrix is Q·Qᵀ."""
        vectors, strengths, _mixtures = np.linalg.svd(self.by_neuron, full_matrices=False)
        return np.ascontiguousarray(vectors[:, strengths > 1e-10 * strengths.max(initial=0)])


def _packed_columns(rows: NDArray[np.bool_]) -> NDArray[np.uint64]:
    whole_words = np.pad(rows, ((0, 0), (0, -rows.shape[1] % 64)))
    return np.ascontiguousarray(np.packbits(whole_words, axis=1, bitorder="little").view("<u8").T, np.uint64)


def empty_taught_state(size: int) -> State:
    return _taught_arrays([], np.empty((0, math.ceil(size / 8)), np.uint8))


def add_unnamed_patterns(state: State, rows: Signs) -> State:
    packed = np.concatenate([state["taught"], np.packbits(rows > 0, axis=1)])
    return {**state, **_taught_arrays(unpack_json(state["names"]) + [""] * len(rows), packed)}


def add_named_pattern(state: State, name: str, row: Signs) -> State:
    """Return the state with a learned pattern added, replacing any earlier one of that name."""
    names, taught = unpack_json(state["names"]), state["taught"]
    place = names.index(name) if name in names else len(names)
    names[place : place + 1] = [name]
    packed = np.concatenate([taught[:place], np.packbits(row > 0)[None], taught[place + 1 :]])
    return {**state, **_taught_arrays(names, packed)}


def has_valid_taught_state(saved: State, size: int) -> bool:
    """Return whether a saved state has one entry in `names` and room for `size` bits per learned pattern."""
    try:
        names = unpack_json(saved["names"])
    except (ValueError, RecursionError):
        return False
    return (
        isinstance(names, list)
        and all(isinstance(name, str) for name in names)
        and saved["taught"].shape == (len(names), math.ceil(size / 8))
    )


def _taught_arrays(names: Sequence[str], packed: NDArray[np.uint8]) -> State:
    check_value_count(8 * packed.size)
    return {"taught": packed, "names": pack_json(names)}


def check_value_count(values: int) -> None:
    if values > MAX_VALUES:
        message = _("A memory holds at most {most:,} values, patterns times neurons. Use fewer of either.")
        raise ActionError(message.format(most=MAX_VALUES))
