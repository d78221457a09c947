"""The base of every kind that is not a field. A kind names its subclass in `Kind.behaviour`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, TypeAlias

from numpy.typing import NDArray

from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.model.actions import Action
from apstudio.model.elements import Link, Node
from apstudio.model.project import Project
from apstudio.runtime.explanation import Account

State: TypeAlias = Mapping[str, NDArray[Any]]
"""Never written to, so it is its own snapshot. Arrays that a step leaves alone cost no history."""


class Input(NamedTuple):
    link: Link
    values: NDArray[Any]
    """The source's output before this clock, already shifted."""


class Behaviour(ABC):
    """Pure functions of a state. Stepping back, settling and saving all follow from them."""

    memory: ClassVar[frozenset[str]] = frozenset()
    """The arrays of the state that are learned; the others are passing activity."""

    def __init__(self, project: Project, node: Node) -> None:
        self.node = node
        self.settings = project.settings_of(node)

    @abstractmethod
    def initial(self) -> State: ...

    @abstractmethod
    def step(self, state: State, arrivals: Sequence[Input], actions: Sequence[Action], clock: int) -> State:
        """The state after clock number `clock`. Raising an `ActionError` leaves the whole run unchanged."""

    @abstractmethod
    def output(self, state: State, port: str) -> NDArray[Any]:
        """A neuron counts as active where its value at the first port is above zero."""

    @abstractmethod
    def explain(
        self,
        before: State,
        after: State,
        arrivals: Sequence[Input],
        actions: Sequence[Action],
        clock: int,
        neuron: int,
    ) -> Account:
        """Why that element of the first output is what it is after `step` was given these."""

    def neuron_names(self) -> Sequence[str]:
        """If the elements of the first output have names, each gets a band of its own in the raster."""
        return ()

    def overlaps(self, state: State) -> Mapping[str, float]:
        """How near the output is to each pattern that the node knows by name."""
        return {}

    def fitted(self, saved: State) -> State | None:
        """A state from a file, or from before an edit, as `step` can take it. None if it has no meaning."""
        return saved if same_layout(saved, self.initial()) else None

    def store(self, state: State, patterns: Iterable[Any]) -> State:
        raise self._has_no_memory()

    def recall(self, state: State, cues: Iterable[Any], clocks: int) -> NDArray[Any]:
        raise self._has_no_memory()

    def _has_no_memory(self) -> ActionError:
        return ActionError(_("“{id}” has no memory for patterns.").format(id=self.node.id))


def same_layout(one: State, other: State) -> bool:
    """Whether they have arrays of the same names, shapes and types."""
    return _layout(one) == _layout(other)


def _layout(state: State) -> dict[str, object]:
    return {name: (array.shape, array.dtype) for name, array in state.items()}
