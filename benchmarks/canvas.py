"""The canvas beside NodeGraphQt: 1,000 nodes and 2,000 links in a 1600×1000 window.

python -m benchmarks canvas

Both get the same graph, first with links to neighbours and then with links between random nodes. Panning and
dragging are real mouse events, each followed by its painting. Panning keeps to one direction, so that neither
editor has painted what it uncovers. While many nodes are dragged, our canvas draws their links as plain
lines. A full repaint keeps the pictures of nodes, as both editors do, and draws every link again. Our canvas,
which runs first, enlarges Qt's pixmap cache for the whole process, so the peer gets the same cache.
"""

import itertools
import json
import os
import random
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QGraphicsView

import apstudio as ap
from apstudio.canvas.editing.editor import Editor
from apstudio.canvas.interactive_view import Canvas
from apstudio.program.validation import validate
from benchmarks.timing import fastest

COLUMNS, ROWS, LINKS = 40, 25, 2000
PLACES = [(280 * column, 170 * row) for row in range(ROWS) for column in range(COLUMNS)]
DRAGGED = [row * COLUMNS + column for row in range(8, 18) for column in range(15, 25)]
GRABBED = 12 * COLUMNS + 20
BETWEEN_NODES = QPoint(140, 85)
SIZE = (1600, 1000)
STEP = QPoint(12, 7)
DRAG_FRAMES, PAN_FRAMES = 3, 20
Pairs = list[tuple[int, int]]


def neighbours() -> Pairs:
    steps = ((node, node + step) for step in (1, COLUMNS, COLUMNS + 1) for node in range(len(PLACES)))
    pairs = (pair for pair in steps if pair[1] < len(PLACES) and pair[1] % COLUMNS >= pair[0] % COLUMNS)
    return list(itertools.islice(pairs, LINKS))


def far_apart() -> Pairs:
    chance = random.Random(1)
    drawn = dict.fromkeys(tuple(chance.sample(range(len(PLACES)), 2)) for _link in range(2 * LINKS))
    return [(source, target) for source, target in drawn][:LINKS]


def project_of(pairs: Pairs) -> ap.Project:
    project = ap.Project()
    for number, at in enumerate(PLACES):
        project.add(f"N{number}", "associative", at=at)
    for source, target in pairs:
        project.link(f"N{source}", f"N{target}")
    return project


class Ours:
    def __init__(self, pairs: Pairs, folder: Path) -> None:
        self.path = folder / "big.aps"
        ap.save(project_of(pairs), self.path)
        self.view = self.window = Canvas()

    def load(self) -> None:
        project = ap.load(self.path)
        self.view.set_editor(Editor(project))
        self.view.overlay.show_problems(validate(project))

    def show_all(self) -> None:
        self.view.fit()

    def show_middle(self) -> QPoint:
        self.view.zoom_to(1)
        self.view.pan(self.view.viewport().rect().center() - self.view.node_point(f"N{GRABBED}"))
        return self.view.node_point(f"N{GRABBED}")

    def select(self, numbers: list[int]) -> None:
        self.view.select(f"N{number}" for number in numbers)


class Peer:
    def __init__(self, pairs: Pairs, folder: Path) -> None:
        os.environ["QT_PREFERRED_BINDING"] = "PySide6"
        from NodeGraphQt import BaseNode, NodeGraph

        class Field(BaseNode):  # type: ignore[misc]
            __identifier__ = "bench"

            def __init__(self) -> None:
                super().__init__()
                self.add_input("in", multi_input=True)
                self.add_output("out")

        self.graph = NodeGraph()
        self.graph.register_node(Field)
        self.path = folder / "big.json"
        session = {
            "graph": {"acyclic": False},
            "nodes": {
                str(number): {"type_": "bench.Field", "name": f"N{number}", "pos": at}
                for number, at in enumerate(PLACES)
            },
            "connections": [
                {"out": [str(source), "out"], "in": [str(target), "in"]} for source, target in pairs
            ],
        }
        self.path.write_text(json.dumps(session))
        self.view, self.window = self.graph.viewer(), self.graph.widget

    def load(self) -> None:
        self.graph.set_acyclic(False)
        self.graph.load_session(str(self.path))
        assert len(self.view.all_pipes()) >= LINKS

    def show_all(self) -> None:
        self.graph.clear_selection()
        self.graph.fit_to_selection()

    def show_middle(self) -> QPoint:
        item = self.graph.get_node_by_name(f"N{GRABBED}").view
        area = QRectF(self.view.viewport().rect())
        area.moveCenter(item.sceneBoundingRect().center())
        self.view.set_scene_rect(area.getRect())
        point: QPoint = self.view.mapFromScene(item.sceneBoundingRect().center() - QPointF(0, 10))
        return point

    def select(self, numbers: list[int]) -> None:
        self.graph.clear_selection()
        for number in numbers:
            self.graph.get_node_by_name(f"N{number}").set_selected(True)


