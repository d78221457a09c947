import csv
import random

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QComboBox,
    QLabel,
    QLineEdit,
    QPushButton,
    QTabBar,
    QTableView,
    QToolButton,
    QTreeWidget,
    QWidget,
)

import apstudio as ap
from apstudio.examples import examples_folder
from apstudio.model.tables import Table

ARFF = """@relation plants
@attribute id numeric
@attribute height numeric
@attribute noise numeric
@attribute soil {clay,sand}
@attribute species {fern,moss,reed}
@attribute site {north,south}
@data
"""


def write_plants(path, count=180, shuffled=False):
    """Write a table in which only the height tells the species."""
    chance = random.Random(1)
    species = [("moss", "fern", "reed")[number % 3] for number in range(count)]
    heights = [chance.gauss(10 * (number % 3), 2.5) for number in range(count)]
    if shuffled:
        chance.shuffle(species)
    lines = (
        f"{number},{height:.2f},{chance.random():.3f},{chance.choice(['clay', 'sand'])},{name},"
        + chance.choice(["north", "south"])
        for number, (height, name) in enumerate(zip(heights, species, strict=True), 1)
    )
    path.write_text(ARFF + "\n".join(lines))
    return path


def press(user, name):
    user.click(user.find(QWidget, "learn", name))
    user.wait()


def label(user, *names):
    return user.find(QLabel, "learn", *names).text()


def cells(view):
    model = view.model()
    return [
        [model.index(row, column).data() for column in range(model.columnCount())]
        for row in range(model.rowCount())
    ]


def confusion(user):
    return np.array(cells(user.find(QTableView, "learn", "confusion")), int)


def click_cell(user, view, row, column):
    user.click(view.viewport(), view.visualRect(view.model().index(row, column)).center())
    user.wait()


def open_tab(user, index):
    tabs = user.find(QTabBar, "learn", "tabs")
    user.click(tabs, tabs.tabRect(index).center())
    user.wait()


def learn_plants(user, path):
    """Go from a file to the confusion matrix in four gestures: a drop, two clicks in a list, and Learn."""
    user.drop(path)
    user.choose("species", "learn", "target")
    press(user, "start")
    return confusion(user)


