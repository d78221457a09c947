"""`Behaviour`, the base class that runs a network such as a Hopfield net or a cognitive map."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.model.actions import Action
from apstudio.model.elements import Link, Node
from apstudio.model.project import Project
from apstudio.runtime.explanation import Explanation

State: TypeAlias = Mapping[str, NDArray[Any]]
"""A node's arrays by name. They are never modified, so the history keeps them without copying."""


class LinkInput(NamedTuple):
    link: Link
    values: NDArray[Any]
    """The output of the link's source before this clock, rotated by the link's shift."""


class Behaviour(ABC):
    """Runs one node, such as a Hopfield net, as pure functions from one immutable state to the next.

    The engine keeps those states, so a subclass needs no code for stepping back or saving.
    """

    memory: ClassVar[frozenset[str]] = frozenset()
    """The names of the state's arrays that hold what the node has learned, such as its weights."""

    def __init__(self, project: Project, node: Node) -> None:
        self.node = node
        self.settings = project.node_settings(node)

    @abstractmethod
    def initial(self) -> State: ...

    @abstractmethod
    def step(
        self, state: State, link_inputs: Sequence[LinkInput], actions: Sequence[Action], clock: int
    ) -> State:
        """Return the node's next state, for clock number `clock`, or raise `ActionError`.

        If there are no actions and this returns `state` itself, the engine skips the node until it gets an
        action or a new input. So a node that changes with time alone must always return a new state.
        """

    @abstractmethod
    def output(self, state: State, port: str) -> NDArray[Any]:
        """Return the values at an output port. A neuron fires if its value at the first port is above 0."""

    @abstractmethod
    def explain(
        self,
        before: State,
        after: State,
        link_inputs: Sequence[LinkInput],
        actions: Sequence[Action],
        clock: int,
        neuron: int,
    ) -> Explanation:
        """Explain a neuron's output in the clock that took the node from state `before` to `after`."""

    def neuron_names(self) -> Sequence[str]:
        """Return the names of the output neurons, such as a map's concepts, or () if they have none."""
        return ()

    def overlaps(self, state: State) -> Mapping[str, float]:
        """Return the overlap of the output with each pattern that the node knows by name."""
        return {}

    def adapt_state(self, saved: State) -> State | None:
        """Adapt a state from a file or from before an edit to this node. Return None if it cannot be used."""
        return saved if same_layout(saved, self.initial()) else None

    def store(self, state: State, patterns: Iterable[Any]) -> State:
        raise self._no_memory_error()

    def recall(self, state: State, cues: Iterable[Any], clocks: int) -> NDArray[Any]:
        raise self._no_memory_error()

    def _no_memory_error(self) -> ActionError:
        return ActionError(_("“{id}” has no memory for patterns.").format(id=self.node.id))


def distinct_states(states: Sequence[State]) -> tuple[list[State], NDArray[np.int64]]:
    """Return the states without repeats of the same object, and each given state's index among them."""
    distinct = {id(state): state for state in states}
    index_of = {identity: index for index, identity in enumerate(distinct)}
    return list(distinct.values()), np.array([index_of[id(state)] for state in states])


def same_layout(one: State, other: State) -> bool:
    """Return whether two states have arrays of the same names, shapes and types."""
    return one.keys() == other.keys() and all(
        array.shape == other[name].shape and array.dtype == other[name].dtype for name, array in one.items()
    )
