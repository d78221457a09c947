import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QLabel,
    QListWidget,
    QPlainTextEdit,
    QPushButton,
    QToolButton,
)

import apstudio as ap
from apstudio.networks.maps import EXTRAPOLATION, map_of

FARM = ",Rain,Crops,Notes\nRain,0,H,wet\nCrops,0,0,\n"


@pytest.fixture
def drop(user, tmp_path):
    def drop(files, target=None):
        user.dialog_watch.stop()
        for name, text in files.items():
            if text is not None:
                (tmp_path / name).write_text(text)
        user.drop(*(tmp_path / name for name in files), on=target)

    return drop


def accept(user):
    user.wait()
    user.click(user.find(QPushButton, "import"))
    user.wait()
    return [map_of(node) for node in user.document.project.nodes]


def test_the_preview_follows_the_switch_and_the_scale(user, drop):
    drop({"farm.csv": FARM}, user.canvas.viewport())
    assert user.find(QLabel, "sentence").text() == "Rain raises Crops (+0.75)."
    assert "“Notes”" in user.find(QPlainTextEdit, "map_import", "notes").toPlainText()
    user.find(QDoubleSpinBox, "H").setValue(0.9)
    user.find(QCheckBox, "transpose").click()
    user.wait()
    assert user.find(QLabel, "sentence").text() == "Crops raises Rain (+0.9)."
    (chart,) = accept(user)
    assert (chart.name, list(chart.named_links())) == ("farm", [("Crops", "Rain", 0.9)])


def test_a_doubt_is_settled_at_its_control(user, drop):
    drop({"farm.csv": "from,to,weight,edge_value\nRain,Crops,1,-0.5\nCrops,Price,1,1\n"})
    assert "“weight”, “edge_value”" in user.find(QLabel, "map_import", "doubt").text()
    assert not user.find(QPushButton, "import").isEnabled()
    for option, column in (("weight", "edge_value"), ("source", "to")):
        box = user.find(QComboBox, "map_import", option)
        box.activated.emit(box.findText(column))
        user.wait()
    assert user.find(QComboBox, "map_import", "target").currentText() == "from"
    assert accept(user)[0].weight("Crops", "Rain") == -0.5


def test_several_maps_are_one_undo_step(user, drop):
    drop({"anna.csv": FARM, "boris.csv": FARM, "vera.csv": FARM, "bad.csv": FARM.replace("H", "O.5")})
    assert user.find(QLabel, "map_import", "refusal").text().startswith("bad.csv: row Rain, column Crops")
    user.find(QListWidget, "map_import", "maps").item(1).setCheckState(Qt.CheckState.Unchecked)
    assert [chart.name for chart in accept(user)] == ["anna", "vera"]
    assert len({node.at for node in user.document.project.nodes}) == 2
    user.press("edit.undo")
    assert user.document.project.nodes == []


def test_merging_on_the_way_in(user, drop):
    drop({"anna.csv": FARM, "boris.csv": "from,to,weight\nrain,crops,1\nCrops,Price,-1\n"})
    user.find(QCheckBox, "merge").click()
    (merged,) = accept(user)
    assert merged.opinions("Rain", "Crops") == {"anna": 0.75, "boris": 1}


@pytest.mark.parametrize("by_menu", [True, False])
def test_pasting_cells(user, by_menu):
    user.dialog_watch.stop()
    QApplication.clipboard().setText(FARM.replace(",", "\t"))
    if by_menu:
        user.commands["maps.paste"].trigger()
    else:
        user.canvas.setFocus()
        user.keys("Ctrl+V")
    assert accept(user)[0].weight("Rain", "Crops") == 0.75


def test_import_and_export_by_menu(user, tmp_path):
    commands = user.commands
    assert not commands["maps.export"].isEnabled()
    (tmp_path / "farm.csv").write_text(FARM)
    user.answers = [tmp_path / "farm.csv"]
    commands["maps.import"].trigger()
    user.dialog_watch.stop()
    maps = accept(user)
    user.answers = [tmp_path / "out.xlsx"]
    user.dialog_watch.start()
    commands["maps.export"].trigger()
    user.wait()
    assert ap.read_maps(tmp_path / "out.xlsx") == [each.replace(recipe=EXTRAPOLATION) for each in maps]


def test_a_dropped_table_is_offered_as_one(user, drop):
    drop({"pets.csv": "name,fur,legs\ncat,yes,4\nhen,no,2\n"})
    user.click(user.find(QToolButton, "learn", "import_table"))
    assert accept(user) == []
    assert user.document.project.tables["pets"].columns == ("name", "fur", "legs")


def test_a_map_can_be_taken_as_a_table(user, drop):
    drop({"farm.csv": FARM})
    user.click(user.find(QPushButton, "as_table"))
    assert accept(user) == []
    assert list(user.document.project.tables) == ["farm"]


def test_a_dropped_project_opens(user, drop, tiny_path):
    drop({tiny_path.name: None})
    assert user.document.path == tiny_path
