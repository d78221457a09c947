"""Reads from the history what reached a field, and through which links."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from apstudio.model.actions import Neurons
from apstudio.model.elements import Link, shift_offset
from apstudio.runtime.fields.batches import PatternBatch
from apstudio.runtime.fields.unit import FieldUnit
from apstudio.runtime.history import History

MAX_CLOCKS_BACK = 5000


class FieldInput(NamedTuple):
    """The neurons that one link, or one `force` or `suppress`, brought to a field."""

    link: Link | None
    inhibits: bool
    clock: int
    sent_at: int
    neurons: Neurons


class PastClock(NamedTuple):
    clock: int
    verbs: frozenset[str]
    inputs: list[FieldInput]


class InputReader:
    """Reads the clocks up to the present one, at most `MAX_CLOCKS_BACK` of them."""

    def __init__(self, fields: FieldUnit, history: History) -> None:
        self._fields, self._history = fields, history
        self.first = max(history.earliest, fields.clock - MAX_CLOCKS_BACK)
        self._outputs: dict[str, tuple[PatternBatch, NDArray[np.int64]]] = {}

    def outputs(self, node: str) -> tuple[PatternBatch, NDArray[np.int64]]:
        """Return the node's distinct outputs, and which of them it had at each clock from `first` on."""
        if node not in self._outputs:
            self._outputs[node] = self._fields.outputs_between(
                node, self._history, self.first, self._fields.clock
            )
        return self._outputs[node]

    def output(self, node: str, clock: int) -> Neurons:
        patterns, indices = self.outputs(node)
        return patterns.pattern(indices[clock - self.first])

    def back_to_reset(self, node: str, last: int) -> Iterator[PastClock]:
        """Yield what reached the node in each clock from `last` backwards, ending with the clock that reset
        it, if any.
        """
        fields, project = self._fields, self._fields.project
        always = [link for link in project.always_open if link.target == node]
        for clock in range(last, self.first, -1):
            signals = self._history.signals_at(clock)
            assert signals is not None
            actions = signals.actions_for(node)
            verbs = frozenset(action.verb for action in actions)
            if "reset" in verbs:
                yield PastClock(clock, verbs, [])
                return
            inputs = [
                FieldInput(None, action.verb == "suppress", clock, clock, neurons)
                for action in actions
                if action.verb in ("force", "suppress")
                for neurons in fields.compiler.patterns(action, clock)
            ]
            for link in dict.fromkeys((*always, *signals.opened)):
                if link.target == node:
                    sent_at = clock - bool(project.node(link.source).kind.inputs)
                    neurons = self.shifted(self.output(link.source, sent_at), link)
                    inputs.append(FieldInput(link, link.effect == "inhibit", clock, sent_at, neurons))
            yield PastClock(clock, verbs, [each for each in inputs if len(each.neurons)])

    def shifted(self, neurons: Neurons, link: Link, direction: int = 1) -> Neurons:
        """Return the neurons as they arrive through the link or, with direction −1, as they were sent."""
        size = self._fields.project.neurons
        return (neurons + direction * shift_offset(link.shift, size)) % size
