"""Running a project's tests, each on a new run. The command line and the window both use this."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from time import perf_counter

from apstudio.errors import ProgramError
from apstudio.model.problems import Problem
from apstudio.model.project import Project
from apstudio.program.compiler import procedures_in
from apstudio.simulation.simulation import Simulation

# Nobody steps back through a trial, so it need not compete with the window's run for memory.
_HISTORY_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Verdict:
    test: str
    clock: int
    """At which the test ended or failed."""
    error: ProgramError | None
    output: tuple[str, ...]
    warnings: tuple[Problem, ...]


class Trial:
    """One test under way. It can be taken in short stretches, and dropped between them."""

    def __init__(self, project: Project, test: str) -> None:
        self.test = test
        self._run = Simulation(project, on_print=None, on_warning=None, history_bytes=_HISTORY_BYTES)
        self._started = False

    def advance(self, clocks: int | None = None, deadline: float = math.inf) -> Verdict | None:
        """None while the test is unfinished after that many clocks, or at that time of `perf_counter`."""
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
    """All the tests of the project as it is now, in the order of the text."""

    def __init__(self, project: Project) -> None:
        self.tests = [each.name for each in procedures_in(project.program) if is_test(each.name)]
        self._copy = project.copier()
        self._done = 0
        self._trial: Trial | None = None

    @property
    def current(self) -> str | None:
        """The test that is under way, or next."""
        return self.tests[self._done] if self._done < len(self.tests) else None

    def verdicts(self, deadline: float = math.inf) -> Iterator[Verdict]:
        """Go on until the tests end, or until that time of `perf_counter`."""
        while (test := self.current) and perf_counter() < deadline:
            self._trial = self._trial or Trial(self._copy(), test)
            if verdict := self._trial.advance(deadline=deadline):
                self._done += 1
                self._trial = None
                yield verdict


def is_test(procedure: str) -> bool:
    return procedure.startswith("test_")
