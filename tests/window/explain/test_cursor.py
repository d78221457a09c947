import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

LEFT = Qt.MouseButton.LeftButton


def drag(user, widget, *places):
    QTest.mousePress(widget, LEFT, pos=QPoint(places[0], 5))
    for x in places[1:]:
        QTest.mouseMove(widget, QPoint(x, 5))
    QTest.mouseRelease(widget, LEFT, pos=QPoint(places[-1], 5))
    return user.wait()


@pytest.fixture
def long_run(with_program):
    user = with_program("def main():\n    for i in range(3000):\n        present(CU, i % 7)")
    user.press("run.run")
    return user


def test_the_cursor_is_dragged_on_a_raster_with_few_seeks(football, monkeypatch):
    seeks, seek = [], football.run.seek
    monkeypatch.setattr(football.run, "seek", lambda clock: (seeks.append(clock), seek(clock)))
    strip = football.window.docks["plots"].lanes[1].plot
    snapshot = drag(football, strip.viewport(), *range(round(strip.x_of(119)), round(strip.x_of(41)) - 1, -1))
    assert (snapshot.clock, snapshot.latest, snapshot.procedure) == (40, 118, "main")
    assert len(seeks) < 10


def test_the_ruler_takes_the_cursor_and_the_plots_hold_still(long_run):
    plots = long_run.window.docks["plots"]
    first = plots.axis.first
    assert (
        drag(long_run, plots.footer.ruler.viewport(), plots.footer.ruler.column(2820).center().x()).clock
        == 2820
    )
    assert plots.axis.first == first
    assert plots.toolbar.follow.isChecked()
    long_run.run.seek(100)
    long_run.qtbot.waitUntil(lambda: long_run.wait().clock in plots.axis.shown)


def test_holding_the_cursor_past_the_edge_scrolls(long_run):
    plots = long_run.window.docks["plots"]
    QTest.mousePress(plots.footer.ruler.viewport(), LEFT, pos=QPoint(50, 5))
    QTest.mouseMove(plots.footer.ruler.viewport(), QPoint(-200, 5))
    long_run.qtbot.waitUntil(lambda: long_run.run.snapshot.clock < 2700)
    QTest.mouseRelease(plots.footer.ruler.viewport(), LEFT, pos=QPoint(-200, 5))
    assert long_run.wait().clock in plots.axis.shown


def test_the_overview_reaches_every_clock(long_run):
    plots = long_run.window.docks["plots"]
    overview = plots.footer.history_bar
    assert plots.footer.range_label.text() == "History: clocks 0–3000"
    assert drag(long_run, overview, 300, 0).clock == 0
    middle = drag(long_run, overview, overview.width() // 2)
    assert middle.clock == pytest.approx(1500, abs=10)
    assert middle.trace.first_clock == plots.axis.first == middle.clock - 100
    assert drag(long_run, overview, overview.width() - 1).clock == 3000
