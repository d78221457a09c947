"""The engine, which advances all nodes under one clock and can return to any recorded clock."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from typing import Any, TypeVar

import numpy as np

from apstudio.errors import ActionError, ModelError
from apstudio.i18n import _
from apstudio.model.actions import Action
from apstudio.model.control_signals import resolve_actions
from apstudio.model.fields import has_assemblies
from apstudio.model.problems import structure_errors
from apstudio.model.project import Project
from apstudio.runtime.behaviour import Behaviour, State
from apstudio.runtime.components import Components
from apstudio.runtime.explanation import AssemblyExplanation, Explanation, NeuronExplanation
from apstudio.runtime.fields.assembly_explaining import AssemblyExplainer
from apstudio.runtime.fields.commands import ClockCommands
from apstudio.runtime.fields.unit import MAX_BLOCK_CLOCKS, FieldUnit
from apstudio.runtime.fields.usage_warnings import MistakeDetector
from apstudio.runtime.history import DEFAULT_BUDGET, History
from apstudio.runtime.revisions import Revisions
from apstudio.runtime.state import NodeState, RunState, StateKey
from apstudio.runtime.unit import Unit

SomeBehaviour = TypeVar("SomeBehaviour", bound=Behaviour)

_BYTES_PER_COMPILED_CLOCK = 1000
_MAX_COMPILED_BYTES = 32 * 2**20


class Engine:
    """Advances all of a project's nodes clock by clock, and records a history for stepping back.

    The project must not be edited afterwards, and the arrays of `state` are used without copying.
    """

    def __init__(self, project: Project, state: RunState | None = None, budget: int = DEFAULT_BUDGET) -> None:
        if errors := structure_errors(project):
            raise ModelError("\n".join(map(str, errors)))
        self.project = project
        self.fields = FieldUnit(project, state)
        self.components = Components(project)
        self.units: dict[str, Unit] = {
            node.id: self.components if node.kind.behaviour else self.fields for node in project.nodes
        }
        self.always_open = project.always_open
        self.revisions = Revisions()
        self.incompatible = self._load_state(state) if state else []
        """The saved node states that match no node of the project."""
        self._compiled: dict[tuple[Action, ...], ClockCommands] = {}
        self._compiled_bytes = 0
        self.mistakes = MistakeDetector(self.fields)
        self._start_history(budget)

    @property
    def clock(self) -> int:
        return self.fields.clock

    def unit(self, node: str) -> Unit:
        try:
            return self.units[node]
        except (KeyError, TypeError):
            return self.units[self.project.node(node).id]

    def fingerprints(self, node: str, clocks: int) -> list[int]:
        """Return a hash of the node's state for each of the last `clocks` clocks.

        `clocks` may exceed 1 only for the node that the last `advance_block` watched for a repeated state.
        """
        output_hashes: list[int] = self.fields.output_hashes[:clocks].tolist()
        return output_hashes if clocks > 1 else [self.unit(node).fingerprint(node)]

    def check(self, actions: tuple[Action, ...]) -> None:
        """Raise an error if these actions are invalid, without taking a clock or allocating synapses."""
        commands = self._compiled.get(actions) or self._compile(actions)
        self.components.compute(commands.signals, self.clock + 1)
        self.fields.driver_steps(commands, self.state)

    def advance(self, actions: tuple[Action, ...], clocks: int = 1) -> None:
        """Run that many clocks, each with these actions from the user. A failing clock changes nothing."""
        while clocks > 0:
            clocks -= self.advance_block(actions, clocks, by_hand=True)

    def advance_block(
        self, actions: tuple[Action, ...], most: int, watched: str | None = None, by_hand: bool = False
    ) -> int:
        """Run up to `most` clocks with these actions, in one kernel call. Return how many were run.

        It stops early if the node `watched` returns to a state that it had during the call. `by_hand` marks
        any learning as the user's, which rerunning the program would not repeat.
        """
        commands = self._compiled.get(actions) or self._compile(actions)
        clocks = most if most < MAX_BLOCK_CLOCKS else MAX_BLOCK_CLOCKS
        if self.fields.drivers.by_node:
            commands, clocks = self._prepare_with_drivers(commands, clocks, by_hand)
        elif commands.needs_python or self.components.awake:
            clocks = self._prepare(commands, clocks, by_hand)
        decoding = self.mistakes.decoding
        if commands.may_warn or watched or (decoding and not decoding <= commands.summary.held):
            self.mistakes.check(commands.summary, watched, self.history)
        if watched in self.fields.index_of:
            return self.fields.advance(commands, clocks, self.fields.index_of[watched], self.history)
        # The kernel cannot watch a component, so that is done after each clock.
        return self.fields.advance(commands, 1 if watched else clocks, -1, self.history)

    def _prepare(self, commands: ClockCommands, clocks: int, by_hand: bool) -> int:
        """Do the work of the next clock that the kernel cannot, such as stepping the components.

        Return how many of the `clocks` the kernel may then run before Python is needed again.
        """
        states = self.components.behaviours and self.components.compute(commands.signals, self.clock + 1)
        self.fields.prepare(commands, self.history)
        for node in self.components.commit(states, commands.signals, self.history) if states else ():
            verbs = {action.verb for action in commands.signals.actions_for(node)}
            self.revisions.advance(node, self.history, by_hand, anew="forget" in verbs)
        for action in commands.learning_actions:
            if not self.fields.has_learned(action.node):
                self.revisions.forget(action.node, self.history)
            elif self.fields.count(action.node):
                self.revisions.advance(action.node, self.history, by_hand)
        return 1 if states or commands.learning_actions or commands.is_random else clocks

    def _prepare_with_drivers(
        self, commands: ClockCommands, clocks: int, by_hand: bool
    ) -> tuple[ClockCommands, int]:
        """Do the next clock's work that the kernel cannot, such as stepping classifiers and their coders.

        Return the commands with those nodes' outputs added, and how many clocks the kernel may then run.
        """
        fields, steps = self.fields, self.fields.driver_steps(commands, self.state)
        clocks = self._prepare(commands, clocks, by_hand)
        if clocks > 1 and (
            any(commands.signals)
            or not all(step.is_empty for step in steps.values())
            or not fields.is_at_rest()
        ):
            clocks = 1
        for node, anew in fields.drivers.commit(steps, self.history).items():
            if fields.has_learned(node):
                self.revisions.advance(node, self.history, by_hand, anew)
            else:
                self.revisions.forget(node, self.history)
        for node, step in steps.items():
            fields.masks.register_names(step.names, self.history)
            if step.warning:
                fields.warnings.append((node, step.warning))
        outputs = {node: step.output for node, step in steps.items() if len(step.output)}
        return fields.compiler.with_outputs(commands, outputs) if outputs else commands, clocks

    def seek(self, clock: int) -> None:
        """Go to a recorded clock. Later clocks stay in the history until `drop_future` is called."""
        history = self.history
        if not isinstance(clock, int | np.integer) or not history.earliest <= clock <= history.latest:
            raise ActionError(_("Clock {clock} is not in the history.").format(clock=clock))
        history.replay_changes(self.clock, clock)
        self.fields.seek(int(clock), self.history)

    @contextmanager
    def visiting(self, clock: int) -> Iterator[None]:
        """Go to a recorded clock, and return to the present one on leaving the block."""
        present = self.clock
        self.seek(clock)
        try:
            yield
        finally:
            self.seek(present)

    def explain(self, node: str, neuron: int, clock: int) -> NeuronExplanation:
        unit = self.unit(node)
        if not isinstance(neuron, Integral) or not 0 <= neuron < unit.width(node):
            message = _("There is no neuron {number}: they are numbered from 0 to {last}.")
            raise ActionError(message.format(number=neuron, last=unit.width(node) - 1))
        neuron = int(neuron)
        with self.visiting(clock):
            fired, signals = neuron in unit.active(node), self.history.signals_at(clock)
            if signals is None:
                explanation = Explanation(
                    "start", _("The history begins at this clock, so there is no cause to show.")
                )
            else:
                explanation = unit.explain(node, neuron, self.history, self.clock, signals)
        return NeuronExplanation(**vars(explanation), node=node, neuron=neuron, clock=int(clock), fired=fired)

    def explain_assembly(self, node: str, name: str | None, clock: int) -> AssemblyExplanation:
        if not has_assemblies(self.project.node(node)):
            raise ActionError(_("“{id}” is not a field.").format(id=node))
        with self.visiting(clock):
            return AssemblyExplainer(self.fields, self.history, node).explain(name)

    def drop_future(self) -> None:
        self.fields.drop_future(self.history)
        self.mistakes.reset()
        self.revisions.drop_future()

    def component(self, node: str, kind: type[SomeBehaviour]) -> tuple[SomeBehaviour, State]:
        """Return a node's behaviour and state. Raise `ActionError` unless the behaviour is of that class."""
        behaviour = self.components.behaviours.get(self.project.node(node).id)
        if not isinstance(behaviour, kind):
            message = _("This cannot be asked of “{id}”, whose kind is {kind}.")
            raise ActionError(message.format(id=node, kind=self.project.node(node).kind.name))
        return behaviour, self.components.states[node].state

    def states_between(self, node: str, first: int, last: int) -> list[State]:
        """Return the state of a node that has a `Behaviour` at each recorded clock from `first` to `last`."""
        return self.components.states_between(node, self.history, self.clock, first, last)

    def store(self, node: str, patterns: Iterable[Any]) -> None:
        self.unit(node).store(node, patterns)
        self.revisions.drop_future()
        self.revisions.advance(self.project.node(node).id, None, by_hand=True)
        self._start_history(self.history.budget)

    def set_memories(self, memories: Mapping[str, Any]) -> None:
        """Replace what classifiers and their coders have learned, by node ID, and start a new history."""
        drivers = self.fields.drivers.by_node
        if not isinstance(memories, Mapping) or not all(
            self.project.node(node).id in drivers and (memory is None or hasattr(memory, "arrays"))
            for node, memory in memories.items()
        ):
            raise ActionError(
                _("set_memories takes a dict of what classifiers and their coders have learned, by ID.")
            )
        self.revisions.drop_future()
        for node, memory in memories.items():
            drivers[node].memory = memory
            self.revisions.advance(node, None, by_hand=True, anew=True)
        self._start_history(self.history.budget)

    def state(self) -> RunState:
        nodes = tuple(
            replace(unit.state(node), revision=self.revisions.present.get(node))
            for node, unit in self.units.items()
        )
        return RunState(self.clock, tuple(self.fields.masks.known.assemblies), nodes)

    def _start_history(self, budget: int) -> None:
        self.history = History(budget)
        self.fields.start_page(self.history)

    def _compile(self, actions: tuple[Action, ...]) -> ClockCommands:
        commands = self.fields.compiler.compile(resolve_actions(self.project, actions), self.clock + 1)
        size = _BYTES_PER_COMPILED_CLOCK + commands.neurons.nbytes
        self.history.charge(size)
        if self._compiled_bytes > _MAX_COMPILED_BYTES:
            self._compiled.clear()
            self._compiled_bytes = 0
        if not commands.is_random:
            self._compiled[actions] = commands
            self._compiled_bytes += size
        return commands

    def _load_state(self, state: RunState) -> list[NodeState]:
        unclaimed = {StateKey.of(self.project, node): node.id for node in self.project.nodes}
        incompatible = []
        for saved in state.nodes:
            node = unclaimed.get(saved.state_key)
            if node is not None and self.units[node].load_state(node, saved):
                del unclaimed[saved.state_key]
                if self.units[node].has_learned(node):
                    self.revisions.load_state(node, saved.revision)
            else:
                incompatible.append(saved)
        return incompatible
