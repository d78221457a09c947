"""Drivers: Python classes that compute the output of classifiers and of table and picture coders.

Such nodes link to fields. Before each clock a driver gives its output to the kernel, which logs it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import Error
from apstudio.model.actions import NO_NEURONS, Action, Neurons
from apstudio.model.elements import Link, Node, shift_offset
from apstudio.model.project import Project
from apstudio.model.signals import ClockSignals
from apstudio.runtime.explanation import Explanation
from apstudio.runtime.history import History
from apstudio.runtime.state import RunState


class ClockContext(NamedTuple):
    """What a `Driver` may call during a clock: `mask` for a name's neurons, `state` for the run's."""

    mask: Callable[[str], Neurons]
    state: Callable[[], RunState]


class LinkSource(NamedTuple):
    """The neurons that one open link carries to its target in one clock."""

    link: Link
    clock: int
    """The clock at which the link's source fired these neurons."""
    neurons: Neurons
    arriving: Neurons
    """The source's active neurons as they arrive, after the link's shift."""


@dataclass(slots=True)
class DriverStep:
    """The result of `Driver.step`: the node's next output, and any change to what it has learned."""

    output: Neurons
    activity: Any = None
    names: tuple[str, ...] = ()
    """The names that the output encodes, such as a class, so that queries can recognize them."""
    memories: dict[str, Any] = field(default_factory=dict)
    """What each node will have learned after the clock, by ID. A classifier also trains its coders."""
    update: Callable[[int], None] | None = None
    """A function that applies the clock's learning in place when called with 1, and undoes it with −1."""
    anew: bool = False
    """Whether the clock trains from scratch, discarding what the nodes had learned before."""
    warning: str | None = None

    @property
    def is_empty(self) -> bool:
        return not (len(self.output) or self.activity or self.memories or self.update or self.warning)


class Driver(ABC):
    """Computes in Python the output of one node, such as a classifier, that links to fields.

    `Kind.driver` names the subclass.
    """

    def __init__(self, project: Project, node: Node) -> None:
        self.project, self.node = project, node
        self.settings = project.node_settings(node)
        self.memory: Any = None
        """What the node has learned, or None.

        It has an `arrays()` method, whose result `load` can restore.
        """
        self.activity: Any = None
        """What the node keeps from the last clock for queries and explanations. It is not saved."""

    @abstractmethod
    def step(self, actions: Sequence[Action], received: Neurons, context: ClockContext) -> DriverStep:
        """Return the effect of the next clock without changing anything, or raise `ActionError`."""

    @abstractmethod
    def explain(self, neuron: int, actions: Sequence[Action], sources: Sequence[LinkSource]) -> Explanation:
        """Explain a neuron at the present clock, given that clock's actions and open links."""

    @abstractmethod
    def load(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        """Set the memory from saved arrays. Raise `ValueError` if they do not suit the node."""


class Drivers:
    """Holds and steps the `Driver` of each classifier, table coder and picture coder of a project."""

    def __init__(self, project: Project) -> None:
        self._project = project
        # Coders come first, since their output is delivered in the same clock.
        nodes = sorted(
            (node for node in project.nodes if node.kind.driver), key=lambda n: bool(n.kind.inputs)
        )
        self.by_node: dict[str, Driver] = {
            node.id: resolve_name(node.kind.driver or "")(project, node) for node in nodes
        }
        self._always_open = [link for link in project.always_open if link.target in self.by_node]

    def sources(
        self, node: str, signals: ClockSignals, clock: int, output_at: Callable[[str, int], Neurons]
    ) -> list[LinkSource]:
        """Return what each open link carries to the node in a clock."""
        sources, size = [], self._project.neurons
        for link in dict.fromkeys((*self._always_open, *signals.opened)):
            if link.target == node:
                sent_at = clock - bool(self._project.node(link.source).kind.inputs)
                neurons = output_at(link.source, sent_at)
                arriving = (neurons + shift_offset(link.shift, size)) % size if link.shift else neurons
                sources.append(LinkSource(link, sent_at, neurons, arriving))
        return sources

    def compute(
        self,
        signals: ClockSignals,
        clock: int,
        output_at: Callable[[str, int], Neurons],
        context: ClockContext,
    ) -> dict[str, DriverStep]:
        """Return each driver's output and learning in the given clock, by node ID. `commit` applies them."""
        steps: dict[str, DriverStep] = {}

        def output(node: str, at: int) -> Neurons:
            return steps[node].output if at == clock and node in steps else output_at(node, at)

        for node, driver in self.by_node.items():
            received = _combine(self.sources(node, signals, clock, output))
            steps[node] = driver.step(signals.actions_for(node), received, context)
        return steps

    def commit(self, steps: Mapping[str, DriverStep], history: History) -> dict[str, bool]:
        """Apply the drivers' steps, and record them in the history.

        Return a dict from the ID of each node that learned to whether it was trained from scratch.
        """
        taught = {}
        for node, step in steps.items():
            activity = self.by_node[node].activity
            if step.activity is not activity:
                size = sum(getattr(part, "nbytes", 0) for part in step.activity or ())
                history.change(self._set_activity, node, activity, step.activity, size)
            for owner, memory in step.memories.items():
                before = self.by_node[owner].memory
                kept = {id(array) for array in _arrays(memory)}
                size = sum(array.nbytes for array in _arrays(before) if id(array) not in kept)
                history.change(self.set_memory, owner, before, memory, size)
                taught[owner] = step.anew
            if step.update:
                history.change(_apply_update, step.update, -1, 1)
                taught[node] = False
        return taught

    def load(self, node: str, arrays: Mapping[str, NDArray[Any]]) -> bool:
        """Restore what a node had learned from saved arrays. Return False if they do not suit the node."""
        try:
            self.by_node[node].load(arrays)
        except (Error, ValueError, LookupError, TypeError, AttributeError):
            return False
        return True

    def set_memory(self, node: str, memory: Any) -> None:
        self.by_node[node].memory = memory

    def _set_activity(self, node: str, activity: Any) -> None:
        self.by_node[node].activity = activity


def _arrays(memory: Any) -> Iterable[NDArray[Any]]:
    return memory.arrays().values() if memory else ()


def _apply_update(update: Callable[[int], None], direction: int) -> None:
    update(direction)


def _combine(sources: Sequence[LinkSource]) -> Neurons:
    """Return the neurons that some excitatory link carries and no inhibitory link does."""
    if len(sources) == 1 and sources[0].link.effect == "excite":
        return sources[0].arriving
    excited, inhibited = (
        np.concatenate([NO_NEURONS, *(each.arriving for each in sources if each.link.effect == effect)])
        for effect in ("excite", "inhibit")
    )
    return np.setdiff1d(excited, inhibited) if len(excited) else NO_NEURONS
