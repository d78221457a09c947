"""The data that Python and the kernels share: the table with a row for each field, and command codes."""

from functools import partial
from typing import Annotated, Any, TypeAlias

import numba
import numpy as np
from numpy.typing import NDArray

from apstudio.runtime.kernels.jit import inner, words_at

FIELD = np.dtype(
    [
        ("role", np.int64),
        ("assembly", np.int64),
        ("regulator", np.int64),
        ("fixed_threshold", np.int64),
        ("subtractive", np.int64),
        # The field's row in the table of shifts that context-dependent thinning uses.
        ("level", np.int64),
        ("salt", np.uint64),
        # The number of bits in a synapse. The matrix has a plane of n rows for each bit, the lowest first.
        ("depth", np.int64),
        # The address of the matrix, or 0 before it is needed. Python keeps the array alive.
        ("synapses", np.int64),
        ("count", np.int64),
        ("threshold", np.int64),
        ("changed_at", np.int64),
        # Set if the field had no input and did not change, so that it can be skipped until it has input.
        ("resting", np.int64),
        ("command_flags", np.int64),
        ("probability", np.int64),
        ("limit", np.int64),
        ("warning", np.int64),
    ]
)
FieldTable: TypeAlias = Annotated[NDArray[np.void], numba.from_dtype(FIELD)[::1]]

CODER, BUFFER, DIFFERENCE, ASSOCIATIVE = range(4)
EXACT, NEAREST, FIXED = range(3)

# A command is one of these codes, a field and two arguments, which are given beside each code. Each code is
# also a bit of `command_flags`.
EXCITE = 1  # The source field and the shift.
INHIBIT = 2  # The source field and the shift.
FORCE = 4  # The start and end in the clock's array of neurons. A coder presents them.
SUPPRESS = 8  # The start and end in the clock's array of neurons.
RESET = 16
HOLD = 32
NORMALIZE = 64
LEARN = 128  # The probability that a synapse changes.
LIMIT = 256  # The number of neurons to keep active.

NOTHING_ACTIVE, PATTERN_ARRIVING = 1, 2


# `carray` needs the NRT, though the array that it makes has no reference count.
@partial(inner, _nrt=True)
def matrix_at(address: int, depth: int, neurons: int, words: int) -> Any:
    return numba.carray(words_at(address), (depth, neurons, words))