def painted() -> None:
    QApplication.processEvents()
    QApplication.processEvents()


@contextmanager
def dragging(
    view: QGraphicsView, path: Iterator[QPoint], button: Qt.MouseButton, frames: int
) -> Iterator[Callable[[], None]]:
    """Press a button at the start of the path. Yield a function that moves the mouse some frames along it."""

    def move() -> None:
        for point in itertools.islice(path, frames):
            QTest.mouseMove(view.viewport(), point)
            painted()

    start = next(path)
    QTest.mousePress(view.viewport(), button, pos=start)
    before = view.grab().toImage()
    move()
    assert view.grab().toImage() != before
    yield move
    QTest.mouseRelease(view.viewport(), button, pos=start)


def measure(editor: Any) -> list[float]:
    """The editors take the screen in turn, since a covered window is not painted."""
    view = editor.view
    editor.window.resize(*SIZE)
    editor.window.show()
    QTest.qWaitForWindowExposed(editor.window)

    def load() -> None:
        editor.load()
        painted()

    def repaint() -> None:
        view.resetCachedContent()
        view.viewport().repaint()

    [loading] = fastest(load, rounds=2)
    editor.show_all()
    painted()
    [repainting] = fastest(repaint, rounds=4)
    start = editor.show_middle() + BETWEEN_NODES
    onward = (start - STEP * step for step in itertools.count())
    with dragging(view, onward, Qt.MouseButton.MiddleButton, PAN_FRAMES) as move:
        assert abs(view.transform().m11() - 1) < 0.02
        [panning] = fastest(move, rounds=2)
    editor.select(DRAGGED)
    start = editor.show_middle()
    to_and_fro = itertools.cycle(start + STEP * step for step in (0, 1, 2, 3, 2, 1))
    with dragging(view, to_and_fro, Qt.MouseButton.LeftButton, DRAG_FRAMES) as move:
        [moving] = fastest(move, rounds=4)
    editor.window.hide()
    return [loading, panning / PAN_FRAMES, repainting, moving / DRAG_FRAMES]


def untaught_megabytes() -> float:
    ap.Simulation(project_of([])).tick()
    tracemalloc.start()
    ap.Simulation(project_of(neighbours())).tick()
    _now, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    QApplication([])
    tasks = (
        "Load the file",
        "A frame of panning at 100%",
        "A full repaint, all in view",
        "A step of dragging 100",
    )
    for title, pairs in (("Links to neighbours", neighbours()), ("Links at random", far_apart())):
        with TemporaryDirectory() as folder:
            ours, peer = measure(Ours(pairs, Path(folder))), measure(Peer(pairs, Path(folder)))
        print(f"{title:30}{'NodeGraphQt':>14}{'apstudio':>12}{'ratio':>8}{'goal':>6}")
        for task, mine, theirs, goal in zip(tasks, ours, peer, (4, 5, 8, 5), strict=True):
            print(
                f"{task:30}{theirs * 1e3:11.1f} ms{mine * 1e3:9.1f} ms{theirs / mine:8.1f}{goal:6}",
                flush=True,
            )
    print(f"1,000 untaught fields take {untaught_megabytes():,.0f} MB. One field's synapses take 34 MB.")


if __name__ == "__main__":
    main()
