"""A structure under one clock: it advances every node, and can return to any recorded clock."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from typing import Any, TypeVar

import numpy as np

from apstudio.errors import ActionError, ModelError
from apstudio.i18n import _
from apstudio.model.actions import Action
from apstudio.model.problems import structure_errors
from apstudio.model.project import Project
from apstudio.model.signals import resolve
from apstudio.runtime.behaviour import Behaviour, State
from apstudio.runtime.components import Components
from apstudio.runtime.explanation import Account, Explanation
from apstudio.runtime.fields.commands import Commands
from apstudio.runtime.fields.unit import LONGEST_BLOCK, FieldUnit
from apstudio.runtime.history import DEFAULT_BUDGET, History
from apstudio.runtime.revisions import Revisions
from apstudio.runtime.state import NodeState, RunState, StateKey
from apstudio.runtime.unit import Unit

SomeBehaviour = TypeVar("SomeBehaviour", bound=Behaviour)

_PLAN_BYTES = 1000
_REMEMBERED_PLAN_BYTES = 32 * 2**20


class Engine:
    """The project must not be edited afterwards. The engine takes the state's arrays for its own."""

    def __init__(self, project: Project, state: RunState | None = None, budget: int = DEFAULT_BUDGET) -> None:
        if errors := structure_errors(project):
            raise ModelError("\n".join(map(str, errors)))
        self.project = project
        self.fields = FieldUnit(project)
        self.components = Components(project)
        self.units: dict[str, Unit] = {
            node.id: self.components if node.kind.behaviour else self.fields for node in project.nodes
        }
        self.always_open = project.always_open
        self.revisions = Revisions()
        self.misfits = self._adopt(state or RunState())
        """The parts of the state that fit no node."""
        self._plans: dict[tuple[Action, ...], Commands] = {}
        self._plan_bytes = 0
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
        """The node's in each of the last clocks. Several must be one block that watched it."""
        trail: list[int] = self.fields.trail[:clocks].tolist()
        return trail if clocks > 1 else [self.unit(node).fingerprint(node)]

    def check(self, actions: tuple[Action, ...]) -> None:
        """Raise the error that a clock with these actions would."""
        commands = self._plans.get(actions) or self._plan(actions)
        self.components.compute(commands.signals, self.clock + 1)

    def advance(self, actions: tuple[Action, ...], clocks: int = 1) -> None:
        """Take clocks by hand with these actions, from the latest one. An error changes nothing."""
        while clocks > 0:
            clocks -= self.take_block(actions, clocks, by_hand=True)

    def take_block(
        self, actions: tuple[Action, ...], most: int, watched: str | None = None, by_hand: bool = False
    ) -> int:
        """Take as many clocks as the kernel can at once, and give how many.

        The block ends early where the watched node repeats a state that it had in the block.
        """
        commands = self._plans.get(actions) or self._plan(actions)
        clocks = most if most < LONGEST_BLOCK else LONGEST_BLOCK
        if commands.needs_python or self.components.behaviours:
            clocks = self._prepare(commands, clocks, by_hand)
        return self.fields.advance(
            commands, clocks, self.fields.index_of.get(watched, -1) if watched else -1, self.history
        )

    def _prepare(self, commands: Commands, clocks: int, by_hand: bool) -> int:
        """Do the next clock's part outside the kernel. Gives how many clocks can follow without another."""
        states = self.components.behaviours and self.components.compute(commands.signals, self.clock + 1)
        self.fields.prepare(commands, self.history)
        for node in self.components.switch(states, self.history) if states else ():
            verbs = {action.verb for action in commands.signals.on(node)}
            self.revisions.advance(node, self.history, by_hand, anew="forget" in verbs)
        for lesson in commands.lessons:
            if not self.fields.has_learned(lesson.node):
                self.revisions.forget(lesson.node, self.history)
            elif self.fields.count(lesson.node):
                self.revisions.advance(lesson.node, self.history, by_hand)
        return 1 if states or commands.lessons or commands.by_chance else clocks

    def seek(self, clock: int) -> None:
        """Go to a recorded clock. The clocks after it stay recorded until `drop_future`."""
        history = self.history
        if not isinstance(clock, int | np.integer) or not history.earliest <= clock <= history.latest:
            raise ActionError(_("Clock {clock} is not in the history.").format(clock=clock))
        history.replay_changes(self.clock, clock)
        self.fields.seek(int(clock), self.history)

    @contextmanager
    def visiting(self, clock: int) -> Iterator[None]:
        """Be at a recorded clock for the length of the block."""
        present = self.clock
        self.seek(clock)
        try:
            yield
        finally:
            self.seek(present)

    def explain(self, node: str, neuron: int, clock: int) -> Explanation:
        unit = self.unit(node)
        if not isinstance(neuron, Integral) or not 0 <= neuron < unit.width(node):
            message = _("There is no neuron {number}: they are numbered from 0 to {last}.")
            raise ActionError(message.format(number=neuron, last=unit.width(node) - 1))
        neuron = int(neuron)
        with self.visiting(clock):
            fired, signals = neuron in unit.active(node), self.history.signals_at(clock)
            if signals is None:
                account = Account(
                    "start", _("The history begins at this clock, so there is no cause to show.")
                )
            else:
                account = unit.explain(node, neuron, self.history, self.clock, signals)
        return Explanation(**vars(account), node=node, neuron=neuron, clock=int(clock), fired=fired)

    def drop_future(self) -> None:
        self.fields.drop_future(self.history)
        self.revisions.drop_future()

    def component(self, node: str, kind: type[SomeBehaviour]) -> tuple[SomeBehaviour, State]:
        """A node's behaviour, which must be of that class, and its present state."""
        behaviour = self.components.behaviours.get(self.project.node(node).id)
        if not isinstance(behaviour, kind):
            message = _("This cannot be asked of “{id}”, whose kind is {kind}.")
            raise ActionError(message.format(id=node, kind=self.project.node(node).kind.name))
        return behaviour, self.components.moments[node].state

    def states_between(self, node: str, first: int, last: int) -> list[State]:
        """The states of a node with a behaviour, at each of these recorded clocks."""
        return self.components.states_between(node, self.history, self.clock, first, last)

    def store(self, node: str, patterns: Iterable[Any]) -> None:
        self.unit(node).store(node, patterns)
        self.revisions.drop_future()
        self.revisions.advance(self.project.node(node).id, None, by_hand=True)
        self._start_history(self.history.budget)

    def state(self) -> RunState:
        nodes = tuple(
            replace(unit.state(node), revision=self.revisions.present.get(node))
            for node, unit in self.units.items()
        )
        return RunState(self.clock, tuple(self.fields.masks.known.assemblies), nodes)

    def _start_history(self, budget: int) -> None:
        self.history = History(budget)
        self.fields.start_history(self.history)

    def _plan(self, actions: tuple[Action, ...]) -> Commands:
        commands = self.fields.writer.write(resolve(self.project, actions), self.clock + 1)
        size = _PLAN_BYTES + commands.neurons.nbytes
        self.history.charge(size)
        if self._plan_bytes > _REMEMBERED_PLAN_BYTES:
            self._plans.clear()
            self._plan_bytes = 0
        if not commands.by_chance:
            self._plans[actions] = commands
            self._plan_bytes += size
        return commands

    def _adopt(self, state: RunState) -> list[NodeState]:
        self.fields.resume(state)
        vacant = {StateKey.of(self.project, node): node.id for node in self.project.nodes}
        misfits = []
        for saved in state.nodes:
            node = vacant.get(saved.fit)
            if node is not None and self.units[node].adopt(node, saved):
                del vacant[saved.fit]
                if self.units[node].has_learned(node):
                    self.revisions.adopt(node, saved.revision)
            else:
                misfits.append(saved)
        return misfits
