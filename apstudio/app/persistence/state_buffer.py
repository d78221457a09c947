"""Memory for a copy of a run's state, got ready while the run goes on."""

from dataclasses import replace
from typing import Any

import numpy as np
import psutil
from numpy.typing import NDArray

from apstudio.runtime.state import RunState

_LARGE_BYTES = 1 << 16


class StateBuffer:
    def __init__(self, size: int) -> None:
        # Filled, because the first touch of fresh pages costs many times what copying into them does.
        self._free: NDArray[np.uint8] = np.ones(size, np.uint8)

    @classmethod
    def if_there_is_room(cls, size: int) -> "StateBuffer | None":
        return cls(size) if size < psutil.virtual_memory().available / 4 else None

    def copy_of(self, state: RunState) -> RunState:
        nodes = tuple(
            replace(
                node,
                arrays={name: self._copy(array) for name, array in node.arrays.items()},
                labels={label: neurons.copy() for label, neurons in node.labels.items()},
            )
            for node in state.nodes
        )
        return replace(state, nodes=nodes)

    def _copy(self, array: NDArray[Any]) -> NDArray[Any]:
        if not _LARGE_BYTES <= array.nbytes <= len(self._free):
            return array.copy()
        taken, self._free = self._free[: array.nbytes], self._free[array.nbytes :]
        twin = taken.view(array.dtype).reshape(array.shape)
        twin[...] = array
        return twin
