from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

import apstudio as ap
from tests.plots.bands import band_rect


def viewport(bench):
    return bench.plots.lanes[0].plot.viewport()


def drag(bench, start, end):
    bench.qtbot.mousePress(viewport(bench), Qt.MouseButton.LeftButton, pos=QPoint(start, 20))
    bench.qtbot.mouseMove(viewport(bench), QPoint(end, 20))
    bench.qtbot.mouseRelease(viewport(bench), Qt.MouseButton.LeftButton, pos=QPoint(end, 20))
    bench.settle()


def turn_wheel(bench, x, notches):
    place, still = QPointF(x, 20), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    event = QWheelEvent(place, place, QPoint(), QPoint(0, 120 * notches), *still, Qt.NoScrollPhase, False)
    QApplication.sendEvent(viewport(bench), event)
    bench.settle()


def test_the_axis_starts_short_and_grows_in_steps(bench):
    widths = []
    for _clock in range(25):
        bench.show("round")
        widths.append(band_rect(bench.plots, "DF", "round", 0).width())
    assert widths[0] > 100
    assert widths == sorted(widths, reverse=True)
    assert len(set(widths)) == 3


def test_dragging_looks_back_and_follow_returns(bench, qtbot):
    bench.take(*[[]] * 249, [ap.present("CU", "round")], *[[]] * 250)
    assert band_rect(bench.plots, "DF", "round", 250).isEmpty()
    drag(bench, 100, 900)
    assert not bench.plots.toolbar.follow.isChecked()
    assert bench.ink("DF", "round", 250).min() > 0.95
    place = band_rect(bench.plots, "DF", "round", 250)
    bench.take(*[[]] * 50)
    assert band_rect(bench.plots, "DF", "round", 250) == place
    qtbot.mouseClick(bench.plots.toolbar.follow, Qt.MouseButton.LeftButton)
    bench.settle()
    assert bench.plots.request.first_clock is None
    assert not band_rect(bench.plots, "DF", None, 550).isEmpty()


def test_dragging_to_the_end_or_starting_anew_follows_again(bench):
    bench.take(*[[]] * 500)
    drag(bench, 100, 400)
    drag(bench, 900, 100)
    assert bench.plots.toolbar.follow.isChecked()
    drag(bench, 100, 400)
    bench.runner.forget_learning()
    bench.settle()
    assert bench.plots.request.first_clock is None


def test_the_wheel_zooms_about_the_pointer(bench):
    bench.take(*[[]] * 49, [ap.present("CU", "round")], *[[]] * 60)
    strip = bench.plots.lanes[0].plot
    before = strip.column(50)
    turn_wheel(bench, before.center().x(), 1)
    turn_wheel(bench, before.center().x(), 1)
    assert bench.plots.toolbar.span.currentText() == "50 clocks"
    assert abs(strip.clock_at(before.center().x()) - 50) <= 1
    assert bench.ink("DF", "round", 50).min() > 0.95
    turn_wheel(bench, before.center().x(), -1)
    assert bench.plots.request.clocks == 80


def test_the_present_stays_in_view_far_back_in_the_history(bench):
    bench.take(*[[]] * 9, [ap.present("CU", "round")], *[[]] * 500)
    bench.runner.seek(10)
    bench.settle()
    assert bench.ink("DF", "round", 10).min() > 0.95
