"""Arrays of ±1 neuron states: creating them, validating user input, and corrupting cues."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.runtime.rng import salt

Signs: TypeAlias = NDArray[np.int8]
"""Neuron states, in which 1 is on, −1 is off and 0 is unknown."""
Reals: TypeAlias = NDArray[np.floating[Any]]

ZERO_TOLERANCE = 1e-9
"""A smaller sum counts as zero, so that rounding under the projection rule cannot flip a neuron."""


def signs_of(on: Any) -> Signs:
    """Convert booleans to ±1."""
    signs: Signs = 2 * np.asarray(on, np.int8) - 1
    return signs


def sign_or_previous(sums: Reals, old: Signs) -> Signs:
    """Return the sign of each sum, or the neuron's old state where the sum is zero."""
    signs: Signs = (sums > ZERO_TOLERANCE).view(np.int8) - (sums < -ZERO_TOLERANCE).view(np.int8)
    signs += old * (signs == 0)
    return signs


def parse_sign_rows(given: Any, width: int | None = None) -> Signs:
    """Convert rows of −1, 0 and 1 to an array, or raise `ActionError` for other values or widths."""
    try:
        rows = np.asarray(given if isinstance(given, np.ndarray) else list(given))
    except (TypeError, ValueError):
        rows = np.empty(())
    if rows.shape == (0,):
        return np.empty((0, width or 0), np.int8)
    if rows.ndim != 2 or rows.dtype.kind not in "biuf":
        raise ActionError(
            _("Patterns are rows of the numbers 1 and −1, all of one length, one row for each.")
        )
    if width is not None and rows.shape[1] != width:
        message = _("A pattern has {count} values, but there are {size} neurons.")
        raise ActionError(message.format(count=rows.shape[1], size=width))
    in_range = rows.min(initial=0) >= -1 and rows.max(initial=0) <= 1
    if not in_range or (rows.dtype.kind == "f" and (rows != np.rint(rows)).any()):
        invalid = rows[~np.isin(rows, (-1, 0, 1))][0]
        raise ActionError(_("A neuron is 1 or −1, or 0 if unknown, not {value}.").format(value=invalid))
    return rows.astype(np.int8, order="C")


def parse_signs(given: Iterable[int]) -> Signs:
    values: Signs = parse_sign_rows([list(given) if np.iterable(given) else given])[0]
    return values


def random_permutation(key: str, count: int) -> NDArray[np.int64]:
    """Return a permutation seeded by `key`. Unlike numpy's shuffle, it is the same in every version."""
    return np.random.PCG64(salt(key)).random_raw(count).argsort().astype(np.int64, copy=False)


def corrupt_cue(values: Signs, flipped: Any, erase: float) -> Signs:
    """Return a copy with the `flipped` neurons inverted and the last `erase` fraction set to 0."""
    result = values.copy()
    result[flipped] *= -1
    result[len(values) - round(erase * len(values)) :] = 0
    return result
