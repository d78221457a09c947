import numpy as np
import pytest
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QApplication

import apstudio as ap
from apstudio.plots.activity.plots import ActivityPlots
from apstudio.simulation.live.simulation_thread import SimulationThread
from tests.plots.bands import band_colour, band_rect


def pixels_of(widget):
    """Rows by columns by red, green and blue."""
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


class Bench:
    """Plots wired to a runner, as the window wires them."""

    def __init__(self, qtbot, project):
        self.qtbot, self.project = qtbot, project
        self.runner = SimulationThread()
        self.plots = ActivityPlots()
        qtbot.addWidget(self.plots)
        self.runner.open(project)
        self.runner.set_speed(None)
        self.plots.request_changed.connect(self.runner.set_trace_request)
        self.plots.set_project(project)
        self.plots.resize(1400, 380)
        self.plots.show()
        self.settle()

    def settle(self):
        def at_rest():
            busy, request = self.runner.busy, self.plots.request
            self.plots.show_snapshot(self.runner.snapshot)
            for _round in range(3):
                QApplication.processEvents()
            return not busy and self.plots.request is request

        self.qtbot.waitUntil(at_rest, timeout=200_000)

    def take(self, *clocks):
        self.runner.tick_manually(*clocks)
        self.settle()

    def show(self, *names, **options):
        self.take([ap.present("CU", *names, **options)])

    def edited(self):
        self.runner.edit(self.project)
        self.plots.on_project_edited()
        self.settle()

    def lanes(self):
        return [lane.node.id for lane in self.plots.lanes]

    def labels(self, lane=0):
        return [label.text for label in self.plots.lanes[lane].margin.labels]

    def pixels(self, rect):
        assert not rect.isEmpty()
        return pixels_of(self.plots)[rect.top() : rect.bottom() + 1, rect.left() : rect.right() + 1]

    def ink(self, node, name, clock):
        """For each row of pixels in a band's cell, how far it is from white to the band's colour."""
        cell = self.pixels(band_rect(self.plots, node, name, clock))
        return (255 - cell[:, cell.shape[1] // 2]).sum(axis=1) / (255 - self.colour(name)).sum()

    def colour(self, name):
        return np.array(QColor(band_colour(self.plots, name)).getRgb()[:3])


@pytest.fixture
def pixels():
    return pixels_of


@pytest.fixture
def open_bench(qtbot):
    benches = []

    def open_one(project):
        benches.append(Bench(qtbot, project))
        return benches[-1]

    yield open_one
    for bench in benches:
        bench.runner.close()


@pytest.fixture
def bench(open_bench):
    """A coder and a field that repeats it for one clock."""
    project = ap.Project()
    project.add("CU", "coder")
    project.add("DF", "difference")
    project.link("CU", "DF")
    return open_bench(project)
