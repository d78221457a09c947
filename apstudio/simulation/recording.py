"""Turns a run's past time steps into program text: a procedure that repeats them, or a test."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, groupby
from typing import NamedTuple

import numpy as np

from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.model.actions import Action, pattern_indices
from apstudio.model.builtins import BUILTINS, NodeName
from apstudio.model.control_signals import ClockSignals, candidate_links, link_action
from apstudio.model.elements import Link
from apstudio.model.project import Project
from apstudio.model.scopes import MAX_CHARACTERS
from apstudio.model.source_lines import append_procedures, procedure_headers
from apstudio.program.chart.actions import quote
from apstudio.program.compiler import compile_with_diagnostics
from apstudio.simulation.simulation import Simulation
from apstudio.simulation.testing import RunningTest

_INDENT = "    "
_MAX_NEURONS_LISTED = 32
_MAX_SHARES_LISTED = 8


class QueryResult(NamedTuple):
    query: str
    """A query as a format string, such as "best({})", with a `{}` for each argument."""
    arguments: tuple[str, ...]
    answer: object


@dataclass(frozen=True)
class ClockRecording:
    """The actions of a range of a run's clocks. It shares nothing with the run, so any thread may use it."""

    first: int
    """The run's clock number just before the first recorded clock."""
    clocks: tuple[ClockSignals, ...]
    outcome: tuple[QueryResult, ...]
    """The queries and answers that a test generated from this recording checks after the last clock."""


@dataclass(frozen=True)
class GeneratedProcedure:
    name: str
    program: str
    """The whole program, with the new procedure at its end."""
    line: int


def record(run: Simulation, since: int = 0) -> ClockRecording:
    """Return the actions of the recorded clocks after `since`, and the nodes' outputs at present."""
    history = run.engine.history
    first = min(max(since, history.earliest), run.clock)
    clocks = history.signals[first - history.earliest : run.clock - history.earliest]
    return ClockRecording(first, tuple(clocks), tuple(_outcome(run)))


def as_procedure(project: Project, recording: ClockRecording) -> GeneratedProcedure:
    """Return the program with a new procedure that repeats the recorded actions, or raise `ActionError`."""
    writer = _ProgramWriter(project)
    return writer.add("recorded", writer.clocks(recording))


def as_test(project: Project, recording: ClockRecording, calls: Iterable[str] = ()) -> GeneratedProcedure:
    """Return the program with a new test that repeats the recorded clocks and checks their outcome.

    If one of the `calls`, such as "main()", reaches the same clock and outcome, the test uses it instead of
    listing the clocks. Each candidate test is run, and `ActionError` is raised if none passes.
    """
    writer = _ProgramWriter(project)
    if not recording.outcome:
        raise ActionError(_("There is no outcome to test: the structure has no field."))
    checks = list(map(writer.check, recording.outcome))
    taken, last = len(recording.clocks), recording.first + len(recording.clocks)

    def attempts() -> Iterator[tuple[list[str], int]]:
        yield from (([call], last) for call in calls if last and writer.compiles(call))
        yield writer.clocks(recording), taken
        if recording.first:
            # Random draws depend on the clock's number, so the test idles up to the same clock.
            yield [f"idle({recording.first})", *writer.clocks(recording)], last

    reason = ""
    for body, clocks in attempts():
        addition = writer.add("test_outcome", body + checks)
        verdict = RunningTest(_with_program(project, addition.program), addition.name).advance(clocks)
        if verdict and verdict.error:
            reason = verdict.error.message
        elif verdict and verdict.clock == clocks:
            return addition
    message = _("No test was written, because a new run ends differently. {reason}").format(reason=reason)
    if recording.first:
        cause = _(
            "The history reaches back only to clock {clock}, and the outcome rests on what came before. "
            "Choose Forget learning and take the clocks again, without editing the structure on the way."
        )
    else:
        cause = _("The outcome rests on something that took no clock, such as patterns stored from Python.")
    raise ActionError(f"{message} {cause.format(clock=recording.first)}")


def _outcome(run: Simulation) -> Iterator[QueryResult]:
    for node in run.project.nodes:
        unit = run.engine.unit(node.id)
        if not (node.kind.inputs or unit.graded):
            continue
        subject, firing = (NodeName(node.id),), run.count(node.id)
        if names := run.names(node.id):
            yield QueryResult("names({})", subject, names)
        elif (best := run.best(node.id)) is not None:
            yield QueryResult("best({})", subject, best)
        elif firing > _MAX_NEURONS_LISTED:
            yield QueryResult("sum(active({}))", subject, int(run.active(node.id).sum()))
        elif firing:
            yield QueryResult("active({})", subject, run.active(node.id).tolist())
        yield QueryResult("count({})", subject, firing)
        if unit.graded:
            # A count says little about outputs that are real numbers, so check the overlaps too.
            for name, share in unit.best_matches(node.id, -math.inf)[:_MAX_SHARES_LISTED]:
                yield QueryResult("round(overlap({}, {}), 4)", (*subject, name), round(float(share), 4))


