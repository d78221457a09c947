"""Rows of signs: making them, checking those that users give, and damaging a cue."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.runtime.rng import salt

Signs: TypeAlias = NDArray[np.int8]
"""1 is on, −1 is off and 0 is unknown."""
Reals: TypeAlias = NDArray[np.floating[Any]]

ZERO = 1e-9
"""Sums are whole numbers except under the projection rule, where rounding must not tip a neuron."""


def signs_of(on: Any) -> Signs:
    """Truth values as ±1."""
    signs: Signs = 2 * np.asarray(on, np.int8) - 1
    return signs


def decided(sums: Reals, old: Signs) -> Signs:
    """The sign of each sum. A zero sum keeps the old state."""
    signs: Signs = (sums > ZERO).view(np.int8) - (sums < -ZERO).view(np.int8)
    signs += old * (signs == 0)
    return signs


def checked_rows(given: Any, width: int | None = None) -> Signs:
    """Rows of −1, 0 and 1, all of that width."""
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
        stray = rows[~np.isin(rows, (-1, 0, 1))][0]
        raise ActionError(_("A neuron is 1 or −1, or 0 if unknown, not {value}.").format(value=stray))
    return rows.astype(np.int8, order="C")


def checked_values(given: Iterable[int]) -> Signs:
    values: Signs = checked_rows([list(given) if np.iterable(given) else given])[0]
    return values


def shuffled(key: str, count: int) -> NDArray[np.int64]:
    """The raw stream of a bit generator, unlike numpy's shuffles, is the same in every version."""
    return np.random.PCG64(salt(key)).random_raw(count).argsort().astype(np.int64, copy=False)


def damaged(values: Signs, flipped: Any, erase: float) -> Signs:
    """With those neurons inverted, and that share of all unknown: the bottom of the picture."""
    result = values.copy()
    result[flipped] *= -1
    result[len(values) - round(erase * len(values)) :] = 0
    return result
