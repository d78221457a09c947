"""Reading examples from tables, folders, and IDX and NPZ files."""

import gzip

import numpy as np
import pytest
from PIL import Image

import apstudio as ap
from apstudio.model.tables import Table
from apstudio.networks.learning import data, picture_files, table_columns
from tests.networks.learning.samples import bars


def table(**columns):
    return Table(
        tuple(columns), tuple(zip(*(map(str, cells) for cells in columns.values()), strict=True)), False
    )


def test_kinds_are_guessed():
    some = range(40)
    given = table(
        n=reversed(range(1, 41)),
        patient_id=(7 * at + 1000 for at in some),
        name=(f"person {at}" for at in some),
        empty=[""] * 40,
        age=range(20, 60),
        dose=["<5", *(f"{at},5" for at in range(39))],
        smokes=["yes", "no"] * 20,
        ward=[1, 2, 3, 4] * 10,
    )
    kinds = table_columns.guess_kinds(given, {"ward": "nominal"})
    assert list(kinds.values()) == ["ignored"] * 4 + ["number"] * 2 + ["category"] * 2
    assert table_columns.table_rows(given, kinds).record(2) == {
        "age": 22,
        "dose": 1.5,
        "smokes": "yes",
        "ward": "3",
    }


@pytest.mark.parametrize("mark", ["-", ".", "н/д", "<0,5"])
def test_measurements_with_many_gaps_are_still_numbers(mark):
    given = table(x=[mark] * 20 + [f"{at},5" for at in range(30)])
    assert table_columns.table_rows(given, table_columns.guess_kinds(given)).take([0, 21]).record(1) == {
        "x": 1.5
    }


@pytest.mark.parametrize("header", ["", "Unnamed: 0", "...1"])
def test_a_saved_index_is_left_out_after_rows_were_filtered_or_joined(header):
    given = table(**{header: [2, 3, 7, 9, 2, 5], "age": [2, 3, 7, 9, 2, 5]})
    assert table_columns.guess_kinds(given) == {header: "ignored", "age": "number"}


def test_classes_are_joined_by_spelling_and_rows_without_one_are_left_out():
    dataset = table_columns.table_dataset(table(x=range(6), y=["Yes", "yes", "", "10", "9", "yes"]), "y")
    assert (dataset.classes, dataset.labels.tolist()) == (("9", "10", "yes"), [2, 2, 1, 0, 2])
    assert dataset.origins.tolist() == [0, 1, 3, 4, 5]


def test_short_answers_are_joined_by_spelling_but_genotypes_are_not():
    given = table(x=range(8), y=["No", "no", "No", "Да", "да", "да", "Aa", "aa"])
    assert table_columns.table_dataset(given, "y").classes == ("Aa", "No", "aa", "да")


def test_a_comma_is_read_by_its_column_or_refused():
    def read(*cells):
        return table_columns.table_rows(table(x=cells), {"x": "number"}).columns["x"].tolist()

    assert read("1,250", "0,5") == [1.25, 0.5]
    assert read("−1.010", "0.5") == [-1.01, 0.5]
    assert read("1,250,000", "1,250.5") == [1250000, 1250.5]
    with pytest.raises(ap.Error, match="may separate thousands or decimals"):
        read("1,250", "980")


def test_a_folder_of_pictures(tmp_path):
    pictures, labels = bars(9)
    for number, (picture, label) in enumerate(zip(pictures, labels, strict=True)):
        (tmp_path / label).mkdir(exist_ok=True)
        image = Image.fromarray(picture.astype(np.uint16) * 257 if number == 0 else picture)
        (image.convert("RGBA") if number == 3 else image).save(tmp_path / label / f"{number}.PNG")
    for litter in ("._0.png", "Thumbs.db"):
        (tmp_path / "lying" / litter).write_bytes(b"litter")
    dataset = picture_files.read_dataset(tmp_path)
    assert (dataset.classes, dataset.names[1]) == (("lying", "slanting", "standing"), "lying/3.PNG")
    assert (dataset.inputs.pixels[:3] == pictures[::3]).all()
    Image.new("L", (20, 10)).save(tmp_path / "standing" / "odd.jpg")
    with pytest.raises(
        ap.FileError, match=r"odd\.jpg: The picture is 20×10 pixels, but “lying/0\.PNG” is 16×16"
    ):
        picture_files.read_dataset(tmp_path)
    with pytest.raises(ap.FileError, match="a folder of its own"):
        picture_files.read_dataset(tmp_path / "lying")


@pytest.mark.parametrize(("suffix", "pack"), [("", bytes), (".gz", gzip.compress)])
def test_idx_files(tmp_path, suffix, pack):
    def write(name, array, cut=None):
        header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
        (path := tmp_path / f"{name}-ubyte{suffix}").write_bytes(pack(header + array.tobytes())[:cut])
        return path

    pictures, labels = bars(6)[0], np.arange(6, dtype=np.uint8) % 2
    path = write("train-images-idx3", pictures)
    with pytest.raises(ap.FileError, match="labels must be beside it"):
        picture_files.read_dataset(path)
    assert (picture_files.read_dataset(write("train-labels-idx1", labels)).inputs.pixels == pictures).all()
    write("t10k-images-idx3", pictures[:2])
    write("t10k-labels-idx1", labels[:2])
    assert picture_files.read_test_dataset(path).labels.tolist() == [0, 1]
    with pytest.raises(ap.FileError, match="damaged"):
        picture_files.read_dataset(write("train-images-idx3", pictures, cut=-40))


