"""The longest pause of the window during slow commands on large projects, and until their results are in.

xvfb-run -s "-screen 0 1600x1000x24" python -m benchmarks.pauses
"""

import random
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest.mock import patch

import apstudio as ap
from apstudio.app.application import create_application
from apstudio.app.main_window import MainWindow
from apstudio.app.services import FileDialogs, Navigator
from benchmarks.long_program import longest_pause
from benchmarks.programs import structure
from benchmarks.window import new_window


def grid(nodes: int, links: int) -> ap.Project:
    """Return fields in a grid, with links to random nodes nearby."""
    project, chance, columns = ap.Project(neurons=1024, assembly=32), random.Random(1), round(nodes**0.5)
    for number in range(nodes):
        project.add(f"N{number}", "associative", at=(280 * (number % columns), 170 * (number // columns)))
    steps = (1, 2, columns, columns + 2, 2 * columns + 1)
    pairs = [(source, source + step) for source in range(nodes) for step in steps if source + step < nodes]
    for source, target in chance.sample(pairs, links):
        project.link(f"N{source}", f"N{target}")
    return project


def steps(window: MainWindow, folder: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    """Prepare the window for each step in turn, and yield the step with its title."""
    document, commands, canvas = window.document, window.commands, window.canvas_area.canvas

    def show(project: ap.Project) -> None:
        document.open(project)
        # The canvas would go on routing in idle time, which is not the work of the step.
        canvas.diagram_scene.link_manager.routing.cancel()
        longest_pause(window, lambda: None)

    def move() -> None:
        with document.editor.edit("Move"):
            document.project.edit("N0", at=(-300, 0))

    show(grid(200, 400))
    for suffix in ("svg", "png"):
        with patch.object(FileDialogs, "choose_save_path", return_value=folder / f"figure.{suffix}"):
            yield f"export 400 links as {suffix}", commands["file.figure"].trigger
    show(grid(300, 450))
    yield "lay out 300 nodes", commands["arrange.layout"].trigger
    show(grid(1000, 1000))
    yield "move one node of 1,000", move
    yield "select 1,000 nodes", lambda: canvas.select(node.id for node in document.project.nodes)
    yield "duplicate 1,000 nodes", commands["edit.duplicate"].trigger
    yield "undo that", commands["edit.undo"].trigger
    canvas.select(node.id for node in document.project.nodes)
    commands["edit.copy"].trigger()
    longest_pause(window, lambda: None)
    yield "delete 1,000 nodes", commands["edit.delete"].trigger
    yield "paste them", commands["edit.paste"].trigger

    show(grid(8, 7))
    for node in document.project.nodes:
        window.get(Navigator).plot_requested.emit(node.id)
    window.run.step_by_hand(*([ap.force(f"N{clock % 8}", range(clock, clock + 32))] for clock in range(200)))
    longest_pause(window, lambda: None)
    with patch.object(FileDialogs, "choose_save_path", return_value=folder / "lanes.png"):
        yield "export eight lanes", commands["file.export_plots"].trigger

    project = structure(1024, 32)
    project.program = "".join(
        f'    present(Coder, "name {line}"), reset(Buffer)\n' if line % 10 else f"def step_{line}():\n"
        for line in range(10_000)
    )
    show(project)
    canvas.select(["Objects"])
    longest_pause(window, lambda: None)
    yield "duplicate a field beside 10,000 lines", commands["edit.duplicate"].trigger


if __name__ == "__main__":
    app = create_application()
    with tempfile.TemporaryDirectory() as scratch:
        window = new_window(Path(scratch))
        window.show_at(1366, 740)
        print("Longest pause in ms, and in brackets the longest in CPU time of the window's process")
        for title, step in steps(window, Path(scratch)):
            print(f"  {title}: {longest_pause(window, step)}", flush=True)
        window.shut_down()
