"""Questions about a run that the debugger asks and a program does not."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from apstudio.model.actions import neuron_numbers
from apstudio.networks.formal import builtins as formal
from apstudio.networks.maps import builtins as maps
from apstudio.networks.memories import builtins as memories
from apstudio.program.builtins import formulas
from apstudio.program.builtins.host import Host
from apstudio.runtime.explanation import Explanation
from apstudio.runtime.state import Stored


class Inspection(Host):
    """The methods of `Simulation` that read a run: the queries of every node kind, and the debugger's."""

    willshaw = formulas.willshaw
    level = maps.level
    levels = maps.levels
    raised = maps.raised
    energy = memories.energy
    outcome = memories.outcome
    states = memories.states
    pattern = memories.pattern
    memorized = memories.memorized
    unstable = memories.unstable
    weights = memories.weights
    corrupt = memories.corrupt
    fired = formal.fired
    word = formal.output_word

    def explain(self, node: str, neuron: int, clock: int | None = None) -> Explanation:
        """Why the neuron fired or stayed silent at that clock of the history, by default the present one."""
        return self.engine.explain(node, neuron, self.engine.clock if clock is None else clock)

    def sums(self, field: str) -> NDArray[np.int64]:
        """Each neuron's sum in the last clock; all 0 at the first clock of the history."""
        return self.engine.fields.last_sums(field, self.engine.history)

    def assemblies(self, field: str) -> list[Stored]:
        """What the field was taught by `learn`, named by label, by mask or by clock."""
        return self.engine.fields.stored_assemblies(field)

    def synapses(self, field: str, rows: Iterable[int], columns: Iterable[int]) -> NDArray[np.uint8]:
        """The synapses from each neuron of `rows` onto each of `columns`."""
        memory = self.engine.fields.memories.get(field) or self.engine.fields.blank_memory(field)
        return memory.block(*(neuron_numbers(each, self.project.neurons) for each in (rows, columns)))

    def fill(self, field: str) -> float:
        """The share of the field's synapses that are set."""
        self.engine.fields.associative(field)
        memory = self.engine.fields.memories.get(field)
        return memory.fill() if memory else 0.0
