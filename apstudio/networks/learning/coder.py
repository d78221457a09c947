"""What the row coder and the picture coder have in common."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from apstudio.networks.learning.data import Dataset, Inputs
from apstudio.runtime.fields.drivers import Driver


class Coding(Protocol):
    """The learned state of a coder. It never changes."""

    @property
    def settings(self) -> Mapping[str, Any]:
        """The values of the coder's options that it was made with."""

    def prepare(self, inputs: Inputs) -> NDArray[Any]:
        """Validate the inputs and return a row of arguments of `code` for each."""

    def code(self, prepared: NDArray[Any]) -> NDArray[np.uint64]:
        """Return the code of each prepared input, as packed bits."""

    def arrays(self) -> dict[str, NDArray[Any]]: ...


class Coder(Driver):
    @abstractmethod
    def candidates(self, dataset: Dataset) -> list[Coding]:
        """Return a coding fitted to the examples for each choice of the automatic settings, default first."""
