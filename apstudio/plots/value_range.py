"""The range of values on a plot's vertical axis."""

from collections.abc import Iterable
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Values = TypeVar("Values", float, NDArray[np.float64])


class ValueRange(NamedTuple):
    low: float = 0
    high: float = 1

    @classmethod
    def covering(cls, series: Iterable[NDArray[np.floating]]) -> "ValueRange":
        """Return the range that covers all finite values and at least 0 to 1, the usual range of overlaps."""
        values = np.concatenate([(0, 1), *(each[np.isfinite(each)] for each in series)])
        return cls(float(values.min()), float(values.max()))

    def symmetric(self) -> "ValueRange":
        """Return the range made symmetric about zero, if it has negative values."""
        reach = max(self.high, -self.low)
        return ValueRange(-reach, reach) if self.low < 0 else self

    def fraction(self, value: Values) -> Values:
        return (value - self.low) / (self.high - self.low)

    def __str__(self) -> str:
        return f"{self.low:.4g}…{self.high:.4g}"
