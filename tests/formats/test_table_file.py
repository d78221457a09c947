import pytest
from hypothesis import given
from hypothesis import strategies as st

from apstudio.errors import FileError
from apstudio.formats.cells import sheets
from apstudio.formats.cells.table_file import parse_table, read_table
from apstudio.model.tables import Table

CLEAN = "зверь,шерсть,лапы,дом\nкошка,да,4,двор\nёж,нет,4,\nщука,нет,0,тихая река\n"
TABLE = Table(
    ("зверь", "шерсть", "лапы", "дом"),
    (("кошка", "да", "4", "двор"), ("ёж", "нет", "4", ""), ("щука", "нет", "0", "тихая река")),
)


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
@pytest.mark.parametrize("separator", ",;\t|:")
def test_any_separator_and_encoding(read, separator, encoding):
    assert read(CLEAN.replace(",", separator).encode(encoding)) == TABLE


@pytest.mark.parametrize("name", ["棺咖钒困", "Vofi 👩‍💻 ✅", "é", "oʻrdak", "\x1b[32m"])
def test_utf8_with_rare_signs_is_still_utf8(read, name):
    assert read(f"name,hair\n{name},yes\ncat,no\n").rows[0][0] == name


UNTIDY = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "title": "Звери\n" + CLEAN,
    "padded title": "Звери,,,\n,,,\n" + CLEAN,
    "centred title": ",Звери,,\n" + CLEAN,
    "title with a comma": "Звери, 2024\n" + CLEAN,
    "title with commas, set apart": "Звери, птицы, рыбы\n\n" + CLEAN,
    "title with another separator": "Звери, 2024\n" + CLEAN.replace(",", ";"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,,\n\n"),
    "empty columns": "".join(f",{line.replace(',', ',,', 1)},,\n" for line in CLEAN.splitlines()),
    "spaces": CLEAN.replace(",", " , ").replace("тихая ", "тихая\xa0 "),
    "short row": CLEAN.replace("4,\n", "4\n"),
    "quotes": CLEAN.replace("кошка,да", '"кошка" , "да"').replace("тихая река", '"тихая\nрека"'),
    "Excel's hint": "sep=~\n" + CLEAN.replace(",", "~"),
}


@pytest.mark.parametrize("kind", UNTIDY)
def test_an_untidy_file_reads_like_a_clean_one(read, kind):
    assert read(UNTIDY[kind]) == TABLE


def test_decimal_commas_do_not_pass_for_separators(read):
    assert read("name;a, kg;b\ncat;0,5;1,5\ndog;2,5;3,5\n").records()[1] == {
        "name": "dog",
        "a, kg": 2.5,
        "b": 3.5,
    }


def test_the_corner_above_the_names_may_be_empty(read):
    assert read("Title\n,hair\ncat,x\neel,\n").objects() == [("cat", ["hair"]), ("eel", [])]


def test_columns_lined_up_with_spaces(read):
    assert read("name  legs\ncat   4\n").records() == [{"name": "cat", "legs": 4}]


def test_a_single_column(read):
    assert read("word\ncat\nsea lion\ndog\n") == Table(("word",), (("cat",), ("sea lion",), ("dog",)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n,,\n", "is empty"),
        (b"\x89PNG\x00\x00\x00", "not a text table"),
        (b"PK\x03\x04\x00\x00", "damaged workbook"),
        ("a,b\n1,2\n1,2,stray\n", "row 3: The cell “stray” has no header"),
        ("a,b,b\n1,2,3\n", "row 1: More than one column is headed “b”"),
        ('a,b\n1,2\n"3,4\n5,6\n', "row 3: A cell opens a quote"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(FileError, match=rf"table\.csv: .*{message}"):
        read(content)


def test_limits(read, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_CELLS", 10)
    with pytest.raises(FileError, match="at most 10 cells"):
        read("a,b,c,d\n1,2\n3,4\n5,6\n")
    monkeypatch.setattr(sheets, "MAX_BYTES", 10)
    with pytest.raises(FileError, match="over the limit"):
        read(CLEAN)


@given(st.text('ab1,;\t" \n\r', max_size=30))
def test_any_text_gives_a_rectangle_or_a_file_error(text):
    try:
        table = parse_table(sheets.parse_sheet(text, "pasted")).table
    except FileError:
        return
    assert all(len(row) == len(table.columns) for row in table.rows)


def test_the_zoo(public_data):
    objects = read_table(public_data / "zoo.csv").objects()
    assert len(objects) == 101
    assert dict(objects)["bass"] == [
        *("eggs", "aquatic", "predator", "toothed", "backbone", "fins", "legs=0", "tail", "type=fish")
    ]
