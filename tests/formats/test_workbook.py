import zipfile
from datetime import date
from pathlib import Path

import pytest
import xlsxwriter

import apstudio as ap
from apstudio.formats.cells import sheets, workbook
from apstudio.formats.cells.writing import ResultTable
from apstudio.networks.maps.recoding import read_pairs

ROWS = [["зверь", "шерсть", "вес"], ["кошка", True, 4], ["ёж", False, 0.5]]
OBJECTS = [("кошка", ["шерсть", "вес=4"]), ("ёж", ["вес=0.5"])]


def write_xlsx(path, fill):
    with xlsxwriter.Workbook(path) as book:
        fill(book)
    return path


def add_rows(sheet, rows, top=0, left=0):
    for number, row in enumerate(rows, top):
        sheet.write_row(number, left, row)
    return sheet


def write_ods(path, rows):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            '<office:document-content><office:body><office:spreadsheet><table:table table:name="a">'
            f"{rows}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return path


def ods_row(*cells, times=1):
    return f'<table:table-row table:number-rows-repeated="{times}">{"".join(cells)}</table:table-row>'


def ods_cell(text=None, times=1):
    start = f'<table:table-cell table:number-columns-repeated="{times}"'
    if text is None:
        return f"{start}/>"
    return f'{start} office:value-type="string"><text:p>{text}</text:p></table:table-cell>'


def test_xlsx_with_a_title_and_margins(tmp_path):
    path = write_xlsx(
        tmp_path / "a.csv", lambda book: add_rows(book.add_worksheet(), [["Звери"], [], *ROWS], 2, 1)
    )
    assert ap.read_table(path).objects() == OBJECTS


def test_xls():
    assert ap.read_table(Path(__file__).with_name("pets.xls")).objects() == OBJECTS


def test_ods_padded_to_the_edge_of_the_sheet(tmp_path):
    rows = [ods_row(*map(ods_cell, row), ods_cell(times=16000)) for row in ROWS]
    path = write_ods(tmp_path / "a.ods", "".join(rows) + ods_row(ods_cell(times=16003), times=1_000_000))
    assert ap.read_table(path).objects() == OBJECTS


def test_cells_read_as_they_look(tmp_path):
    def fill(book):
        sheet = add_rows(book.add_worksheet(), [["a", "b", "c", "d", "e"], [" two\nlines", 1, True]])
        sheet.write_formula(1, 3, "=1/0", None, "#DIV/0!")
        sheet.write_datetime(1, 4, date(2024, 2, 1), book.add_format({"num_format": "dd.mm.yyyy"}))
        sheet.write_blank(900_000, 9_000, None, book.add_format({"bold": True}))

    rows = ap.read_table(write_xlsx(tmp_path / "a.xlsx", fill)).rows
    assert rows == (("two lines", "1", "TRUE", "#DIV/0!", "2024-02-01"),)


def test_text_is_normalized_as_in_a_text_file(tmp_path):
    rows = [["name", "legs"], ["мои\u0306", "\uff14"]]
    path = write_xlsx(tmp_path / "a.xlsx", lambda book: add_rows(book.add_worksheet(), rows))
    assert ap.read_table(path).rows == (("мой", "4"),)


def test_the_choice_of_sheet(tmp_path):
    def fill(book):
        add_rows(book.add_worksheet("About"), [["Our animals"], ["2024"]])
        add_rows(book.add_worksheet("Old"), [["a", "b"], ["c", "d"]]).hide()
        add_rows(book.add_worksheet("Pets"), ROWS)

    path = write_xlsx(tmp_path / "a.xlsx", fill)
    assert ap.read_table(path).objects() == OBJECTS
    assert ap.read_table(path, sheet="old").columns == ("a", "b")
    with pytest.raises(ap.FileError, match="Did you mean “Pets”"):
        ap.read_table(path, sheet="Pet")


def test_limits_hold_before_anything_is_loaded(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "load_sheets", lambda *_args: pytest.fail("it was loaded"))
    far = write_xlsx(tmp_path / "a.xlsx", lambda book: book.add_worksheet().write(100_000, 200, 1))
    repeated = write_ods(tmp_path / "a.ods", ods_row(ods_cell("x", times=1000), times=20_000))
    for path in (far, repeated):
        with pytest.raises(ap.FileError, match="at most 5,200,000 cells"):
            ap.read_table(path)
    monkeypatch.setattr(sheets, "MAX_CELLS", 8)
    with pytest.raises(ap.FileError, match="at most 8 cells"):
        ap.read_table(Path(__file__).with_name("pets.xls"))
    monkeypatch.setattr(workbook, "MAX_UNPACKED", 1000)
    with pytest.raises(ap.FileError, match="over the limit"):
        ap.read_table(far)