def test_from_a_dropped_file_to_explained_answers_and_back_after_reopening(user, tmp_path):
    matrix = learn_plants(user, write_plants(tmp_path / "plants.arff"))
    assert matrix.sum(axis=1).tolist() == [60, 60, 60]
    assert matrix.trace() > 150
    assert f"{matrix.trace() / 180:.1%} on 180 held-out" in label(user, "accuracy")
    assert "33.3%" in label(user, "accuracy")
    project = user.document.project
    assert [node.id for node in project.nodes] == ["Row", "Code", "Class"]
    assert dict(project.node("Row").options["columns"])["id"] == "ignored"

    click_cell(user, user.find(QTableView, "learn", "confusion"), 2, 2)
    rows = user.find(QTableView, "learn", "results", "rows")
    assert [row[1:3] for row in cells(rows)] == [["reed", "reed"]] * matrix[2, 2]
    click_cell(user, rows, 0, 1)
    assert label(user, "answer").startswith("Answer: “reed”.")
    parts = cells(user.find(QTableView, "learn", "evidence", "cells"))
    assert parts[0][0] == "height"
    lead = float(label(user, "answer").split()[-1].rstrip("%."))
    assert sum(float(part[2]) for part in parts) == pytest.approx(lead, abs=0.3)
    assert "“Class” is trained" in user.hint
    user.qtbot.waitUntil(lambda: "“reed”" in label(user, "status"))
    assert user.wait().clock == 3
    open_tab(user, 2)
    user.type(user.find(QLineEdit, "learn", "trial", "height"), "0.5")
    assert label(user, "status") == ""
    assert (user.wait().clock, user.run.query(lambda run: run.answer("Class")).result()) == (4, None)

    user.answers = ["Cancel"]
    user.press("edit.undo")
    assert "Class" in user.asked[-1]
    assert "Class" in user.run.snapshot.learned
    user.answers = [tmp_path / "plants.aps"]
    user.commands["file.save"].trigger()
    user.wait()
    (tmp_path / "plants.arff").unlink()
    user.commands["file.new"].trigger()
    user.open(tmp_path / "plants.aps")

    open_tab(user, 1)
    assert "not saved with a project" in label(user, "placeholder")
    open_tab(user, 2)
    height = user.find(QLineEdit, "learn", "trial", "height")
    for typed, expected in (("0,5", "Answer: “moss”."), ("21", "Answer: “reed”.")):
        user.type(height, typed)
        user.wait()
        assert label(user, "answer").startswith(expected)
    user.type(height, "tall")
    user.wait()
    assert "must hold numbers" in label(user, "message")

    open_tab(user, 3)
    new = tmp_path / "new.csv"
    new.write_text("soil,height\nclay,1\n")
    user.drop(new, on=user.panel("learn"))
    assert "no column “noise”" in label(user, "error")
    new.write_text("site,name,soil,noise,height\nnorth,=a,clay,0.5,0\nsouth,b,peat,,20\n")
    user.drop(new, on=user.panel("learn"))
    user.answers = [tmp_path / "answers.csv"]
    press(user, "export")
    exported = csv.DictReader((tmp_path / "answers.csv").read_text().splitlines())
    assert [(row["name"], row["predicted"]) for row in exported] == [("'=a", "moss"), ("b", "reed")]

    press(user, "evaluate")
    assert (confusion(user) == matrix).all()
    assert not user.run.unsaved_work
    with user.document.editor.edit("Starve the classifier"):
        user.document.project.edit("Code", assembly=1)
    assert "predate" in label(user, "stale")
    press(user, "evaluate")
    assert confusion(user).trace() < matrix.trace()
    assert "last time" in label(user, "accuracy")


def test_a_renamed_classifier_still_answers(user, tmp_path):
    learn_plants(user, write_plants(tmp_path / "plants.arff"))
    with user.document.editor.edit("Rename"):
        user.document.project.rename("Class", "Species")
    user.wait()
    open_tab(user, 2)
    user.type(user.find(QLineEdit, "learn", "trial", "height"), "21")
    user.wait()
    assert label(user, "answer").startswith("Answer: “reed”.")


def test_a_renamed_table_is_still_the_data_of_its_classifier(user, tmp_path):
    learn_plants(user, write_plants(tmp_path / "plants.arff"))
    user.click(user.find(QToolButton, "tables", "rename_table"))
    editor = user.find(QLineEdit, "tables", "names", "")
    QTest.keyClicks(editor, "herbs")
    QTest.keyClick(editor, Qt.Key.Key_Return)
    project = user.document.project
    user.qtbot.waitUntil(lambda: "herbs" in project.tables)
    assert project.node("Class").options["data"] == "herbs"
    assert "Class" in user.wait().learned
    assert ap.Simulation(project).run("evaluate")["accuracy"] > 0.8


def test_predictions_keep_marks_of_missing_cells_and_follow_the_classifier(user, tmp_path):
    learn_plants(user, write_plants(tmp_path / "plants.arff"))
    open_tab(user, 3)
    (new := tmp_path / "new.csv").write_text("site,soil,noise,height\nnorth,NA,?,0\nsouth,clay,0.5,20\n")
    user.drop(new, on=user.panel("learn"))
    user.answers = [tmp_path / "answers.csv"]
    press(user, "export")
    assert (tmp_path / "answers.csv").read_text().splitlines()[1] == "north,NA,?,0,moss"

    user.run.step_by_hand([ap.forget("Class")])
    user.navigator.data_dropped.emit([new])
    user.wait()
    assert not user.find(QToolButton, "learn", "export").isEnabled()