def test_npz_files(tmp_path):
    path, (pictures, labels) = tmp_path / "a.npz", bars(6)
    np.savez(
        path,
        x_train=pictures[..., None],
        y_train=np.eye(3)[[0, 1, 2] * 2],
        x_test=pictures[:2],
        y_test=[[2], [0]],
    )
    assert (picture_files.read_dataset(path).labels.tolist(), len(picture_files.read_test_dataset(path))) == (
        [0, 1, 2] * 2,
        2,
    )
    np.savez(path, X=np.eye(6), y=labels)
    assert len(picture_files.read_dataset(path).inputs.columns) == 6
    for arrays, message in (
        ({"X": pictures, "y": labels[:4]}, "6 examples but 4 labels"),
        ({"things": pictures}, "It has: things"),
        ({"X": np.array([{}, {}]), "y": [0, 1]}, "Python objects"),
    ):
        np.savez(path, **arrays)
        with pytest.raises(ap.FileError, match=message):
            picture_files.read_dataset(path)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["(1.2)", "3", "(0.5)"], [-1.2, 3, -0.5]),
        (["1 250,50 ₽", "(980,00 ₽)", "7 руб."], [1250.5, -980, 7]),
        (["$1,250", "-$980", "$(5.50)"], [1250, -980, -5.5]),
        (["12,5%", "−3 %", "100%"], [0.125, -0.03, 1]),
        (["2020-01-01", "02.07.2020", "2021-01-01 00:00:00"], [2020, 2020.5, 2021]),
        (["01/01/2020", "07/02/2020", "12/31/2020"], [2020, 2020.5, 2020 + 365 / 366]),
        (["Jan 2020", "2 July 2020", "Thursday, July 2, 2020", "Jan-21"], [2020, 2020.5, 2020.5, 2021]),
        (["январь 2020", "2 июля 2020 г.", "янв.21", "02.07.20"], [2020, 2020.5, 2021, 2020.5]),
        (["01.2021", "12.2021", "01.2022"], [2021, 2021 + 334 / 366, 2022]),
        (["1.2021", "12.2021"], [2021, 2021 + 334 / 366]),
        (["01/2021", "01/2022"], [2021, 2022]),
        (["1.2011", "1.2017"], [1.2011, 1.2017]),
        (["1.2021", "12.2021", "1.10"], [1.2021, 12.2021, 1.1]),
        (["02JUL2020", "01-Jan-99", "2021-01", "1/1/20 12:00 AM"], [2020.5, 1999, 2021, 2020]),
    ],
)
def test_amounts_and_dates_are_numbers(cells, numbers):
    given = table(x=cells)
    assert table_columns.table_rows(given, table_columns.guess_kinds(given)).columns[
        "x"
    ].tolist() == pytest.approx(numbers)


@pytest.mark.parametrize(
    "cells", [["Jan", "May"], ["MARCH1", "SEPT2"], ["Room-21", "Room-22"], ["1.2.10", "1.3.11"]]
)
def test_names_and_codes_are_not_dates(cells):
    assert table_columns.guess_kinds(table(x=cells)) == {"x": "category"}


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["$5", "€5"], "one currency"),
        (["100 USD", "100 EUR"], "one currency"),
        (["100 руб.", "$5"], "one currency"),
        (["0.8", "май.25"], "numbers into dates"),
        (["14.2", "2024-05-01"], "numbers into dates"),
        (["01/02/2020", "03/04/2020"], "day or the month"),
    ],
)
def test_amounts_and_dates_with_two_readings_are_refused(cells, message):
    with pytest.raises(ap.Error, match=message):
        table_columns.table_rows(table(x=cells), {"x": "number"})


def test_columns_are_found_in_another_spelling_unless_two_fit():
    kinds = {"Petal width": "number", "a": "number", "A": "number"}
    given = table(A=[1], a=[2], petal_Width=[3], KIND=["rose"])
    assert table_columns.table_rows(given, kinds).record(0) == {"Petal width": 3, "a": 2, "A": 1}
    training = data.Dataset.labelled(table_columns.table_rows(given, kinds), ["iris"], "kind")
    assert table_columns.held_out_dataset(given, training).classes == ("rose",)
    for columns in (
        {"A": [1], "petal_width": [3]},
        {"A": [1], "a": [2], "petal_width": [3], "Petal.Width": [4]},
    ):
        with pytest.raises(ap.Error, match="There is no column"):
            table_columns.table_rows(table(**columns), kinds)


def test_a_month_alone_is_classified_as_it_is_among_others():
    months = [[f"{month:02}.{year}"] for year in (2020, 2021, 2022, 2023) for month in range(1, 13)]
    model = ap.Classifier().fit(months, ["early"] * 24 + ["late"] * 24)
    assert [model.predict([[month]])[0] for month in ("11.2020", "11.2023")] == ["early", "late"]
