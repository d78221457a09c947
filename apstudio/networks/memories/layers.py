"""A layer of neurons, and its layout as a picture."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Layer:
    name: str
    start: int
    """A memory keeps its layers end to end in one row."""
    size: int
    columns: int

    @property
    def span(self) -> slice:
        return slice(self.start, self.start + self.size)

    @property
    def rows(self) -> int:
        return math.ceil(self.size / self.columns)

    def picture(self, values: NDArray[Any]) -> NDArray[Any]:
        """Its part of a memory's row, in rows and columns. Zeros fill a short last row."""
        cells = np.pad(values[self.span], (0, self.rows * self.columns - self.size))
        return cells.reshape(self.rows, self.columns)


def layers_of(options: Mapping[str, Any]) -> tuple[Layer, ...]:
    """The one layer of a Hopfield net, or the two of a BAM."""
    first = _layer("a", 0, options["neurons"], options["columns"])
    if "neurons_b" not in options:
        return (first,)
    return first, _layer("b", first.size, options["neurons_b"], options["columns_b"])


def _layer(name: str, start: int, size: int, columns: int) -> Layer:
    side = math.ceil(math.sqrt(size))
    squarest = next((width for width in range(side, 3 * side) if size % width == 0), side)
    return Layer(name, start, size, min(columns, size) or squarest)
