import pytest
import xlsxwriter
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QListWidget,
    QPushButton,
    QTableView,
    QToolButton,
)

import apstudio as ap
from apstudio.app.import_source import ImportSource
from apstudio.model.tables import Table

PETS = Table(("name", "fur"), (("cat", "yes"), ("hen", "no")))


def preview_pasted(user, text):
    user.dialog_watch.stop()
    QApplication.clipboard().setText(text)
    user.commands["file.paste_table"].trigger()
    user.wait()


def accept(user):
    user.click(user.find(QPushButton, "table_import", "import"))
    user.wait()


def use(user, name):
    user.click(user.find(QToolButton, "tables", name))


def click_cell(user, row, column):
    grid = user.find(QTableView, "tables", "cells")
    user.activate()
    user.click(grid.viewport(), grid.visualRect(grid.model().index(row, column)).center())
    grid.setFocus()
    return grid


def type_on(text):
    QTest.keyClicks(QApplication.focusWidget(), text)
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
    QApplication.processEvents()


@pytest.fixture
def pets(user):
    project = ap.Project(
        program='def main(table="pets"):\n    return "pets", objects(table), rows(\'pets\')\n'
    )
    project.set_table("pets", PETS)
    user.document.open(project)
    user.navigator.panel_requested.emit("tables")
    user.wait()
    return user


def test_a_sheet_is_chosen_previewed_and_kept_in_the_project(user, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "farm.xlsx") as book:
        for name, rows in {"Tools": [("a", "b"), ("c", "d")], "Pets": [PETS.columns, *PETS.rows]}.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    user.answers = [tmp_path / "farm.xlsx"]
    user.commands["file.import_table"].trigger()
    user.dialog_watch.stop()
    user.wait()
    QTest.keyClick(user.find(QComboBox, "table_import", "sheet"), Qt.Key.Key_Down)
    user.wait()
    assert "“cat” has fur" in user.find(QLabel, "sample").text()
    accept(user)
    ap.save(user.document.project, tmp_path / "farm.aps")
    assert ap.load(tmp_path / "farm.aps").tables == {"farm": PETS}
    assert user.find(QLabel, "tables", "size").text() == "2 rows, 2 columns"
    user.press("edit.undo")
    assert user.document.project.tables == {}


def test_a_doubtful_table_cannot_be_imported(user):
    preview_pasted(user, "a\tb\tb\n1\t2\t3\n")
    assert "More than one column" in user.find(QLabel, "table_import", "refusal").text()
    assert not user.find(QPushButton, "table_import", "import").isEnabled()


def test_a_doubt_waits_for_a_choice_and_the_preview_follows_the_options(user):
    preview_pasted(user, "4\tcat\n2\then\n")
    assert "header seems to be missing" in user.find(QLabel, "table_import", "doubt").text()
    assert not user.find(QPushButton, "table_import", "import").isEnabled()
    user.choose("No header", "table_import", "header")
    user.wait()
    user.choose("column 2", "table_import", "names")
    user.wait()
    accept(user)
    assert user.document.project.tables["table"].rows == (("cat", "4"), ("hen", "2"))


def test_a_doubt_about_the_encoding_is_settled_in_the_preview(user, tmp_path):
    user.dialog_watch.stop()
    (tmp_path / "t.csv").write_bytes("name,sex\ncat,м\ndog,м\n".encode("cp1251"))
    user.navigator.table_import_requested.emit([ImportSource(tmp_path / "t.csv")], "")
    user.wait()
    assert "“м” in Windows-1251" in user.find(QLabel, "table_import", "doubt").text()
    user.choose("Windows-1251", "table_import", "encoding")
    user.wait()
    accept(user)
    assert user.document.project.tables["t"].rows == (("cat", "м"), ("dog", "м"))


def test_replacing_is_announced(pets):
    preview_pasted(pets, "name\tlegs\ncat\t4\n")
    pets.find(QLineEdit, "table_import", "name").setText("pets")
    assert pets.find(QPushButton, "table_import", "import").text() == "Replace"
    accept(pets)
    assert pets.document.project.tables["pets"].columns == ("name", "legs")


def test_each_edit_is_one_undo_step(pets):
    tables = []

    def note():
        tables.append(pets.document.project.tables["pets"])
        return tables[-1]

    note()
    QTest.keyClick(click_cell(pets, 1, 0), "d")
    type_on("og")
    assert note().rows[1] == ("dog", "no")
    click_cell(pets, 1, 1)
    QApplication.clipboard().setText("yes\t0,5\nno\t2\n")
    pets.keys("Ctrl+V")
    assert note() == Table(
        ("name", "fur", "column"), (("cat", "yes", ""), ("dog", "yes", "0,5"), ("", "no", "2"))
    )
    click_cell(pets, 0, 1)
    pets.keys("Del")
    assert note().rows[0] == ("cat", "", "")
    use(pets, "delete_rows")
    assert note().rows[0][0] == "dog"
    use(pets, "delete_columns")
    assert note().columns == ("name", "column")
    use(pets, "add_row")
    assert note().rows[1] == ("", "")
    use(pets, "add_column")
    note()
    type_on("legs")
    assert pets.document.project.tables["pets"].columns == ("name", "legs", "column")
    for table in reversed(tables):
        pets.keys("Ctrl+Z")
        assert pets.document.project.tables["pets"] == table


