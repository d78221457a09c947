"""Every place that reads a table without a preview lets the user say how to read an ambiguous file."""

import pytest
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QDialogButtonBox,
    QLabel,
    QTableView,
    QToolButton,
)

import apstudio as ap
from apstudio.networks.maps import map_of
from tests.window.learning.test_learn_panel import cells, confusion, open_tab, press
from tests.window.maps.conftest import MapUser
from tests.window.memories.test_memory_panel import drawn, open_new, part


def write_samples(path, separator=";", count=20):
    rows = [(f"{1.25 + n % 2 * 1.5 + n / 200:.3f}", ("soil", "rock")[n % 2]) for n in range(count)]
    path.write_text("\n".join(map(separator.join, [("density", "kind"), *rows])))
    return path


def reading(option, text):
    """Return an answer to the question that chooses `text` for the option."""

    def answer(user, dialog):
        accept = dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Ok)
        assert dialog.findChild(QLabel, "doubt").isVisible()
        assert not accept.isEnabled()
        combo = dialog.findChild(QComboBox, option)
        combo.setCurrentText(text)
        combo.activated.emit(combo.currentIndex())
        user.click(accept)

    return answer


@pytest.fixture
def trained(user, tmp_path):
    user.drop(write_samples(tmp_path / "clear.csv", ","))
    press(user, "start")
    return user


def test_predict_asks_until_nothing_is_in_doubt(trained, tmp_path):
    user, path = trained, tmp_path / "new.csv"
    path.write_bytes("density;unit\n2.755;м\n1.260;м\n".encode("cp1251"))
    open_tab(user, 3)
    user.answers = [None]
    user.drop(path, on=user.window.docks["learn"])
    assert not user.find(QToolButton, "learn", "export").isEnabled()
    user.answers = [reading("encoding", "Windows-1251"), reading("decimal", "Point (1.250 = 1.25)")]
    user.drop(path, on=user.window.docks["learn"])
    rows = cells(user.find(QTableView, "learn", "predictions", "rows"))
    assert [(row[1], *row[3:]) for row in rows] == [("rock", "2.755", "м"), ("soil", "1.260", "м")]
    assert user.asked == ["How to read “new.csv”"] * 3


def test_a_chosen_test_file_asks(trained, tmp_path):
    user, combo = trained, trained.find(QComboBox, "learn", "test")
    user.answers = [
        write_samples(tmp_path / "other.csv", count=6),
        reading("decimal", "Point (1.250 = 1.25)"),
    ]
    combo.setCurrentText("A file…")
    combo.activated.emit(combo.currentIndex())
    user.wait()
    press(user, "evaluate")
    assert confusion(user).tolist() == [[3, 0], [0, 3]]


def test_a_test_file_dropped_with_the_data_asks_at_learn(user, tmp_path):
    files = write_samples(tmp_path / "train.csv", ","), write_samples(tmp_path / "test.csv", count=6)
    user.drop(*files, on=user.panel("learn"))
    user.answers = [reading("decimal", "Point (1.250 = 1.25)")]
    press(user, "start")
    assert confusion(user).tolist() == [[3, 0], [0, 3]]


def test_an_answer_for_one_file_of_patterns_leaves_the_others_alone(user, tmp_path):
    open_new(user, tmp_path, "hopfield", neurons=4)
    (tmp_path / "a.csv").write_text("ёж,1,1,0,0\n", "utf-8")
    (tmp_path / "b.csv").write_text("м,1,0,1,0\n", "cp1251")
    user.answers = [f'"{tmp_path / "a.csv"}" "{tmp_path / "b.csv"}"', reading("encoding", "Windows-1251")]
    user.click(part(user, "import", QToolButton))
    user.wait()
    assert list(drawn(user)) == ["ёж", "м"]


def test_fitting_asks_once_and_keeps_the_answer(user, tmp_path):
    path = tmp_path / "series.csv"
    path.write_text("Fish;Price\n" + "".join(f"1.{n * 37 + 100};2.{n * n + 100}\n" for n in range(12)))
    user.answers = [path]
    user.commands["maps.fit"].trigger()
    user.driven_dialog = dialog = QApplication.activeModalWidget()
    user.answers = [reading("decimal", "Comma (1.250 = 1250)")]
    user.wait()
    dialog.findChild(QCheckBox, "normalize").click()
    user.wait()
    assert "Steps: 11" in dialog.findChild(QLabel, "summary").text()
    user.click(dialog.accept_button)
    user.wait()
    assert map_of(user.document.project.nodes[0]).concepts == ["Fish", "Price"]


def test_a_roster_and_a_recoding_ask(user, tmp_path):
    maps, path = MapUser(user, tmp_path), tmp_path / "pairs.csv"
    farm = ap.CognitiveMap.from_links([("P1", "Crops", 1)])
    maps.open(Farm=ap.merge_maps([farm.replace(name=name) for name in ("P1", "P2")]))
    path.write_text("P1;м\n", "cp1251")
    maps.page("experts")
    maps.choose("experts", "shown")
    user.answers = [path, reading("encoding", "Windows-1251")]
    maps.press("read_groups")
    assert [expert.expert_group for expert in maps.cognitive_map.experts] == ["м", ""]
    maps.commands["maps.names"].trigger()
    user.driven_dialog = dialog = QApplication.activeModalWidget()
    user.wait()
    user.answers = [path, reading("encoding", "Windows-1251")]
    user.click(dialog.findChild(QToolButton, "load"))
    user.wait()
    maps.accept(dialog)
    assert maps.cognitive_map.concepts == ["м", "Crops"]
