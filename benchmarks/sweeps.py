"""A sweep on the local cores beside a plain loop over the same points: python -m benchmarks.sweeps"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import apstudio as ap

CAPACITY = Path(__file__).parents[1] / "projects" / "capacity.aps"
CASES = (("tiny", 200, 5, 100), ("tiny", 200, 5, 1000), ("large", 16384, 100, 100))


def main() -> None:
    project = ap.load(CAPACITY)
    ap.Simulation(project).run("score", 1)
    print(f"{os.cpu_count()} cores")
    for name, neurons, load, seeds in CASES:
        start = perf_counter()
        for seed in range(1, seeds + 1):
            project.configure(neurons=neurons, seed=seed)
            ap.Simulation(project).run("score", load)
        looped, start = perf_counter() - start, perf_counter()
        with TemporaryDirectory() as folder:
            grid = {"load": load, "seed": 1}
            ap.sweep(project, "score", grid, seeds=seeds, out=Path(folder, "out.csv"), progress=False)
        swept = perf_counter() - start
        print(f"{seeds} {name} points: loop {looped:.1f} s, sweep {swept:.1f} s, {looped / swept:.2f} times")


if __name__ == "__main__":
    main()