def test_copying_cells(pets):
    click_cell(pets, 0, 0)
    pets.keys("Ctrl+A")
    pets.keys("Ctrl+C")
    assert QApplication.clipboard().text() == "cat\tyes\nhen\tno\n"


def test_the_delete_key_of_a_mac_clears_cells_but_not_while_one_is_typed(pets):
    click_cell(pets, 0, 1)
    pets.keys("Backspace")
    assert pets.document.project.tables["pets"].rows[0] == ("cat", "")
    QTest.keyClick(click_cell(pets, 1, 0), "x")
    pets.keys("Backspace")
    assert pets.document.project.tables["pets"].rows[1] == ("hen", "no")
    type_on("owl")
    assert pets.document.project.tables["pets"].rows[1] == ("owl", "no")


def test_a_cell_still_being_typed_is_saved(pets, tmp_path):
    QTest.keyClick(click_cell(pets, 0, 0), "b")
    pets.document.path = tmp_path / "a.aps"
    pets.window.files.save()
    pets.wait()
    assert ap.load(tmp_path / "a.aps").tables["pets"].rows[0] == ("b", "yes")


def test_renaming_follows_into_the_program_and_deleting_is_undone(pets):
    project = pets.document.project
    use(pets, "rename_table")
    type_on("Ann's")
    assert project.tables == {"Ann's": PETS}
    assert project.program.split("\n")[:2] == [
        'def main(table="Ann\'s"):',
        "    return \"pets\", objects(table), rows('Ann\\'s')",
    ]
    use(pets, "delete_table")
    assert project.tables == {}
    pets.press("edit.undo")
    pets.press("edit.undo")
    assert project.tables == {"pets": PETS}
    assert pets.find(QListWidget, "tables", "names").currentItem().text() == "pets"


def test_a_name_in_use_is_refused(pets):
    use(pets, "new_table")
    use(pets, "rename_table")
    type_on("pets")
    assert pets.document.project.tables["pets"] == PETS
    assert pets.find(QListWidget, "tables", "names").currentItem().text() == "table"


def test_an_imported_table_takes_the_keyboard_and_enter_goes_down(user):
    preview_pasted(user, "name\tlegs\ncat\t4\nhen\t2\n")
    accept(user)
    user.activate()
    for name in ("dog", "owl"):
        QTest.keyClick(QApplication.focusWidget(), name[0])
        type_on(name[1:])
    [table] = user.document.project.tables.values()
    assert table.rows == (("dog", "4"), ("owl", "2"))


@pytest.mark.parametrize("button", ["add_column", "new_table"])
def test_an_edit_asks_before_it_drops_teaching_that_was_stepped_back(tiny, button):
    tiny.navigator.panel_requested.emit("tables")
    use(tiny, "new_table")
    before = tiny.document.project.tables
    tiny.teach()
    tiny.press("run.back")
    tiny.window.statusBar().clearMessage()
    tiny.answers = ["Cancel"]
    use(tiny, button)
    assert tiny.document.project.tables == before
    assert "can read it" not in tiny.window.statusBar().currentMessage()
    assert tiny.press("run.step").learned == {"AF"}


def test_a_typed_cell_asks_once_before_it_drops_teaching(tiny):
    tiny.navigator.panel_requested.emit("tables")
    use(tiny, "new_table")
    tiny.teach()
    tiny.press("run.back")
    for answer, cell in (("Cancel", ""), ("Discard", "ox")):
        tiny.answers = [answer]
        QTest.keyClick(click_cell(tiny, 0, 0), "o")
        type_on("x")
        assert tiny.document.project.tables["table"].rows == ((cell, ""),)


@pytest.mark.parametrize(("table", "seed"), [("zoo", 4), ("tables/named/audiology", 5)])
def test_the_animals_example_scores_an_imported_table(user, football_path, public_data, table, seed):
    user.open(football_path.with_name("animals.aps"))
    user.enter("seed", str(seed))
    preview_pasted(user, (public_data / f"{table}.csv").read_text())
    user.find(QLineEdit, "table_import", "name").setText("animals")
    accept(user)
    user.full_speed()
    user.choose("score", "procedure")
    user.press("run.run")
    assert "{'decoded': 1.0, 'named': 1.0}" in user.output


def test_marks_of_missing_values_can_be_typed(user):
    preview_pasted(user, "name\tmass\ncat\t9999\nhen\tlost\nemu\t40\n")
    edit = user.find(QComboBox, "table_import", "missing").lineEdit()
    edit.selectAll()
    QTest.keyClicks(edit, "9999, lost\r")
    user.wait()
    accept(user)
    assert user.document.project.tables["table"].rows == (("cat", ""), ("hen", ""), ("emu", "40"))


def test_a_column_widens_to_show_what_is_typed(pets):
    grid, text = click_cell(pets, 0, 0), "a long-haired cat"
    QTest.keyClick(grid, Qt.Key.Key_F2)
    type_on(text)
    assert pets.document.project.tables["pets"].rows[0][0] == text
    assert grid.columnWidth(0) > grid.fontMetrics().horizontalAdvance(text)
