"""Measures how much each column tells about the class, and weights the columns by that."""

import numpy as np
from numpy.typing import NDArray

from apstudio.networks.learning.data import Indices
from apstudio.networks.learning.row_scales import ColumnScale

_BINS = 8
_WEIGHTINGS = {"equal": (0, 0), "mild": (0.5, 0.25), "strong": (1, 0.1)}
"""For each weighting: the exponent of a column's relevance, and the fraction of the mean weight added to
every column.
"""


def column_weights(
    relevances: NDArray[np.float64], varies: NDArray[np.bool_], weighting: str
) -> NDArray[np.float64]:
    """Return the fraction of a row's active neurons that encodes each column. A constant column gets few."""
    power, floor = _WEIGHTINGS[weighting]
    weights = relevances**power * (varies | (relevances > 0))
    # A column may matter only together with others, so each keeps some neurons.
    weights += varies * floor * (weights.mean() or 1) + 1e-9
    return np.asarray(weights / weights.sum())


def relevance(scale: ColumnScale, cells: NDArray[np.generic], labels: Indices) -> float:
    """Return the mutual information of the column and the class, less what chance alone would give."""
    positions = scale.positions(cells) * (_BINS - 0.001 if scale.kind == "number" else 1)
    bins = np.fmax(positions, -1).astype(np.int64) + 1
    classes = labels.max() + 1
    joint = np.bincount(bins * classes + labels, minlength=(bins.max() + 1) * classes).reshape(-1, classes)
    by_bin, by_class = joint.sum(axis=1), joint.sum(axis=0)
    return max(0.0, _entropy(by_bin) + _entropy(by_class) - _entropy(joint))


def _entropy(counts: NDArray[np.int64]) -> float:
    """Return the entropy with the Miller–Madow correction for a small sample."""
    total = counts.sum()
    shares = counts[counts > 0] / total
    return float(-(shares * np.log(shares)).sum() + (len(shares) - 1) / (2 * total))
