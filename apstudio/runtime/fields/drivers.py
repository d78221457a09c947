"""Drivers: Python classes that compute the output of classifiers and of table and picture coders.

These nodes link to fields, which a compiled kernel steps. So before each clock a driver gives its output to
that kernel, which logs it.
"""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import Error
from apstudio.model.actions import NO_NEURONS, Action, Neurons
from apstudio.model.elements import Link, Node
from apstudio.model.project import Project
from apstudio.runtime.explanation import Explanation
from apstudio.runtime.history import History
from apstudio.runtime.state import RunState


class ClockContext(NamedTuple):
    """Functions that a `Driver` may call: `mask` returns a name's neurons, and `state` all nodes' states."""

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
    """The new learned state of each node that the clock changes, by ID, or None if the node forgets."""
    update: Callable[[int], None] | None = None
    """A function that applies the clock's learning in place when called with 1, and undoes it with −1."""
    anew: bool = False
    """Whether the clock trains from scratch, discarding what the nodes had learned before."""
    warning: str | None = None

    @property
    def is_empty(self) -> bool:
        return not (len(self.output) or self.activity or self.memories or self.update or self.warning)


class Driver(ABC):
    """Computes in Python which neurons fire in one node that links to fields, such as a classifier."""

    def __init__(self, project: Project, node: Node) -> None:
        self.project, self.node = project, node
        self.settings = project.node_settings(node)
        self.memory: Any = None
        """What the node has learned, or None. Its `arrays()` method returns what `load` restores."""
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
    """Holds the `Driver` of each classifier, table coder and picture coder of a project."""

    def __init__(self, project: Project) -> None:
        # Coders come first, since their output is delivered in the same clock.
        nodes = sorted(project.nodes, key=lambda node: bool(node.kind.inputs))
        self.by_node: dict[str, Driver] = {
            node.id: resolve_name(node.kind.driver)(project, node) for node in nodes if node.kind.driver
        }

    def commit(self, steps: Mapping[str, DriverStep], history: History) -> dict[str, bool]:
        """Apply a clock's activity and learning to classifiers and their coders, undoably in `history`.

        Return a dict from the ID of each node that learned to whether it was trained from scratch.
        """
        taught = {}
        for node, step in steps.items():
            if step.activity is not self.by_node[node].activity:
                size = sum(getattr(part, "nbytes", 0) for part in step.activity or ())
                history.set_attribute(self.by_node[node], "activity", step.activity, size)
            for owner, memory in step.memories.items():
                before = self.by_node[owner].memory
                kept = {id(array) for array in _arrays(memory)}
                size = sum(array.nbytes for array in _arrays(before) if id(array) not in kept)
                history.set_attribute(self.by_node[owner], "memory", memory, size)
                taught[owner] = step.anew
            if step.update:
                history.change(operator.call, step.update, -1, 1)
                taught[node] = False
        return taught

    def load(self, node: str, arrays: Mapping[str, NDArray[Any]]) -> bool:
        """Restore what a node had learned from saved arrays. Return False if they do not suit the node."""
        try:
            self.by_node[node].load(arrays)
        except (Error, ValueError, LookupError, TypeError, AttributeError):
            return False
        return True


def _arrays(memory: Any) -> Iterable[NDArray[Any]]:
    return memory.arrays().values() if memory else ()


def net_input(sources: Sequence[LinkSource]) -> Neurons:
    """Return the neurons that some excitatory link carries and no inhibitory link does."""
    if len(sources) == 1 and sources[0].link.effect == "excite":
        return sources[0].arriving
    excited, inhibited = (
        np.concatenate([NO_NEURONS, *(each.arriving for each in sources if each.link.effect == effect)])
        for effect in ("excite", "inhibit")
    )
    return np.setdiff1d(excited, inhibited) if len(excited) else NO_NEURONS