def _with_program(project: Project, program: str) -> Project:
    copy = project.copy()
    copy.program = program
    return copy


class _ProgramWriter:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._unit = compile_with_diagnostics(project)[1]
        if self._unit.errors:
            raise ActionError(_("Fix the program first: {problem}").format(problem=self._unit.errors[0]))

    def add(self, stem: str, body: Sequence[str]) -> GeneratedProcedure:
        taken = {*self._unit.procedures, *self._unit.globals, *self._project.graph}
        name = next(name for number in count(1) if (name := f"{stem}_{number}") not in taken)
        procedure = f"def {name}():\n" + "".join(f"{_INDENT}{line}\n" for line in body)
        program = append_procedures(self._project.program, procedure)
        if len(program) > MAX_CHARACTERS:
            message = _("These clocks would take the program past {most:,} characters. Record fewer.")
            raise ActionError(message.format(most=MAX_CHARACTERS))
        if errors := compile_with_diagnostics(_with_program(self._project, program))[1].errors:
            message = _("These clocks cannot be written into this program. {reason}")
            raise ActionError(message.format(reason=errors[0].message))
        return GeneratedProcedure(name, program, procedure_headers(program)[name].line)

    def compiles(self, call: str) -> bool:
        try:
            self.add("trial", [call])
        except ActionError:
            return False
        return True

    def clocks(self, recording: ClockRecording) -> list[str]:
        if not recording.clocks:
            raise ActionError(_("There is no clock to write down yet. Take some first."))
        lines: list[str] = []
        written: dict[ClockSignals, str] = {}
        for signals, alike in groupby(recording.clocks):
            if signals not in written:
                calls = [*map(self._action, signals.on_nodes), *map(self._opening, signals.opened)]
                written[signals] = ", ".join(calls)
            line, times = written[signals], sum(1 for _each in alike)
            if not line:
                lines.append(self._call("idle", *[times] * (times > 1)))
            elif times == 1:
                lines.append(line)
            else:
                lines += [f"with {line}:", _INDENT + self._call("idle", times)]
        return lines

    def check(self, fact: QueryResult) -> str:
        return f"assert {fact.query.format(*map(self._value, fact.arguments))} == {self._value(fact.answer)}"

    def _opening(self, link: Link) -> str:
        verb, (source, target) = link_action(link).verb, link.ends
        several = len(candidate_links(self._project, verb, source, target)) > 1
        return self._call(verb, NodeName(source), NodeName(target), shift=link.shift if several else None)

    def _action(self, action: Action) -> str:
        node = NodeName(action.node)
        if action.verb == "present":
            names, part, noise = action.details
            return self._call("present", node, *names, part=part, noise=noise)
        if action.verb in ("force", "suppress"):
            neurons = pattern_indices(np.frombuffer(*action.details), self._project.neurons)
            return self._call(action.verb, node, neurons.tolist())
        return self._call(action.verb, node, *action.details)

    def _call(self, verb: str, /, *args: object, **kwargs: object) -> str:
        """Return the text of a call to a built-in function, leaving out arguments at their default."""
        if verb in self._unit.procedures:
            message = _("The procedure “{name}” hides the word that these clocks need. Rename it first.")
            raise ActionError(message.format(name=verb))
        signature, parts = BUILTINS[verb].signature, list[str]()
        for name, value in signature.bind(*args, **kwargs).arguments.items():
            parameter = signature.parameters[name]
            if parameter.kind is parameter.VAR_POSITIONAL:
                parts += map(self._value, value)
            elif parameter.default is parameter.empty or verb == "idle":
                parts.append(self._value(value))
            elif value != parameter.default:
                parts.append(f"{name}={self._value(value)}")
        return f"{verb}({', '.join(parts)})"

    def _value(self, value: object) -> str:
        match value:
            # A node's ID is written bare, unless a variable hides it.
            case NodeName() if value.partition(".")[0] not in self._unit.globals:
                return str(value)
            case str():
                return quote(value)
            case list() | tuple():
                return f"[{', '.join(map(self._value, value))}]"
            case np.generic():
                return self._value(value.item())
            case float() if not math.isfinite(value):
                return f'float("{value}")'
        return repr(value)
