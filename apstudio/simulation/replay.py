"""What the user did in a run, kept so that it can be done again on an edited project."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from itertools import groupby
from time import perf_counter
from typing import NamedTuple, TypeAlias

from apstudio.errors import ActionError, ProgramError
from apstudio.i18n import _
from apstudio.model.actions import Action
from apstudio.model.project import Project
from apstudio.model.signals import ClockSignals, link_action
from apstudio.simulation.scheduler import StartedCall
from apstudio.simulation.simulation import Simulation

_CLOCKS_AT_ONCE = 1000
_SLICE_SECONDS = 0.05


class _ProgramClocks(NamedTuple):
    clocks: float
    """It is infinite if the procedure ran to its end."""


class _ManualClocks(NamedTuple):
    signals: ClockSignals
    clocks: int


_Step: TypeAlias = StartedCall | _ProgramClocks | _ManualClocks


class Replay:
    """The state at the beginning of a run's history, and the calls and manual clocks up to its end."""

    def __init__(self, sim: Simulation) -> None:
        calls = [call for call in sim.scheduler.calls if call.clock >= sim.earliest]
        spans = [span for span in sim.scheduler.program_spans if span.stop > sim.earliest]
        self.first, self.last = sim.earliest, sim.latest
        first_call = calls[0].clock if calls else self.last
        # A procedure whose start has left the history cannot be repeated.
        if spans and spans[0].start < first_call:
            self.first = first_call
        if self.first == self.last:
            raise ActionError(
                _("The history holds no whole run to keep. Run a procedure or take some clocks.")
            )
        self.procedures = list(dict.fromkeys(call.procedure for call in calls))
        self._keys = {node.id: node.key for node in sim.project.nodes}
        with sim.engine.visiting(self.first):
            self._state = deepcopy(sim.state())
        self._steps = list(self._read_steps(sim, deepcopy(calls), spans))

    def new_run(self, project: Project) -> Simulation:
        """Return a run of the project from the state at the first clock."""
        return Simulation(project, deepcopy(self._state), on_print=None, on_warning=None)

    def repeat(self, sim: Simulation) -> Iterator[None]:
        """Repeat the recorded calls and manual clocks in `sim`, yielding after each short slice.

        Raise any error that the original run did not have.
        """
        by_key = {node.key: node.id for node in sim.project.nodes}
        ids = {old: by_key.get(key, old) for old, key in self._keys.items()}
        expected: tuple[type[ProgramError], ...] = ()
        for step in self._steps:
            if isinstance(step, StartedCall):
                sim.start(step.procedure, deepcopy(step.args), deepcopy(step.kwargs))
                expected = (ProgramError,) if step.failed else ()
                continue
            goal = sim.clock + step.clocks
            while sim.clock < goal and (sim.procedure or isinstance(step, _ManualClocks)):
                clocks = int(min(goal - sim.clock, _CLOCKS_AT_ONCE))
                if isinstance(step, _ManualClocks):
                    sim.tick(*_renamed_actions(step.signals, ids), clocks=clocks)
                else:
                    with suppress(*expected):
                        sim.proceed(clocks, deadline=perf_counter() + _SLICE_SECONDS)
                yield

    def _read_steps(self, sim: Simulation, calls: list[StartedCall], spans: list[range]) -> Iterator[_Step]:
        by_program = bytearray(self.last - self.first)
        for span in spans:
            begin, end = (max(clock - self.first, 0) for clock in (span.start, span.stop))
            by_program[begin:end] = b"\1" * (end - begin)

        def manual_signals(clock: int) -> ClockSignals | None:
            return None if by_program[clock - self.first] else sim.engine.history.signals_at(clock + 1)

        def between(first: int, last: int) -> Iterator[_Step]:
            for signals, clocks in groupby(range(first, last), manual_signals):
                count = sum(1 for _clock in clocks)
                yield _ProgramClocks(count) if signals is None else _ManualClocks(signals, count)

        clock = self.first
        for call in calls:
            yield from between(clock, call.clock)
            yield call
            clock = call.clock
            if call.ended_at is not None:
                yield from between(clock, call.ended_at)
                yield _ProgramClocks(math.inf)
                clock = call.ended_at
        yield from between(clock, self.last)


def _renamed_actions(signals: ClockSignals, ids: Mapping[str, str]) -> list[Action]:
    links = (replace(link, source=ids[link.source], target=ids[link.target]) for link in signals.opened)
    return [
        *map(link_action, links),
        *(action._replace(node=ids[action.node]) for action in signals.on_nodes),
    ]
