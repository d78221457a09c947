"""Runs the `test_` procedures of a project, each on a new simulation."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from time import perf_counter

from apstudio.errors import ProgramError
from apstudio.model.problems import Problem
from apstudio.model.project import Project
from apstudio.program.compiler import list_procedures
from apstudio.simulation.simulation import Simulation

# A test is never stepped back, so a small history is enough.
_HISTORY_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Verdict:
    test: str
    clock: int
    error: ProgramError | None
    output: tuple[str, ...]
    warnings: tuple[Problem, ...]


class RunningTest:
    """One test in progress. It can be run in short slices and abandoned between them."""

    def __init__(self, project: Project, test: str) -> None:
        self.test = test
        self._run = Simulation(project, on_print=None, on_warning=None, history_bytes=_HISTORY_BYTES)
        self._started = False

    def advance(self, clocks: int | None = None, deadline: float = math.inf) -> Verdict | None:
        """Run that many clocks, or until the deadline. Return the result, or None if the test goes on."""
        run, error = self._run, None
        try:
            if not self._started:
                self._started = True
                run.start(self.test)
            if not run.proceed(clocks, deadline=deadline) or run.procedure:
                return None
        except ProgramError as failure:
            error = failure
        return Verdict(self.test, run.clock, error, tuple(run.output), tuple(run.warnings))


class Suite:
    """Runs the tests of a copy of the project, in the order in which the program defines them."""

    def __init__(self, project: Project) -> None:
        self.tests = [each.name for each in list_procedures(project.program) if is_test(each.name)]
        self._copy = project.deferred_copy()
        self._done = 0
        self._running: RunningTest | None = None

    @property
    def current(self) -> str | None:
        """The name of the test that is running or next, or None after the last."""
        return self.tests[self._done] if self._done < len(self.tests) else None

    def verdicts(self, deadline: float = math.inf) -> Iterator[Verdict]:
        """Run the remaining tests and yield their results, pausing at `deadline`, a `perf_counter` value."""
        while (test := self.current) and perf_counter() < deadline:
            self._running = self._running or RunningTest(self._copy(), test)
            if verdict := self._running.advance(deadline=deadline):
                self._done += 1
                self._running = None
                yield verdict


def is_test(procedure: str) -> bool:
    return procedure.startswith("test_")