@pytest.mark.parametrize("kept", [10, 600, 3000])
def test_a_workbook_cut_short(tmp_path, kept):
    whole = write_xlsx(tmp_path / "a.xlsx", lambda book: add_rows(book.add_worksheet(), ROWS))
    for source in (whole, Path(__file__).with_name("pets.xls")):
        (tmp_path / "cut").write_bytes(source.read_bytes()[:kept])
        with pytest.raises(ap.FileError, match="damaged workbook"):
            ap.read_table(tmp_path / "cut")


@pytest.mark.parametrize(("height", "width"), [(1, 2**14 + 1), (2**20, 1)])
def test_a_table_too_large_for_a_sheet_is_refused_and_not_cut_short(tmp_path, height, width):
    table = ResultTable("Large", ["x"] * width, [[None] * width] * height)
    with pytest.raises(ap.FileError, match="1,048,576 rows and 16,384 columns"):
        table.save(tmp_path / "large.xlsx")
    assert not list(tmp_path.iterdir())


def write_merged(path, rows, *ranges):
    def fill(book):
        sheet = book.add_worksheet()
        for cells in ranges:
            sheet.merge_range(cells, "")
        add_rows(sheet, rows)

    return write_xlsx(path, fill)


def test_a_merged_cell_counts_in_each_row_but_titles_and_headers_do_not(tmp_path):
    rows = [["Pets"], [], ["name", "weight", "class"], ["", "kg"]]
    rows += [["cat", 4, "mammal"], ["dog", 9], ["eel", 1], ["hen", 2, "bird"], [], ["owl", 1]]
    path = write_merged(tmp_path / "a.xlsx", rows, "A1:C2", "A3:A4", "C3:C4", "C5:C6", "C8:C10", "H5:H900")
    assert [row[::2] for row in ap.read_table(path).rows] == [
        *(("cat", "mammal"), ("dog", "mammal"), ("eel", ""), ("hen", "bird"), ("owl", "bird"))
    ]


def test_merged_cells_of_ods(tmp_path):
    merged = ods_cell("bird").replace(" ", ' table:number-rows-spanned="2" ', 1)
    rows = [
        ods_row(ods_cell(times=4), times=2),
        "<table:table-row-group>",
        ods_row(*map(ods_cell, ["name", "wings", "eggs", "class"])),
        ods_row(ods_cell("hen"), ods_cell("yes", times=2), merged),
        ods_row(ods_cell("owl"), ods_cell("yes", times=2), "<table:covered-table-cell/>"),
        ods_row(ods_cell("bat"), ods_cell("yes"), ods_cell("no")),
        "</table:table-row-group>",
    ]
    table = ap.read_table(write_ods(tmp_path / "a.ods", "".join(rows)))
    assert [row[-1] for row in table.rows] == ["bird", "bird", ""]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("header", [["From", "To", "Weight"], ["This", "That", "Beta"], []])
def test_merged_causes_and_weights_of_links(tmp_path, header):
    rows = [header, ["Rain", "Crops", 1], ["", "Dust", -1], ["Crops", "Price"]]
    (found,) = ap.read_maps(write_merged(tmp_path / "a.xlsx", rows, "A2:A3", "C3:C4"))
    assert set(found.named_links()) == {("Rain", "Crops", 1), ("Rain", "Dust", -1), ("Crops", "Price", -1)}


@pytest.mark.filterwarnings("ignore")
def test_a_merged_caption_beside_a_matrix_is_no_concept(tmp_path):
    rows = [["", "", "Rain", "Crops"], ["Causes", "Rain", 0, 1], ["", "Crops", 0, 0]]
    (found,) = ap.read_maps(write_merged(tmp_path / "a.xlsx", rows, "A2:A3"))
    assert list(found.named_links()) == [("Rain", "Crops", 1)]


def test_a_merged_group_of_experts(tmp_path):
    path = write_merged(tmp_path / "a.xlsx", [["Expert", "Group"], ["Ann", "Town"], ["Bob"]], "B2:B3")
    assert read_pairs(path, ("Expert", "Group")) == {"Ann": "Town", "Bob": "Town"}