def test_a_click_on_a_header_sorts_numbers_before_text(user, tmp_path):
    (path := tmp_path / "sizes.csv").write_text("size,kind\n10,a\nbig,b\n9,a\n-1,b\nAverage,a\n")
    user.drop(path)
    view, orders = user.find(QTableView, "learn", "data", "rows"), []
    for _click in range(3):
        user.click(view.horizontalHeader().viewport(), QPoint(12, 8))
        user.wait()
        orders.append(" ".join(row[0] for row in cells(view)))
    assert orders == ["-1 9 10 Average big", "big Average 10 9 -1", "10 big 9 -1 Average"]


def test_a_table_is_followed_through_an_edit_during_reading_a_rename_and_deletion(user):
    project, table = user.document.project, Table(("size", "kind"), (("1", "a"), ("2", "b")) * 5, False)

    def set_tables(**tables):
        with user.document.editor.edit("Edit tables"):
            for name, value in tables.items():
                project.set_table(name, value)
        user.wait()
        return label(user, "summary")

    user.panel("learn")
    set_tables(old=table)
    user.navigator.data_requested.emit("old")
    assert set_tables(old=table.without_rows([0])) == "old: 9 rows"
    assert set_tables(new=project.tables["old"], old=None) == "new: 9 rows"
    assert set_tables(new=None) == ""


def test_shuffled_classes_score_no_better_than_chance(user, tmp_path):
    matrix = learn_plants(user, write_plants(tmp_path / "shuffled.arff", 300, shuffled=True))
    standard_error = (1 / 3 * 2 / 3 / 300) ** 0.5
    assert matrix.trace() / 300 < 1 / 3 + 2.5 * standard_error


