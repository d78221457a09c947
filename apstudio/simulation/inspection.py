"""Questions about a run that the debugger asks and a program does not."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from apstudio.model.actions import neuron_numbers
from apstudio.program.builtins.host import Host
from apstudio.runtime.explanation import Explanation

if TYPE_CHECKING:
    from apstudio.runtime.fields.stored import Stored


class Inspection(Host):
    """Its imports wait until they are needed, because they load numba."""

    def explain(self, node: str, neuron: int, clock: int | None = None) -> Explanation:
        """Why the neuron fired or stayed silent at that clock of the history, by default the present one."""
        from apstudio.runtime.explaining import explain

        return explain(self.engine, node, neuron, self.engine.clock if clock is None else clock)

    def sums(self, field: str) -> NDArray[np.int64]:
        """Each neuron's sum in the last clock; all 0 at the first clock of the history."""
        from apstudio.runtime.explaining import last_sums

        return last_sums(self.engine, field)

    def assemblies(self, field: str) -> list["Stored"]:
        """What the field was taught by `learn`, named by label, by mask or by clock."""
        from apstudio.runtime.fields.stored import stored_in

        return stored_in(self.engine.fields, field)

    def synapses(self, field: str, rows: Iterable[int], columns: Iterable[int]) -> NDArray[np.uint8]:
        """The synapses from each neuron of `rows` onto each of `columns`."""
        memory = self.engine.fields.memories.get(field) or self.engine.fields.blank_memory(field)
        return memory.block(*(neuron_numbers(each, self.project.neurons) for each in (rows, columns)))

    def fill(self, field: str) -> float:
        """The share of the field's synapses that are set."""
        self.engine.fields.associative(field)
        memory = self.engine.fields.memories.get(field)
        return memory.fill() if memory else 0.0
