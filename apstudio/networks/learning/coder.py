"""What the row coder and the picture coder have in common."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from apstudio.networks.learning.data import Dataset, Inputs
from apstudio.runtime.fields.drivers import Driver


class Coding(Protocol):
    """The immutable learned state of a row coder or a picture coder, which turns examples into patterns."""

    @property
    def settings(self) -> Mapping[str, Any]:
        """The values of the coder's options at the time when it was fitted."""

    def prepare(self, inputs: Inputs) -> NDArray[Any]:
        """Validate the examples, and convert them to the array that `code` takes, with a row for each."""

    def code(self, prepared: NDArray[Any]) -> NDArray[np.uint64]:
        """Return the pattern of active neurons, as packed bits, for each row that `prepare` returned."""

    def arrays(self) -> dict[str, NDArray[Any]]: ...


class Coder(Driver):
    """The runtime of a node that turns rows or pictures into patterns, once it is fitted to examples."""

    @abstractmethod
    def candidates(self, dataset: Dataset) -> list[Coding]:
        """Fit the coder to the examples once for each setting that tuning should try, the default first."""
