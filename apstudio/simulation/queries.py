"""The methods of `Simulation` that read a run without changing it."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from apstudio.model.actions import normalize_name, pattern_indices
from apstudio.networks.formal import builtins as formal
from apstudio.networks.learning import queries as learning
from apstudio.networks.maps import builtins as maps
from apstudio.networks.memories import builtins as memories
from apstudio.program.builtins.queries import Host
from apstudio.runtime.explanation import AssemblyExplanation, NeuronExplanation
from apstudio.runtime.state import StoredAssembly


class Queries(Host):
    """The base class of `Simulation` that holds its queries, such as `energy`, `explain` and `fill`."""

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
    answer = learning.answer
    lead = learning.lead
    votes = learning.votes
    cross_validate = learning.cross_validate
    fired = formal.fired
    word = formal.output_word

    def explain(self, node: str, neuron: int, clock: int | None = None) -> NeuronExplanation:
        """Return why the neuron fired or stayed silent at a clock of the history, by default the present."""
        return self.engine.explain(node, neuron, self.engine.clock if clock is None else clock)

    def explain_assembly(
        self, field: str, name: str | None = None, clock: int | None = None
    ) -> AssemblyExplanation:
        """Return why the named assembly won in the field, or why not, at a clock of the history.

        Without a name it explains the winner, and without a clock the present.
        """
        name = None if name is None else normalize_name(name)
        return self.engine.explain_assembly(field, name, self.engine.clock if clock is None else clock)

    def sums(self, field: str) -> NDArray[np.int64]:
        """Return the input that each neuron got through the field's own synapses in the last clock.

        It is all zeros at the first clock of the history.
        """
        return self.engine.fields.last_sums(field, self.engine.history)

    def assemblies(self, field: str) -> list[StoredAssembly]:
        """Return the `name` and `neurons` of the first 5,000 assemblies learned, and all labelled ones."""
        return self.engine.fields.stored_assemblies(field)

    def synapses(self, field: str, rows: Iterable[int], columns: Iterable[int]) -> NDArray[np.uint8]:
        """Return the matrix of synapses from each neuron of `rows` onto each neuron of `columns`."""
        memory = self.engine.fields.memory_or_blank(self.project.node(field).id)
        return memory.block(*(pattern_indices(each, self.project.neurons) for each in (rows, columns)))

    def fill(self, field: str) -> float:
        """Return the share, 0 to 1, of an associative field's synapses that are set."""
        self.engine.fields.associative_index(field)
        memory = self.engine.fields.memories.get(field)
        return memory.fill() if memory else 0.0
