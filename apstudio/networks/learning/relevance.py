"""Measures how much a column tells about the class."""

import numpy as np
from numpy.typing import NDArray

from apstudio.networks.learning.data import Indices
from apstudio.networks.learning.row_scales import ColumnScale

_BINS = 8


def relevance(scale: ColumnScale, cells: NDArray[np.generic], labels: Indices) -> float:
    """Return the mutual information of the column and the class, less what chance alone would give."""
    positions = scale.positions(cells) * (_BINS - 0.001 if scale.kind == "number" else 1)
    bins = np.nan_to_num(positions, nan=-1).astype(np.int64) + 1
    classes = labels.max() + 1
    joint = np.bincount(bins * classes + labels, minlength=(bins.max() + 1) * classes).reshape(-1, classes)
    by_bin, by_class = joint.sum(axis=1), joint.sum(axis=0)
    return max(0.0, _entropy(by_bin) + _entropy(by_class) - _entropy(joint))


def _entropy(counts: NDArray[np.int64]) -> float:
    """Return the entropy with the Miller–Madow correction for a small sample."""
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log(shares)).sum() + (len(shares) - 1) / (2 * counts.sum()))
