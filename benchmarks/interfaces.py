"""An example, and a large project of each family, through Python, the command line and the window.

xvfb-run -s "-screen 0 1600x1000x24" python -m benchmarks.interfaces [--all-examples]

Each is opened and its `main` is run. The command line's time includes starting Python.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

import apstudio as ap
from apstudio.app.application import DEFAULT_SIZE, create_application
from apstudio.app.main_window import MainWindow
from apstudio.examples import examples
from benchmarks.programs import structure, task
from benchmarks.timing import fastest
from benchmarks.window import new_window

HOPFIELD = """
def main():
    for name in memorized(H)[:50]:
        cue(H, name, noise=0.1)
        settle(H)
"""
MAP = """
def main():
    for number in range(50):
        reset(Map), clamp(Map, f"C{number}", 1)
        settle(Map)
"""


def large_projects() -> Iterator[tuple[str, ap.Project]]:
    rng = np.random.default_rng(0)
    objects = structure(16384, 128)
    objects.program = (
        objects.program.replace("def main(", "def score(") + f"\ndef main():\n    score(*{task(1000)})\n"
    )
    yield "1000-objects", objects
    net = ap.Project(program=HOPFIELD)
    net.add(
        "H",
        "hopfield",
        neurons=4000,
        patterns={f"p{number}": rng.choice([-1, 1], 4000).tolist() for number in range(400)},
    )
    yield "hopfield-4000", net
    weights = np.zeros((1000, 1000))
    weights[np.arange(1000).repeat(4), rng.integers(1000, size=4000)] = rng.uniform(-1, 1, 4000).round(2)
    chart = ap.Project(program=MAP)
    chart.add("Map", "map", map=ap.CognitiveMap([f"C{number}" for number in range(1000)], weights))
    yield "map-1000", chart


def in_python(path: Path) -> None:
    ap.Simulation(ap.load(path), on_print=None, on_warning=None).run()


def on_the_command_line(path: Path) -> None:
    subprocess.run([sys.executable, "-m", "apstudio", "run", path], check=True, capture_output=True)


def in_the_window(window: MainWindow, path: Path) -> None:
    window.document.open(ap.load(path))
    window.run.set_speed(None)
    window.run.start("main", (), {}, None)
    while not window.run.idle:
        time.sleep(0.004)
        QApplication.processEvents()
    assert window.run.snapshot.clock > 0


def main(folder: Path) -> None:
    paths = [path for path in examples() if path.stem == "robot" or "--all-examples" in sys.argv]
    for name, project in large_projects():
        paths.append(folder / f"{name}.aps")
        ap.save(project, paths[-1])
    window = new_window(folder)
    window.show_at(*DEFAULT_SIZE)
    print(f"{'seconds':16}{'Python':>10}{'command':>10}{'window':>10}")
    for path in paths:
        ways = in_python, on_the_command_line, partial(in_the_window, window)
        times = fastest(*(partial(way, path) for way in ways), rounds=2)
        print(f"{path.stem:16}" + "".join(f"{seconds:10.3f}" for seconds in times), flush=True)
    window.shut_down()


if __name__ == "__main__":
    app = create_application()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
