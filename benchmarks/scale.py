"""How time and memory grow: with nodes, table rows and clocks, and in a field of 100,000 neurons.

python -m benchmarks.scale
"""

import multiprocessing
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil

import apstudio as ap
from apstudio.runtime.raster import RasterRequest
from apstudio.simulation.live.snapshot import SnapshotBuilder, TraceRequest
from benchmarks.timing import fastest

TEACHER = """
def teach(count):
    for number in range(count):
        present(CU, number)
        learn(AF)

def teach_table():
    for name, features in objects("things"):
        present(CU, *features), reset(AF)
        present(CU, name)
        learn(AF)

def churn(clocks):
    for number in range(clocks // 4):
        present(CU, number % 300)
        learn(AF, 0.5 if number % 3 else -0.5)
        idle(2)
"""


def one_field(n: int = 4096, m: int = 64) -> ap.Project:
    project = ap.Project(neurons=n, assembly=m, program=TEACHER)
    project.add("CU", "coder")
    project.add("AF", "associative")
    project.link("CU", "AF")
    return project


def with_nodes(count: int, folder: Path) -> Callable[[], object]:
    """Load, check and run a chain in which every node changes at every clock."""
    project = one_field()
    for number in range(count):
        project.add(f"D{number}", "difference")
        project.link(f"D{number - 1}" if number % 10 else "CU", f"D{number}", open="always")
    ap.save(project, path := folder / f"{count}.aps")

    def work() -> None:
        loaded = ap.load(path)
        ap.validate(loaded)
        ap.Simulation(loaded).run("teach", 100)

    return work


def with_rows(count: int, folder: Path) -> Callable[[], object]:
    rng, path = np.random.default_rng(0), folder / f"{count}.csv"
    rows = (f"thing {number},{','.join(map(str, rng.integers(9, size=4)))}" for number in range(count))
    path.write_text("\n".join(("name,a,b,c,d", *rows)))

    def work() -> None:
        project = one_field()
        project.set_table("things", ap.read_table(path))
        ap.Simulation(project).run("teach_table")

    return work


def with_clocks(count: int, _folder: Path) -> Callable[[], object]:
    return lambda: ap.Simulation(one_field()).run("churn", count)


def megabytes() -> float:
    return psutil.Process().memory_info().rss / 1e6


def million_clocks() -> None:
    sim, sizes = ap.Simulation(one_field(), history_bytes=64 * 2**20), []
    for _quarter in range(4):
        sim.run("churn", 250_000)
        sizes.append(f"{megabytes():.0f}")
    print(f"memory after each quarter of a million clocks, with 64 MB of history: {', '.join(sizes)} MB")


@contextmanager
def stage(name: str) -> Iterator[None]:
    began = time.perf_counter()
    yield
    print(f"  {name} {time.perf_counter() - began:.2f} s, {megabytes():.0f} MB")


def large_field() -> None:
    peak = [0.0]

    def watch() -> None:
        while True:
            peak[0] = max(peak[0], megabytes())
            time.sleep(0.01)

    threading.Thread(target=watch, daemon=True).start()
    print("n = 100,000, m = 1,000")
    sim = ap.Simulation(one_field(100_000, 1000))
    with stage("learn 1,000 patterns"):
        sim.run("teach", 1000)
    with stage("recall 100 from halves"):
        for name in map(str, range(100)):
            sim.tick(ap.reset("AF"))
            sim.tick(ap.present("CU", name, part=0.5))
            sim.tick()
            assert sim.overlap("AF", name) == 1
    with stage("step back over 10 lessons"):
        sim.back(320)
    with stage("draw"):
        SnapshotBuilder().build(sim, TraceRequest((RasterRequest("AF"),)), running=False)
    history = sim.engine.history.size / 1e6
    with tempfile.TemporaryDirectory() as folder:
        with stage("save"):
            ap.save(sim, path := Path(folder, "large.aps"))
        del sim
        with stage("load"):
            sim = ap.resume(path)
    assert (sim.recall("AF", [sim.mask("7")[:500]])[0] == sim.mask("7")).all()
    ratio = (peak[0] - history) / 1250
    print(f"  peak {peak[0]:.0f} MB with {history:.0f} MB of history: {ratio:.2f} times the synapses")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for make, small in ((with_nodes, 100), (with_rows, 1000), (with_clocks, 20_000)):
            few, many = fastest(make(small, Path(scratch)), make(10 * small, Path(scratch)), rounds=2)
            what = make.__name__.removeprefix("with_")
            print(f"{small:,} {what} {few:.3f} s, {10 * small:,} {many:.3f} s: {many / few:.1f} times")
    for measure in (million_clocks, large_field):
        # A process each, so that one's memory is not counted to the other.
        process = multiprocessing.get_context("spawn").Process(target=measure)
        process.start()
        process.join()
