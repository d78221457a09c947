import numpy as np
import pytest
from PySide6.QtWidgets import QLabel, QToolButton

from apstudio.analysis import field_report


def open_tab(user, title):
    user.commands["view.field"].trigger()
    panel = user.window.docks["field"]
    bar = panel.tabs.tabBar()
    user.click(bar, bar.tabRect([bar.tabText(tab) for tab in range(bar.count())].index(title)).center())
    user.wait()
    return panel


def listed(panel):
    rows = (panel.memory.topLevelItem(row) for row in range(panel.memory.topLevelItemCount()))
    return [[row.text(column) for column in range(5)] for row in rows]


def teaching(count):
    return f"def main():\n    for i in range({count}):\n        present(CU, i), reset(BF)\n        learn(AF)"


def test_the_views_of_the_selected_field(football):
    football.select("Objects")
    panel = open_tab(football, "Memory")
    assert [row[:4] for row in listed(panel)][:2] == [
        ["football", "128", "yes, 100%", "rugby ball"],
        ["rugby ball", "128", "yes, 100%", "football"],
    ]
    shares = open_tab(football, "Overlaps").overlaps.matrix.shares
    assert f"{shares[0, 1]:.0%}" == listed(panel)[0][4]
    matrix = open_tab(football, "Synapses").synapses.matrix
    assert matrix.names == ("football", "rugby ball", "orange", "briefcase", None)
    side = len(matrix.shares) // 5
    assert matrix.shares[:side, :side].all()
    assert not matrix.shares[-side:].any()
    assert not panel.warning.isVisible()


def test_the_histogram_follows_the_cursor(football):
    football.select("Objects")
    football.run.seek(80)
    histogram = open_tab(football, "Sums").histogram
    threshold = football.run.query(lambda sim: sim.threshold("Objects")).result()
    assert histogram.threshold.value() == threshold - 0.5 > 0
    assert histogram.fired.opts["x"].min() == threshold
    assert np.sum(10 ** (histogram.fired.opts["height"] + histogram.FLOOR)) == pytest.approx(128)


def test_an_overloaded_field_says_so_and_lists_what_it_lost_by_pages(with_program):
    user = with_program(teaching(2500))
    user.press("run.run")
    panel = open_tab(user, "Memory")
    assert user.find(QLabel, "field", "overload").text().startswith("Overloaded")
    assert panel.place.text() == "1–100 of 2500"
    assert any(row[2].startswith("no") for row in listed(panel))
    user.click(user.find(QToolButton, "field", "later"))
    user.wait()
    assert listed(panel)[0][0] == "100"
    user.run.seek(2 * 450)
    user.wait()
    assert panel.warning.text().startswith("Nearly")
    assert panel.reading.text() == "Still recalled: 100 of these 100."


def test_it_asks_seldom_during_a_run_and_never_while_hidden(with_program, monkeypatch):
    asked, sums = [], field_report.sum_histogram
    monkeypatch.setattr(
        field_report, "sum_histogram", lambda sim, field: (asked.append(sim.clock), sums(sim, field))[1]
    )
    user = with_program("def main():\n    while True:\n        present(CU, clock() % 2)")
    panel = open_tab(user, "Sums")
    frames = []
    user.run.snapshot_changed.connect(frames.append)
    user.press("run.run", wait=False)
    user.qtbot.waitUntil(lambda: len(frames) > 15, timeout=60_000)
    assert user.press("run.run").clock == asked[-1]
    assert len(asked) < len(frames) / 2
    user.commands["view.program"].trigger()
    user.qtbot.waitUntil(lambda: not panel.is_on_screen)
    assert user.press("run.step").clock == asked[-1] + 1
