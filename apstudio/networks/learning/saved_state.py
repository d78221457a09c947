"""Helpers that write a node's learned state as arrays, and check it when it is read back."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray


def pack_json(value: object) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def unpack_json(array: NDArray[Any]) -> Any:
    return json.loads(array.tobytes())


def require(condition: object) -> None:
    """Raise `ValueError` unless a condition on a saved state holds. The kernels do not check bounds."""
    if not condition:
        raise ValueError("the saved arrays do not suit the node")
