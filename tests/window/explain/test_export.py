from xml.etree import ElementTree

import numpy as np
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QProgressDialog

from tests.plots.bands import band_colour


def export(user, what, *answers):
    user.answers += answers
    user.commands[f"file.export_{what}"].trigger()
    user.qtbot.waitUntil(lambda: not user.answers)


def texts_of(path):
    return [each.text for each in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_the_whole_history_is_exported_and_the_run_stays_where_it_is(football, tmp_path):
    football.run.seek(50)
    football.wait()
    export(football, "trace", tmp_path / "all.npz")
    football.dialog_watch.stop()
    assert (football.wait().clock, football.run.snapshot.latest) == (50, 118)
    assert np.load(tmp_path / "all.npz")["Buffer.count"][[0, -1]].tolist() == [0, 509]
    assert "all.npz" in football.window.statusBar().currentMessage()


def test_a_cancelled_export_leaves_no_file(with_program, tmp_path):
    user = with_program("def main():\n    idle(300_000)")
    user.press("run.run")
    export(user, "trace", tmp_path / "long.csv")
    user.dialog_watch.stop()
    user.window.findChild(QProgressDialog).close()
    user.wait()
    assert [path.name for path in tmp_path.iterdir() if path.suffix in (".csv", ".tmp")] == []


def test_plots_and_charts_become_pictures_with_names_as_typed(with_program, tmp_path):
    user = with_program('def main():\n    present(CU, "<b>&\\x01")\n    idle()\n    plot("<i>up", 0, 1)')
    user.press("run.run")
    export(user, "charts", tmp_path / "chart.svg")
    export(user, "plots", tmp_path / "plots.svg")
    export(user, "plots", tmp_path / "plots")
    assert "<i>up" in texts_of(tmp_path / "chart.svg")
    assert "<image" not in (tmp_path / "chart.svg").read_text("utf-8")
    assert {"AF", "BF", "<b>&", "2"} <= set(texts_of(tmp_path / "plots.svg"))
    plots, image = user.window.docks["plots"], QImage(str(tmp_path / "plots.png"))
    lane = plots.lanes[0]
    spot = lane.cell(0, 1).center() + lane.plot.pos() + lane.pos()
    assert image.pixelColor(spot * 2) == QColor(band_colour(plots, lane.bands[0].name))


def test_a_picture_of_another_type_is_refused(tiny, tmp_path):
    export(tiny, "plots", tmp_path / "plots.jpg", "Ok")
    assert ".png or .svg" in tiny.asked[-1]
    assert not (tmp_path / "plots.jpg").exists()
