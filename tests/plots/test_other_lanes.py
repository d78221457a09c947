import numpy as np
from PySide6.QtCore import QPoint

import apstudio as ap
from apstudio.model.actions import Action
from apstudio.model.debugging import Watch


def reading_at(bench, lane, clock, y):
    bench.qtbot.mouseMove(lane.plot.viewport(), QPoint(lane.plot.column(clock).center().x(), y))
    return bench.plots.toolbar.hover_label.text()


def test_the_timing_diagram_shows_each_signal_in_its_clocks(bench, pixels):
    bench.take([ap.present("CU", "round")], [ap.hold("DF")], [], [ap.hold("DF")])
    assert not bench.plots.request.signals
    bench.plots.toolbar.signals.click()
    bench.settle()
    lane = bench.plots.signal_lane
    assert lane.y() > bench.plots.lanes[-1].y()
    names = [label.text for label in lane.margin.labels]
    y = lane.margin.label_rect(names.index("hold(DF)")).center().y()
    row = pixels(lane.plot)[y]
    assert [clock for clock in range(5) if row[lane.plot.column(clock).center().x()].min() < 250] == [2, 4]
    y = lane.margin.label_rect(names.index("present(CU)")).center().y()
    assert reading_at(bench, lane, 1, y) == "Clock 1 · present(CU): round"


def test_a_plotted_watch_has_a_lane_and_a_scale_of_its_own(bench):
    bench.project.set_watches([Watch("count(DF) - 28", plotted=True), Watch("count(CU)")])
    bench.edited()
    bench.take([], [ap.present("CU", "round")], [])
    [lane] = bench.plots.watch_lanes
    assert (lane.margin.title, lane.margin.subtitle) == ("count(DF) - 28", "-28…100")
    assert reading_at(bench, lane, 2, 5) == "Clock 2 · count(DF) - 28 = 100"
    bench.project.set_watches([])
    bench.edited()
    assert bench.plots.watch_lanes == []


def test_signed_levels_stand_on_zero_or_hang_from_it(open_bench):
    project = ap.Project()
    project.add("Map", "map", map=ap.CognitiveMap(["up", "down", "none"], [[0, -1, 0], [0] * 3, [0] * 3]))
    bench = open_bench(project)
    bench.take(*[[Action("clamp", "Map", ("up", 1.0))]] * 3)
    inked = {name: bench.ink("Map", name, 2) > 0.2 for name in ("up", "down", "none")}
    middle = len(inked["up"]) // 2
    assert np.flatnonzero(inked["up"])[[0, -1]].tolist() in ([0, middle - 1], [0, middle])
    assert np.flatnonzero(inked["down"])[0] in (middle, middle + 1)
    assert not inked["none"].any()
    bench.plots.toolbar.plot.actions()[1].trigger()
    bench.settle()
    curves = bench.plots.lanes[0]
    assert 0 < curves.y_of(1) < curves.y_of(-1) < curves.height()
