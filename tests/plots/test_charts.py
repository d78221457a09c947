import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QDockWidget, QLabel, QMainWindow

from apstudio import theme
from apstudio.plots.charts import MAX_SERIES, Charts


@pytest.fixture
def charts(qtbot):
    charts = Charts()
    qtbot.addWidget(charts)
    charts.resize(800, 300)
    charts.show()
    return charts


def legend(charts):
    return [charts.legend.item(row).text() for row in range(charts.legend.count())]


def test_each_series_is_drawn_in_its_colour_under_its_name_as_typed(charts, pixels, qapp):
    assert "plot(" in charts.placeholder.text()
    charts.show_series({"<b>up</b>": ((0, 0),), "down": ((0, 1),)})
    charts.show_series({"<b>up</b>": ((0, 0), (5, 1)), "down": ((0, 1), (5, 0))})
    qapp.processEvents()
    assert legend(charts) == ["<b>up</b>", "down"]
    for colour, slope in zip(theme.current().series, (-1, 1), strict=False):
        rows, columns = np.nonzero((pixels(charts.plot) == QColor(colour).getRgb()[:3]).all(axis=2))
        assert np.ptp(columns) > 400
        assert np.corrcoef(rows, columns)[0, 1] == pytest.approx(slope, abs=0.05)


def test_a_new_run_clears_the_chart(charts):
    charts.show_series({"a": ((0, 0), (1, float("nan")), (2, float("inf")))})
    assert not charts.placeholder.isVisible()
    charts.grab()
    charts.show_series({})
    assert charts.placeholder.isVisible()
    assert legend(charts) == []


def test_the_legend_owns_up_to_series_that_are_left_out(charts):
    for count in (MAX_SERIES + 1, MAX_SERIES + 3):
        charts.show_series({str(number): ((0, number),) for number in range(count)})
    assert legend(charts)[MAX_SERIES:] == ["3 more are not drawn"]


def test_a_chart_behind_another_tab_is_drawn_when_it_is_raised(qtbot):
    window, charts, front, behind = QMainWindow(), Charts(), QDockWidget("a"), QDockWidget("b")
    qtbot.addWidget(window)
    window.setCentralWidget(QLabel())
    behind.setWidget(charts)
    window.addDockWidget(Qt.DockWidgetArea.BottomDockWidgetArea, behind)
    window.tabifyDockWidget(behind, front)
    window.show()
    charts.show_series({"old": ((0, 0),)})
    front.raise_()
    qtbot.waitUntil(lambda: behind.x() < 0)
    charts.show_series({"new": ((0, 0),)})
    assert "new" not in legend(charts)
    behind.raise_()
    qtbot.waitUntil(lambda: legend(charts) == ["new"])
