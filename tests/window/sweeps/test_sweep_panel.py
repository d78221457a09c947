import pytest
from PySide6.QtWidgets import QLabel, QLineEdit, QPushButton, QSpinBox

from apstudio.analysis.sweep import sweep


def open_panel(user):
    user.commands["run.sweep"].trigger()
    return user.window.docks["sweep"]


def fill(user, **texts):
    for name, text in texts.items():
        user.type(user.find(QLineEdit, "sweep", f"values:{name}"), text)


def press(user):
    user.click(user.find(QPushButton, "start_sweep"))


def wait_for_the_end(user):
    button = user.find(QPushButton, "start_sweep")
    user.qtbot.waitUntil(lambda: button.text() == "Start", timeout=240_000)
    user.wait()


def test_means_and_spread_are_plotted_and_the_rows_exported(user, football_path, tmp_path):
    path = football_path.with_name("capacity.aps")
    user.open(path)
    panel = open_panel(user)
    user.choose("score", "swept")
    fill(user, load="20:60:20", neurons="200, 300")
    press(user)
    wait_for_the_end(user)
    assert "30 of 30" in user.texts("sweep")
    assert panel.plot.legend.count() == 4
    user.choose("measured", "sweep_result")
    user.choose("against neurons", "sweep_x")
    user.wait()
    assert [panel.plot.legend.item(row).text() for row in range(3)] == ["load=20", "load=40", "load=60"]

    user.answers = [tmp_path / "rows.csv"]
    user.find(QPushButton, "export_sweep").menu().actions()[0].trigger()
    user.wait()
    grid = {"load": [20, 40, 60], "neurons": [200, 300]}
    means = sweep(path, "score", grid, seeds=5, out=tmp_path / "rows.csv", run=False).means("measured")[4:]
    assert panel.plot.plot.getAxis("left").labelText == panel.plot.curves.y != ""
    drawn = panel.plot.bars[2].opts
    assert list(drawn["x"]) == [200, 300]
    assert list(drawn["y"]) == [each.mean for each in means]
    assert list(drawn["height"]) == pytest.approx([2 * each.spread for each in means])


def test_it_plots_while_it_runs_stops_and_goes_on(with_program):
    user = with_program(
        "def main(word):\n    while word == 'endless':\n        idle()\n"
        "    assert word != '<b>', word\n    return 1"
    )
    panel = open_panel(user)
    fill(user, word='"a", "<b>", "endless"')
    user.type(user.find(QSpinBox, "seeds"), "1")
    press(user)
    user.qtbot.waitUntil(lambda: "2 of 3" in user.texts("sweep"), timeout=240_000)
    user.wait()
    assert panel.running
    assert panel.plot.curves.series == {"result": [(0, 1, 0)]}
    assert panel.plot.curves.ticks == ["a", "<b>", "endless"]
    assert user.find(QLabel, "sweep_message").text().startswith("word=<b>, seed=1: program line 4")
    press(user)
    wait_for_the_end(user)
    press(user)
    user.qtbot.waitUntil(lambda: "1 of 3" in user.texts("sweep") or "2 of 3" in user.texts("sweep"))
    user.open(user.document.path)
    assert not panel.plot.curves.series
    assert "of 3" not in user.texts("sweep")


def test_bad_values_are_explained_in_the_panel(with_program):
    user = with_program("def main(word):\n    return 1")
    open_panel(user)
    for text, message in (("red", "Put text in quotes"), ("9:1", "never reaches")):
        fill(user, word=text + "\n")
        wait_for_the_end(user)
        assert message in user.find(QLabel, "sweep_message").text()


def test_the_command_gives_the_keyboard_to_the_form(user):
    open_panel(user)
    assert user.window.focusWidget().objectName() == "swept"
