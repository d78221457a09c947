"""Runs the components: the nodes that have a `Behaviour`, such as Hopfield nets and maps."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError, did_you_mean
from apstudio.i18n import _
from apstudio.model.actions import Neurons
from apstudio.model.control_signals import ClockSignals
from apstudio.model.elements import shift_offset
from apstudio.model.project import Project
from apstudio.runtime.behaviour import Behaviour, LinkInput, State
from apstudio.runtime.explanation import Explanation
from apstudio.runtime.history import History
from apstudio.runtime.raster import Raster, RasterRequest, behaviour_raster
from apstudio.runtime.state import NodeState, StateKey
from apstudio.runtime.unit import sort_by_overlap


@dataclass(slots=True, eq=False)
class ComponentState:
    state: State
    changed: bool = False
    learned: bool = False


class Components:
    """Holds the state of each node that has a `Behaviour`, such as a Hopfield net, and steps it."""

    graded = True

    def __init__(self, project: Project) -> None:
        self._project = project
        self.behaviours: dict[str, Behaviour] = {
            node.id: resolve_name(node.kind.behaviour)(project, node)
            for node in project.nodes
            if node.kind.behaviour
        }
        self.states = {
            node: ComponentState(behaviour.initial()) for node, behaviour in self.behaviours.items()
        }
        self._always_open = [link for link in project.always_open if link.source in self.behaviours]
        self.awake = set(self.behaviours)
        """The IDs of the components that may change even without an action. The rest are not stepped."""
        self._order = {node: number for number, node in enumerate(self.behaviours)}
        self._followers: dict[str, set[str]] = defaultdict(set)
        """For each component, the IDs of the targets of its links that are always open."""
        for link in self._always_open:
            self._followers[link.source].add(link.target)

    def update_nodes(self, project: Project) -> None:
        """Give each `Behaviour` its updated `Node`, after an edit that keeps the project's structure."""
        for node_id, behaviour in self.behaviours.items():
            behaviour.node = project.node(node_id)

    def compute(self, signals: ClockSignals, clock: int) -> dict[str, State]:
        """Return the next state of each node that may change in this clock. `commit` applies them."""
        if not (nodes := self.awake | self._signalled(signals)):
            return {}
        link_inputs = self._inputs(signals, lambda node: self.states[node].state)
        return {
            node: self.behaviours[node].step(
                self.states[node].state, link_inputs[node], signals.actions_for(node), clock
            )
            for node in sorted(nodes, key=self._order.__getitem__)
        }

    def commit(self, states: dict[str, State], signals: ClockSignals, history: History) -> list[str]:
        """Apply and record the states that `compute` returned. Return the IDs of the nodes that learned."""
        taught = []
        self.awake = {node for node, state in states.items() if state is not self.states[node].state}
        self.awake |= self._signalled(signals)
        for node, state in states.items():
            behaviour, before = self.behaviours[node], self.states[node]
            fresh = {name for name, array in state.items() if array is not before.state.get(name)}
            if fresh or before.changed:
                changed = not np.array_equal(self.output(node), self._output(node, state))
                learned = bool(fresh & behaviour.memory)
                after = ComponentState(state, changed, before.learned or learned)
                size = sum(state[name].nbytes for name in fresh)
                history.change(self._put, node, before, after, size)
                if learned:
                    taught.append(node)
        return taught

    def states_between(self, node: str, history: History, now: int, first: int, last: int) -> list[State]:
        states = history.values_between(self._put, node, self.states[node], now, first, last)
        return [current.state for current in states]

    def output(self, node: str, port: str = "") -> NDArray[Any]:
        return self._output(node, self.states[node].state, port)

    def width(self, node: str, port: str = "") -> int:
        return len(self.output(node, port))

    def neuron_names(self, node: str) -> Sequence[str]:
        return self.behaviours[node].neuron_names()

    def sample(self, node: str, port: str) -> tuple[NDArray[Any], int]:
        output = self.output(node, port)
        firing = int(np.count_nonzero(output > 0))
        return output.astype(np.int8) if output.dtype == np.bool_ else output, firing

    def version(self, node: str) -> object:
        return self.states[node]

    def explain(
        self, node: str, neuron: int, history: History, now: int, signals: ClockSignals
    ) -> Explanation:
        def before(each: str) -> State:
            return self.states_between(each, history, now, now - 1, now - 1)[0]

        after, inputs = self.states[node].state, self._inputs(signals, before)[node]
        return self.behaviours[node].explain(
            before(node), after, inputs, signals.actions_for(node), now, neuron
        )

    def raster(
        self, request: RasterRequest, history: History, now: int, clocks: range, cache: dict[object, Any]
    ) -> Raster:
        states = self.states_between(request.node, history, now, clocks[0], clocks[-1])
        return behaviour_raster(self.behaviours[request.node], states, request)

    def count(self, node: str) -> int:
        return len(self.active(node))

    def active(self, node: str) -> Neurons:
        return np.flatnonzero(self.output(node) > 0).astype(np.int32)

    def changed(self, node: str) -> bool:
        return self.states[node].changed

    def fingerprint(self, node: str) -> int:
        memory, state = self.behaviours[node].memory, self.states[node].state
        return hash(b"".join(array.tobytes() for name, array in state.items() if name not in memory))

    def knows(self, node: str, name: str) -> bool:
        return name in self._overlaps(node)

    def overlap(self, node: str, name: str) -> float:
        overlaps = self._overlaps(node)
        if name not in overlaps:
            message = _("“{id}” knows nothing called “{name}”.").format(id=node, name=name)
            raise ActionError(message + did_you_mean(name, overlaps))
        return overlaps[name]

    def best_matches(self, node: str, at_least: float) -> list[tuple[str, float]]:
        return sort_by_overlap(pair for pair in self._overlaps(node).items() if pair[1] >= at_least)

    def has_learned(self, node: str) -> bool:
        return self.states[node].learned

    def store(self, node: str, patterns: Iterable[Any]) -> None:
        stored = self.behaviours[node].store(self.states[node].state, patterns)
        self._put(node, ComponentState(stored, learned=True))

    def recall(self, node: str, cues: Iterable[Any], clocks: int) -> NDArray[Any]:
        return self.behaviours[node].recall(self.states[node].state, cues, clocks)

    def state(self, node: str) -> NodeState:
        current = self.states[node]
        return NodeState(
            node, StateKey.of(self._project, self._project.node(node)), current.learned, current.state
        )

    def load_state(self, node: str, state: NodeState) -> bool:
        if (adapted := self.behaviours[node].adapt_state(state.arrays)) is not None:
            self._put(node, ComponentState(adapted, learned=state.learned))
        return adapted is not None

    def _put(self, node: str, state: ComponentState) -> None:
        self.states[node] = state
        self.awake.add(node)
        self.awake |= self._followers[node]

    def _signalled(self, signals: ClockSignals) -> set[str]:
        """Return the IDs of the nodes with a `Behaviour` that this clock's actions or opened links target."""
        nodes = [action.node for action in signals.on_nodes] + [link.target for link in signals.opened]
        return self.behaviours.keys() & nodes

    def _overlaps(self, node: str) -> Mapping[str, float]:
        return self.behaviours[node].overlaps(self.states[node].state)

    def _output(self, node: str, state: State, port: str = "") -> NDArray[Any]:
        behaviour = self.behaviours[node]
        return behaviour.output(state, port or behaviour.node.kind.outputs[0].name)

    def _inputs(self, signals: ClockSignals, state_of: Callable[[str], State]) -> dict[str, list[LinkInput]]:
        """Return what each component's open links bring it in a clock, given each source's prior state."""
        inputs = defaultdict(list)
        for link in dict.fromkeys((*self._always_open, *signals.opened)):
            if link.source in self.behaviours:
                values = self._output(link.source, state_of(link.source), link.source_port)
                shifted = np.roll(values, shift_offset(link.shift, len(values))) if link.shift else values
                inputs[link.target].append(LinkInput(link, shifted))
        return inputs
