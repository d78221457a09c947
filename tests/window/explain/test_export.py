from xml.etree import ElementTree

import numpy as np
from PIL import Image
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QProgressDialog

from apstudio import theme
from apstudio.app.animation_export import AnimationDialog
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
    user.wait()
    assert "<i>up" in texts_of(tmp_path / "chart.svg")
    assert "<image" not in (tmp_path / "chart.svg").read_text("utf-8")
    assert {"AF", "BF", "<b>&", "2"} <= set(texts_of(tmp_path / "plots.svg"))
    plots, image = user.window.docks["plots"], QImage(str(tmp_path / "plots.png"))
    figure = plots.export_parts()[0][0]
    lane = figure.node_lanes[0]
    spot = lane.cell(0, 1).center() + lane.plot.pos() + lane.pos()
    assert image.pixelColor(spot * 2) == QColor(band_colour(plots, lane.bands[0].name))
    # The last recorded clock ends at the right edge, where no cursor is drawn.
    assert lane.plot.x() + lane.plot.column(2).right() == figure.width() - 1
    assert image.pixelColor(image.width() - 1, 4) != QColor(theme.LIGHT.text)


def test_a_stretch_becomes_a_gif_and_a_cancelled_one_leaves_no_frames(football, tmp_path, monkeypatch):
    stretch = [100, 109]

    def fill_in(dialog):
        dialog.first.setValue(stretch[0])
        dialog.last.setValue(stretch[1])
        return True

    monkeypatch.setattr(AnimationDialog, "exec", fill_in)
    football.run.seek(50)
    football.wait()
    export(football, "animation", tmp_path / "run.gif")
    football.dialog_watch.stop()
    assert football.wait().clock == 50
    with Image.open(tmp_path / "run.gif") as gif:
        assert gif.n_frames == 10
    stretch[0] = 0
    football.dialog_watch.start()
    export(football, "animation", tmp_path / "frame.png")
    football.dialog_watch.stop()
    progress = next(each for each in football.window.findChildren(QProgressDialog) if each.isVisible())
    football.qtbot.waitUntil(lambda: progress.value() > 3)
    progress.close()
    football.wait()
    assert [path.name for path in tmp_path.iterdir() if path.suffix in (".png", ".tmp")] == []


def test_the_diagram_is_exported_with_the_activity_of_the_present_clock(football, tmp_path):
    football.answers = [tmp_path / "now.svg"]
    football.commands["file.active_figure"].trigger()
    football.wait()
    assert {"509", "football", "hold"} <= set(texts_of(tmp_path / "now.svg"))


def test_a_picture_of_another_type_is_refused(tiny, tmp_path):
    export(tiny, "plots", tmp_path / "plots.jpg", "Ok")
    assert ".png or .svg" in tiny.asked[-1]
    assert not (tmp_path / "plots.jpg").exists()
