"""What the history holds and costs: 100,000 clocks of the animals project on a table of your choice.

python -m benchmarks.history [TABLE.csv]
"""

import sys
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

import numpy as np

import apstudio as ap
from apstudio.runtime.history import History
from apstudio.simulation.scheduler import ProgramScheduler
from benchmarks.timing import fastest

CLOCKS = 100_000
# It teaches once, because each later teaching would put a copy of the synapses into the history.
PROGRAM = f"""
def long_run():
    teach()
    while clock() < {CLOCKS}:
        for name, features in ANIMALS:
            features_of(name)
            name_of(features)
"""


def milliseconds(work: Callable[[], object]) -> float:
    return 1000 * fastest(work, rounds=1)[0]


def main(table: Path | None) -> None:
    project = ap.load(Path(__file__).parents[1] / "projects" / "animals.aps")
    if table:
        project.set_table("animals", ap.read_table(table))
    project.program += PROGRAM

    def recorded() -> ap.Simulation:
        sim = ap.Simulation(project)
        sim.run("long_run")
        return sim

    def unrecorded() -> None:
        """Nothing turns the history off, so take away all but the kernel's writes to one warm page."""
        sim = ap.Simulation(project)
        page = sim.engine.history.pages[0]
        with (
            patch.object(History, "open_page", lambda history, clock, words: page),
            patch.object(History, "change", lambda history, put, key, before, after, *_: put(key, after)),
            patch.object(
                ProgramScheduler,
                "_checkpoint",
                lambda scheduler, by_program: setattr(scheduler, "_checkpoint_due", np.inf),
            ),
        ):
            sim.run("long_run")

    with_history, without = fastest(recorded, unrecorded, rounds=3)
    sim = recorded()
    print(f"clocks {sim.earliest:,} to {sim.latest:,} in {sim.engine.history.size / 2**20:.0f} MB")
    cost = 1 - without / with_history
    print(f"{with_history:.2f} s recorded, {without:.2f} s not: recording costs {cost:.0%} of the speed")
    rng = np.random.default_rng(0)
    jumps, steps = [], []
    for clock in (1, sim.latest, *rng.integers(1, sim.latest, 200)):
        jumps.append(milliseconds(lambda clock=clock: sim.seek(clock)))
        steps.append(milliseconds(sim.back))
    print(f"a step back: median {np.median(steps):.1f} ms, worst {max(steps):.1f} ms")
    print(f"a jump: median {np.median(jumps):.1f} ms, worst {max(jumps):.1f} ms")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