def test_bad_data_and_cancelling_leave_the_project_alone_and_kinds_can_be_changed(user, tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("")
    user.drop(table)
    assert "empty" in label(user, "error")
    assert not user.find(QPushButton, "learn", "start").isEnabled()
    for text, message in (("size,kind\n", "no rows"), ("size,kind\n1,a\n2,a\n", "only one class")):
        table.write_text(text)
        user.drop(table)
        press(user, "start")
        assert message in label(user, "error")

    user.drop(write_plants(tmp_path / "plants.arff"))
    user.click(user.find(QPushButton, "learn", "start"))
    user.click(user.window.findChild(QToolButton, "cancel"))
    user.wait()
    assert (user.document.project.nodes, user.run.unsaved_work) == ([], False)

    user.choose("species", "learn", "target")
    press(user, "start")
    open_tab(user, 0)
    click_cell(user, user.find(QTreeWidget, "learn", "columns"), 1, 1)
    kind = user.find(QComboBox, "learn", "kind")
    QTest.keyClick(kind.view(), Qt.Key.Key_End)
    QTest.keyClick(kind.view(), Qt.Key.Key_Return)
    press(user, "start")
    assert confusion(user).trace() < 90
    assert len(user.document.project.nodes) == 3


def test_a_folder_of_pictures_is_learned_explained_and_drawn(user, tmp_path):
    for number in range(24):
        pixels = np.full((16, 16), 255, np.uint8)
        pixels[2 + number // 2 : 4 + number // 2, 2:14] = 0
        folder = tmp_path / "bars" / ("upright" if number % 2 else "flat")
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels.T if number % 2 else pixels).save(folder / f"{number}.png")
    Image.new("L", (9, 9)).save(odd := folder / "odd.png")
    user.drop(tmp_path / "bars")
    assert "same size" in label(user, "error")
    odd.unlink()
    user.drop(tmp_path / "bars")
    press(user, "start")
    assert confusion(user).trace() >= 22
    click_cell(user, user.find(QTableView, "learn", "confusion"), 0, 0)
    click_cell(user, user.find(QTableView, "learn", "results", "rows"), 0, 1)
    assert user.find(QWidget, "learn", "heat_map").image.width() == 16

    open_tab(user, 2)
    pad = user.find(QWidget, "learn", "pad")
    for reach, expected in ((QPoint(0, 90), "upright"), (QPoint(90, 0), "flat")):
        press(user, "clear")
        centre = pad.image_rect.center()
        QTest.mousePress(pad, Qt.MouseButton.LeftButton, pos=centre - reach)
        QTest.mouseMove(pad, centre + reach)
        QTest.mouseRelease(pad, Qt.MouseButton.LeftButton, pos=centre + reach)
        user.wait()
        assert label(user, "answer").startswith(f"Answer: “{expected}”.")


@pytest.mark.parametrize("name", ["fruit", "shapes"])
def test_an_example_opens_ready_to_learn(user, name):
    user.window.files.open_example(examples_folder() / f"{name}.aps")
    user.wait()
    before = user.document.project.nodes
    press(user, "start")
    matrix = confusion(user)
    assert matrix.trace() / matrix.sum() > 0.8
    assert user.document.project.nodes == before


def test_the_shipped_pictures_are_those_that_the_example_draws():
    drawn = ap.Simulation(ap.load(examples_folder() / "shapes.aps")).run("make_examples", 2)
    with np.load(examples_folder() / "shapes.npz") as shipped:
        assert list(zip(shipped["y"][:8], shipped["X"][:8].tolist(), strict=True)) == drawn


def test_an_edited_table_is_learned_as_edited_and_other_data_gets_its_own_structure(user, tmp_path):
    learn_plants(user, write_plants(tmp_path / "plants.arff"))
    project = user.document.project
    with user.document.editor.edit("Delete rows"):
        project.set_table("plants", project.tables["plants"].without_rows(range(90)))
    user.wait()
    user.answers = ["Discard"]
    press(user, "start")
    assert confusion(user).sum() == 90

    open_tab(user, 3)
    table = tmp_path / "codes.csv"
    table.write_text("land,sea\n" + "NA,yes\nCH,no\nAT,no\n" * 8)
    user.answers = [table]
    user.commands["data.learn"].trigger()
    user.wait()
    assert "NA may be" in label(user, "doubt")
    user.choose("None", "learn", "missing")
    user.wait()
    press(user, "start")
    assert confusion(user).tolist() == [[16, 0], [0, 8]]
    assert {"Class", "Class1"} <= user.run.snapshot.learned
    user.choose("Class", "learn", "classifier")
    user.wait()
    assert label(user, "summary") == "plants: 90 rows"


def test_a_spreadsheet_with_dates_and_percentages_is_shown_as_it_was_written(user, tmp_path):
    rows = [
        f"{day:02}.03.2024;{day % 2 * 50 + day},5%;{('paid', 'Late', 'Paid', 'Late')[day % 4]}"
        for day in range(1, 29)
    ]
    (path := tmp_path / "bills.csv").write_text("\n".join(["Bills", "", "day;share;state", *rows]))
    user.drop(path)
    assert "above row 3" in label(user, "notes")
    assert [count for _name, count in cells(user.find(QTableView, "learn", "classes"))] == ["14", "14"]
    press(user, "start")
    open_tab(user, 3)
    (new := tmp_path / "new.csv").write_text("Share;Day\n70;05.03.2024\n")
    user.drop(new, on=user.panel("learn"))
    assert label(user, "warning").endswith("nearest end: share")
    click_cell(user, user.find(QTableView, "learn", "predictions", "rows"), 0, 1)
    shown = cells(user.find(QTableView, "learn", "evidence", "cells"))
    assert sorted(row[:2] for row in shown[:-1]) == [["day", "05.03.2024"], ["share", "70"]]


def choose_test_file(user, path):
    user.answers = [path]
    combo = user.find(QComboBox, "learn", "test")
    combo.setCurrentText("A file…")
    combo.activated.emit(combo.currentIndex())
    user.wait()


def write_arrays(path, **counts):
    """Write an NPZ file with the given number of rows in each part, such as `train`."""
    chance, arrays = np.random.default_rng(1), {}
    for part, count in counts.items():
        arrays[f"y_{part}"] = np.arange(count) % 2
        arrays[f"x_{part}"] = chance.normal(size=(count, 2)) + 4 * arrays[f"y_{part}"][:, None]
    np.savez(path, **arrays)
    return path


@pytest.mark.parametrize("parts", [{"train": 40, "test": 10}, {"test": 10}])
def test_a_file_chosen_for_testing_gives_its_test_part_also_when_reloaded(user, tmp_path, parts):
    user.drop(write_arrays(tmp_path / "first.npz", train=40))
    choose_test_file(user, write_arrays(tmp_path / "second.npz", **parts))
    press(user, "start")
    assert confusion(user).sum() == 10

    user.choose("Class", "learn", "classifier")
    user.wait()
    press(user, "evaluate")
    assert confusion(user).sum() == 10


def test_rows_from_an_npz_file_are_tested_on_a_table(user, tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("x0,x1,class\n" + "0.1,0.2,0\n4.1,3.9,1\n" * 3)
    user.drop(write_arrays(tmp_path / "first.npz", train=40))
    choose_test_file(user, table)
    press(user, "start")
    assert confusion(user).tolist() == [[3, 0], [0, 3]]


def test_a_file_of_no_pictures_is_refused_with_the_reason(user, tmp_path):
    np.savez(tmp_path / "empty.npz", X=np.zeros((0, 8, 8)), y=np.zeros(0, int))
    user.drop(tmp_path / "empty.npz")
    press(user, "start")
    assert "no examples" in label(user, "error")


def test_a_test_file_does_not_replace_the_table_that_is_learned_from(user, tmp_path):
    learn_plants(user, write_plants(tmp_path / "plants.arff"))
    choose_test_file(user, write_plants(tmp_path / "more.arff", 60))
    press(user, "start")
    assert len(user.document.project.tables["more"].rows) == 60

    (tmp_path / "new").mkdir()
    user.drop(write_plants(tmp_path / "new" / "more.arff", 60))
    choose_test_file(user, write_plants(tmp_path / "more.arff", 30))
    user.answers = ["Discard"]
    press(user, "start")
    project = user.document.project
    options = project.node("Class").options
    assert [len(project.tables[options[name]].rows) for name in ("data", "test")] == [60, 30]


def test_a_new_number_such_as_1_950_is_read_like_those_in_training(user, tmp_path):
    rows = "".join(f"{300 + n * 25};2,{n};small\n1.{250 + n * 50};7,{n};large\n" for n in range(12))
    (tmp_path / "de.csv").write_text("Price;Weight;Size\n" + rows)
    user.drop(tmp_path / "de.csv")
    press(user, "start")
    open_tab(user, 2)
    user.type(user.find(QLineEdit, "learn", "trial", "Price"), "1.650")
    user.wait()
    assert label(user, "answer").startswith("Answer: “large”.")
    assert label(user, "note") == "“1.650” under Price is read as 1650."
    open_tab(user, 3)
    (tmp_path / "new.csv").write_text("Price,Weight\n1.650,7.125\n")
    user.drop(tmp_path / "new.csv", on=user.window.docks["learn"])
    (row,) = cells(user.find(QTableView, "learn", "predictions", "rows"))
    assert (row[1], *row[3:]) == ("large", "1650", "7.125")
    assert label(user, "warning") == "“1.650” under Price is read as 1650."


def test_the_warning_before_learning_again_claims_no_teaching_by_hand(user, tmp_path):
    learn_plants(user, write_plants(tmp_path / "plants.arff"))
    user.drop(write_plants(tmp_path / "more.arff", 90), on=user.window.docks["learn"])
    user.answers = ["Cancel"]
    press(user, "start")
    assert user.asked[-1].endswith("What Class learned is not saved, and will be lost.")
