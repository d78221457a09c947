"""Keeps a run as a reference, repeats it on an edited project, and finds where the two first differ."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import groupby
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError, Error, ProgramError
from apstudio.i18n import _
from apstudio.model.actions import Action, Neurons
from apstudio.model.control_signals import ClockSignals, describe_signals, link_action
from apstudio.model.project import Project
from apstudio.program.builtins.queries import MIN_RECOGNIZED_OVERLAP
from apstudio.runtime.behaviour import distinct_states
from apstudio.simulation.scheduler import StartedCall
from apstudio.simulation.simulation import Simulation
from apstudio.text_utils import join_names

if TYPE_CHECKING:
    from apstudio.runtime.fields.batches import PatternBatch

_CLOCKS_AT_ONCE = 1000
_SLICE_SECONDS = 0.05
_CLOCKS_PER_COMPARISON = 500
_MAX_NAMED = 8


class _Clocks(NamedTuple):
    clocks: float
    """How many clocks this step of a replay runs, or infinity to run the current procedure to its end."""
    signals: ClockSignals | None = None
    """The actions that the user set by hand, to repeat in each clock, or None if a procedure ran."""


_Step: TypeAlias = StartedCall | _Clocks


class _Replay:
    """A run's starting state with the procedures and manual clocks that followed, to repeat them later."""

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
        """Return a new simulation of the project, in the state in which the recorded run began."""
        return Simulation(project, deepcopy(self._state), on_print=None, on_warning=None)

    def repeat(self, sim: Simulation) -> Iterator[None]:
        """Repeat the recorded procedure calls and manual clocks in `sim`, yielding between short slices.

        A procedure's error is raised, unless that call failed in the recorded run too.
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
            while sim.clock < goal and (sim.procedure or step.signals is not None):
                clocks = int(min(goal - sim.clock, _CLOCKS_AT_ONCE))
                if step.signals is not None:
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
                yield _Clocks(sum(1 for _clock in clocks), signals)

        clock = self.first
        for call in calls:
            yield from between(clock, call.clock)
            yield call
            clock = call.clock
            if call.ended_at is not None:
                yield from between(clock, call.ended_at)
                yield _Clocks(math.inf)
                clock = call.ended_at
        yield from between(clock, self.last)


def _renamed_actions(signals: ClockSignals, ids: Mapping[str, str]) -> list[Action]:
    links = (replace(link, source=ids[link.source], target=ids[link.target]) for link in signals.opened)
    return [
        *map(link_action, links),
        *(action._replace(node=ids[action.node]) for action in signals.on_nodes),
    ]


@dataclass(frozen=True)
class Departure:
    """The first clock at which a new run differs from a reference run, with a description of how."""

    clock: int
    nodes: tuple[str, ...]
    """The IDs of the nodes whose outputs differ. It is empty if one run just ends or fails sooner."""
    line: int | None
    """The program line at which the new run failed or first differed from the reference run, if any."""
    text: str
    details: tuple[str, ...]
    run: Simulation | None = field(repr=False, compare=False)
    """The simulation that was compared with the reference. `run.seek(clock)` shows the difference."""

    @property
    def node(self) -> str | None:
        return self.nodes[0] if self.nodes else None

    def __str__(self) -> str:
        return "\n".join((self.text, *(f"- {detail}" for detail in self.details)))


class _Track(NamedTuple):
    """One node's outputs over a range of clocks."""

    outputs: "PatternBatch | list[NDArray[Any]]"
    indices: NDArray[np.int64]
    """For each clock, the index in `outputs` of the node's output at that clock."""
    hashes: NDArray[np.int64]

    def at(self, offset: int) -> NDArray[Any]:
        index = self.indices[offset]
        return self.outputs[index] if isinstance(self.outputs, list) else self.outputs.pattern(index)


