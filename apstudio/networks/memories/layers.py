"""A layer of a Hopfield net or BAM, and its layout as a grid of cells."""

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
    """The index of the layer's first neuron. A memory stores its layers end to end in one row."""
    size: int
    columns: int

    @property
    def span(self) -> slice:
        return slice(self.start, self.start + self.size)

    @property
    def rows(self) -> int:
        return math.ceil(self.size / self.columns)

    def picture(self, values: NDArray[Any]) -> NDArray[Any]:
        """Return this layer's part of `values` as a 2-D array, padding the last row with zeros."""
        cells = np.pad(values[self.span], (0, self.rows * self.columns - self.size))
        return cells.reshape(self.rows, self.columns)


def layers_of(options: Mapping[str, Any]) -> tuple[Layer, ...]:
    """Return the one layer of a Hopfield net, or the two of a BAM, given the node's options."""
    first = _layer("a", 0, options["neurons"], options["columns"])
    if "neurons_b" not in options:
        return (first,)
    return first, _layer("b", first.size, options["neurons_b"], options["columns_b"])


def _layer(name: str, start: int, size: int, columns: int) -> Layer:
    side = math.ceil(math.sqrt(size))
    squarest = next((width for width in range(side, 3 * side) if size % width == 0), side)
    return Layer(name, start, size, min(columns, size) or squarest)