class Reference:
    """A record of a simulation's history, to find where a later run first differs from it.

    Raises `ActionError` if the history holds no clocks.
    """

    def __init__(self, sim: Simulation) -> None:
        self._replay = _Replay(sim)
        self.first, self.last = self._replay.first, self._replay.last
        self.procedures = self._replay.procedures
        nodes, engine = sim.project.nodes, sim.engine
        self._tracks = {node.key: _read_track(sim, node.id, self.first, self.last) for node in nodes}
        self._signals = engine.history.signals[self.first - engine.history.earliest :]
        with engine.visiting(self.last):
            self._masks = dict(engine.fields.masks.known.assemblies)
            self._labels = {node.key: dict(engine.fields.labels(node.id)) for node in nodes}

    def compare(self, other: Project | Simulation) -> Departure | None:
        """Return where another run first differs from the reference, or None if it never does.

        Given a project, repeat the reference's procedure calls and manual clocks on it, from the same learned
        state. Given a simulation, compare the clocks of its history, or raise `ActionError` if it has none in
        common.
        """
        if isinstance(other, Project):
            return next(filter(None, self.search(other)), None)
        first = max(self.first + 1, other.earliest)
        if first > min(self.last, other.latest):
            message = _("The runs have no clock in common. The reference has clocks {first} to {last}.")
            raise ActionError(message.format(first=self.first, last=self.last))
        return self._compare_outputs(other, first) or self._compare_lengths(other)

    def search(self, project: Project) -> Iterator[Departure | None]:
        """Repeat the reference run on a project, yielding None between short slices of the work.

        The last value yielded is the first difference, or None if there is none.
        """
        run, compared = self._replay.new_run(project), self.first
        try:
            for _slice in self._replay.repeat(run):
                if run.clock > self.last:
                    break
                if run.clock >= compared + _CLOCKS_PER_COMPARISON:
                    if departure := self._compare_outputs(run, compared + 1):
                        yield departure
                        return
                    compared = run.clock
                yield None
        except Error as error:
            text = _("The new run fails after clock {clock}.").format(clock=run.clock)
            failure = Departure(run.clock, (), run.line, text, (str(error),), run)
            yield self._compare_outputs(run, compared + 1) or failure
            return
        yield self._compare_outputs(run, compared + 1) or self._compare_lengths(run)

    def _compare_lengths(self, run: Simulation) -> Departure | None:
        if run.latest == self.last:
            return None
        if run.latest < self.last:
            text = _("The new run ends at clock {clock}, but the reference goes on. Until then they agree.")
        else:
            text = _("The reference ends at clock {clock}, but the new run goes on. Until then they agree.")
        clock = min(run.latest, self.last)
        return Departure(clock, (), None, text.format(clock=clock), (), run)

    def _compare_outputs(self, run: Simulation, first: int) -> Departure | None:
        first, last = max(first, run.earliest), min(self.last, run.latest)
        departures: dict[str, int] = {}
        for node in run.project.nodes:
            if first <= last and node.key in self._tracks:
                kept = self._tracks[node.key].hashes[first - self.first : last + 1 - self.first]
                if len(differing := np.flatnonzero(kept != _read_track(run, node.id, first, last).hashes)):
                    # Later clocks no longer matter for the remaining nodes.
                    departures[node.id] = last = first + int(differing[0])
        nodes = [node for node, clock in departures.items() if clock == last]
        return self._describe(run, last, nodes) if nodes else None

    def _describe(self, run: Simulation, clock: int, nodes: list[str]) -> Departure:
        # A coder passes its change on within the clock, so it is the cause and comes first.
        nodes.sort(key=lambda node: bool(run.project.node(node).kind.inputs))
        with run.scheduler.preserving_position():
            run.seek(max(clock - 1, run.earliest))
            line = run.line if any(clock - 1 in span for span in run.scheduler.program_spans) else None
        details = [self._describe_node(run, node, clock) for node in nodes[:_MAX_NAMED]]
        details += _compare_signals(
            self._signals[clock - self.first - 1], run.engine.history.signals_at(clock)
        )
        text = _("The new run departs from the reference at clock {clock}, in {nodes}.")
        text = text.format(clock=clock, nodes=join_names(nodes, _MAX_NAMED))
        return Departure(clock, tuple(nodes), line, text, tuple(details), run)

    def _describe_node(self, run: Simulation, node: str, clock: int) -> str:
        key, fields = run.project.node(node).key, run.engine.fields
        old, new = self._tracks[key].at(clock - self.first), _read_track(run, node, clock, clock).at(0)
        if run.engine.unit(node).graded:
            count = np.count_nonzero(old != new) if old.shape == new.shape else len(new)
            return _("{node}: {count} of its {size} values differ.").format(
                node=node, count=count, size=len(new)
            )
        text = _("Neurons firing in {node}: {new}. In the reference: {old}. In common: {common}.")
        return text.format(
            node=node,
            new=_describe_output(new, fields.masks.known.assemblies | fields.labels(node)),
            old=_describe_output(old, self._masks | self._labels[key]),
            common=len(np.intersect1d(old, new)),
        )


def _read_track(sim: Simulation, node: str, first: int, last: int) -> _Track:
    engine = sim.engine
    if node in engine.fields.index_of:
        patterns, indices = engine.fields.outputs_between(node, engine.history, first, last)
        return _Track(patterns, indices, patterns.hashes()[indices])
    behaviour, states = engine.components.behaviours[node], engine.states_between(node, first, last)
    distinct, indices = distinct_states(states)
    ports = behaviour.node.kind.outputs
    outputs = [np.concatenate([behaviour.output(each, port.name) for port in ports]) for each in distinct]
    # Adding zero makes −0.0 and 0.0 the same bytes.
    return _Track(outputs, indices, np.array([hash((output + 0.0).tobytes()) for output in outputs])[indices])


def _describe_output(neurons: Neurons, assemblies: Mapping[str, Neurons]) -> str:
    """Describe an output by its size and its best matching assembly, as in "128 (95% of “cat”)"."""
    firing = set(neurons.tolist())
    shares = {name: len(firing.intersection(each.tolist())) / len(each) for name, each in assemblies.items()}
    best = max(shares, key=shares.__getitem__, default=None)
    if best is None or shares[best] < MIN_RECOGNIZED_OVERLAP:
        return str(len(neurons))
    return _("{count} ({share:.0%} of “{name}”)").format(count=len(neurons), share=shares[best], name=best)


def _compare_signals(old: ClockSignals, new: ClockSignals | None) -> Iterator[str]:
    before, after = (
        {f"{name} {detail}".strip() for name, detail in describe_signals(signals).items()}
        for signals in (old, new or old)
    )
    if before == after:
        yield _("The signals of this clock are the same.")
    if missing := before - after:
        yield _("Only the reference has {signals} in this clock.").format(signals=", ".join(sorted(missing)))
    if added := after - before:
        yield _("Only the new run has {signals} in this clock.").format(signals=", ".join(sorted(added)))
