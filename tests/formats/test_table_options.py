"""Tables as R, Weka, Orange and people write them, and the options that settle a doubt."""

import io
import json

import pytest

import apstudio as ap
from apstudio.cli import main
from apstudio.errors import FileError
from apstudio.formats.cells.options import GUESS, AmbiguityError
from apstudio.formats.cells.table_file import read_table_file
from apstudio.formats.projects.project_toml import dumps, loads

PETS = [("cat", ["fur", "legs=4"]), ("hen", ["legs=2"])]


@pytest.fixture
def write(tmp_path):
    def write(text, name="t.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        '"","name","fur","legs"\n"7","cat",TRUE,4\n"3","hen",FALSE,2\n',
        '"","fur","legs"\n"cat",TRUE,4\n"hen",NA,2\n',
        '"name" "fur" "legs"\n"1" "cat" TRUE 4\n"2" "hen" FALSE 2\n',
        '"fur","legs"\n"cat",TRUE,4\n"hen",FALSE,2\n',
        "fur\tlegs\ncat\t1\t4\nhen\t0\t2\n",
        ",name,fur,legs\n0,cat,True,4\n1,hen,False,2\n",
        "fur\tlegs\tanimal\tjunk\n0 1\tc\tstring\td\n\tclass\tmeta\ti\n1\t4\tcat\ta\n~\t2\then\tb\n",
        "name\tfur\tlegs\ns\td\tc\n\ncat\t1\t4\nhen\t0\t2\n",
        "D#fur,cC#legs,mS#animal\n1,4,cat\n0,2,hen\n",
        "name,fur,legs\n,-,-\ncat,1,4\nhen,0,2\nTotal,1,6\n",
        "name,fur,legs\n,,pcs\ncat,1,4\nhen,#N/A,2\n",
    ],
)
def test_other_tools_files_give_the_same_objects(write, text):
    assert ap.read_table(write(text)).objects() == PETS


@pytest.mark.parametrize(("word", "encoding"), [("Genève", "cp1252"), ("кошка", "cp1251"), ("é", "utf-8")])
def test_the_encoding_is_found_however_late_the_first_accent_comes(write, word, encoding):
    path = write("name,legs\n" + "cat,4\n" * 40_000 + f"{word},2\n" + "cat,4\n" * 3_000, encoding=encoding)
    assert ap.read_table(path).rows[40_000][0] == word


@pytest.mark.parametrize(
    ("cells", "encoding"), [("м ж", "cp1251"), ("Д Н", "cp1251"), ("£3 £4", "cp1252"), ("Coût à", "cp1252")]
)
def test_a_few_characters_are_enough_to_show_the_encoding(write, cells, encoding):
    path = write("name,mark\n" + "".join(f"cat,{cell}\n" for cell in cells.split()) * 9, encoding=encoding)
    assert [row[1] for row in ap.read_table(path).rows[:2]] == cells.split()


@pytest.mark.parametrize("count", [1, 30])
@pytest.mark.parametrize(("letter", "encoding"), [("м", "cp1251"), ("№", "cp1251"), ("à", "cp1252")])
def test_one_letter_that_stands_alone_leaves_the_encoding_in_doubt(write, letter, encoding, count):
    path = write("name,mark\n" + f"cat,{letter}\n" * count, encoding=encoding)
    with pytest.raises(AmbiguityError, match=f"“{letter}”.*encoding='cp1251' or encoding='cp1252'"):
        ap.read_table(path)
    assert ap.read_table(path, encoding=encoding).rows[0] == ("cat", letter)


def test_arff_with_everything_that_weka_allows(write):
    path = write(
        "% it's a comment\n@RELATION 'a b'\n@attribute\t'the kind'{ 'a, b' ,\n NA}\n"
        '@Attribute day DATE "yyyy-MM-dd HH:mm"\n@attribute n integer [0,9] % range\n@attribute s string\n'
        "@DATA\n'a, b', '2024-01-02 10:00' ,1.50,'it\\'s 5%',{2}\nNA ?\t3 '?' % note\n{1 ?, 3 x}\n{}\n"
    )
    reading = read_table_file(path, GUESS)
    assert reading.kinds == {"the kind": "nominal", "day": "date", "n": "numeric", "s": "string"}
    assert reading.table.rows == (
        ("a, b", "2024-01-02 10:00", "1.50", "it's 5%"),
        ("NA", "", "3", "?"),
        ("a, b", "", "0", "x"),
        ("a, b", "", "0", ""),
    )
    assert not reading.table.named


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("@relation r\n@attribute a real\n@data\n1\n1,2\n", "line 5: The row has 2 values"),
        ("@relation r\n@attribute a real\n@data\n{1 5}\n", "line 4: A sparse row"),
        ("@relation r\n@attribute bag relational\n@data\n", "type “relational”"),
        ('[{"name": "cat", "legs": 4}]', "JSON is not read"),
    ],
)
def test_a_refusal_gives_the_real_reason(write, text, message):
    with pytest.raises(FileError, match=message):
        ap.read_table(write(text))


@pytest.mark.parametrize(
    ("text", "first_row"),
    [
        ("5.1,3.5,rose\n4.9,3.0,rose\n6.3,2.9,lily\n", ("5.1", "3.5", "rose")),
        ("low,big,no\nlow,small,no\nhigh,big,yes\n", ("low", "big", "no")),
        ("city,2023,2024\nKyiv,5,6\nLviv,7,8\n", ("Kyiv", "5", "6")),
        ("Animal name\nred fox\npolar bear\n", ("red fox",)),
        ('"x"\n"1" 4\n"2" 5\n', ("4",)),
    ],
)
def test_the_first_row_is_kept_only_if_it_is_data(write, text, first_row):
    assert ap.read_table(write(text)).rows[0] == first_row


@pytest.mark.parametrize(
    ("text", "option", "first_object"),
    [
        ("cat,4\nhen,2\n", "header", ("cat", ["column 2=4"])),
        (
            "name,features\ncat,fur,tail,claws\ndog,fur,paws,bark\n",
            "gather",
            ("cat", ["fur", "tail", "claws"]),
        ),
        ("Animal name\nred fox\npolar bear\n", "separator", ("red fox", [])),
        ("name,region\nPeru,NA\nChad,AF\nLaos,AS\n", "missing", ("Peru", [])),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(write, text, option, first_object):
    path = write(text, "t.txt")
    with pytest.raises(AmbiguityError, match=f"give {option}=") as caught:
        ap.read_table(path)
    assert ap.read_table(path, **{option: caught.value.values[0]}).objects()[0] == first_object


def test_no_is_distinct_from_missing(write):
    path = write("name,fur,wings\nNA,0,x\nhen,NA,\nemu,1,?\n")
    assert [tuple(row.values()) for row in ap.read_table(path).records()] == [
        ("NA", 0, "x"),
        ("hen", None, "-"),
        ("emu", 1, ""),
    ]
    assert ap.read_table(path, missing=False).rows[1] == ("hen", "NA", "")


@pytest.mark.parametrize(
    "text",
    [
        '"","pet","home"\n"1","cat","flat"\n"2","hen","farm"\n',
        '"pet" "home"\n"1" "cat" "flat"\n"2" "hen" "farm"\n',
        ",pet,home\n0,cat,flat\n1,hen,farm\n",
        "i#code,mS#pet,D#home\n7,cat,flat\n9,hen,farm\n",
    ],
)
def test_the_number_of_the_names_counts_columns_that_are_left_out(write, text):
    assert ap.read_table(write(text), names=2).rows == (("cat", "flat"), ("hen", "farm"))
    assert ap.read_table(write(text), names=3).rows == (("flat", "cat"), ("farm", "hen"))


@pytest.mark.parametrize(
    ("rows", "left_out"),
    [
        ("cat,4\npet,legs\nhen,2\n", "3"),
        ('Your pet,Its legs\n"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"\ncat,4\nhen,2\n', "2, 3"),
    ],
)
def test_more_rows_of_the_header_are_not_data(write, rows, left_out):
    reading = read_table_file(write("pet,legs\n" + rows), GUESS)
    assert reading.table.rows == (("cat", "4"), ("hen", "2"))
    assert reading.notes == (f"Rows that continue or repeat the header are left out: {left_out}.",)


def test_long_tables_are_gathered(write):
    table = ap.read_table(write("feature,concept\nfur,cat\neggs,hen\ntail,cat\n"), names=2, gather=True)
    assert table.objects() == [("cat", ["fur", "tail"]), ("hen", ["eggs"])]
    path = write("name,attribute,value\ncat,fur,yes\n,legs,4\nhen,legs,2\n")
    assert ap.read_table(path, gather=True).objects() == PETS


def test_a_project_keeps_its_cells_and_the_lack_of_names(write):
    project = ap.Project()
    project.set_table("t", ap.read_table(write("fur,region\n1,NA\n"), names=False, missing=()))
    assert loads(dumps(project), "p").tables["t"].objects() == [("1", ["fur", "region=NA"])]


def test_the_command_line_shows_a_table_and_spells_a_doubt_as_flags(write, capsys):
    path = str(write("cat,4\nhen,2\n"))
    with pytest.raises(SystemExit):
        main(["table", path])
    assert "--header none or --header 1" in capsys.readouterr().err
    with pytest.raises(SystemExit):
        main(["table", path, "--header", "none", "--json"])
    assert json.loads(capsys.readouterr().out)["rows"] == [["cat", "4"], ["hen", "2"]]


def test_the_collected_tables(public_data):
    folder = public_data / "imports"
    for name, expected in json.loads((folder / "expected.json").read_text("utf-8")).items():
        if expected["kind"] == "table" and not name.endswith(".cxt"):
            table = ap.read_table(folder / name, gather=name == "short_header.csv" or None)
            found = json.loads(json.dumps({"objects": table.objects(), **vars(table)}))
            assert all(found[key] == expected[key] for key in found.keys() & expected.keys()), name


def test_the_uci_tables(public_data):
    folder = public_data / "tables" / "uci"
    for name, expected in json.loads((folder / "expected.json").read_text("utf-8")).items():
        table = ap.read_table(folder / name)
        found = len(table.rows), len(table.columns), sum(row.count("") for row in table.rows)
        assert found == (expected["rows"], expected["columns"], expected["missing_cells"]), name


def test_r_writes_row_names_with_commas_and_text_last(tmp_path):
    (path := tmp_path / "pets.csv").write_text('"legs","coat"\n"cat",4,"fur"\n"hen",2,"down"\n')
    assert ap.read_table(path).objects() == [
        ("cat", ["legs=4", "coat=fur"]),
        ("hen", ["legs=2", "coat=down"]),
    ]


def test_a_table_is_valid_json_in_any_output_encoding(tmp_path, monkeypatch):
    (path := tmp_path / "a.csv").write_text("name,drink\nZoé,чай\n", "utf-8")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1251")
    monkeypatch.setattr("sys.stdout", output := io.TextIOWrapper(io.BytesIO(), "cp1251"))
    with pytest.raises(SystemExit):
        main(["table", str(path), "--json"])
    assert json.loads(output.buffer.getvalue())["rows"] == [["Zoé", "чай"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("name;x;day;y\na;1.250;01.02.2024;0,5\nb;k.A.;02.02.2024;1\n", ["1250", "k.A."]),
        ("name\tx\ty\na\t1.250\t0,5\nb\t-2.300\t1\n", [1250, -2300]),
        ("name;x;part\na;1.250;1.1\nb;2.300,5;1.2\n", [1250, 2300.5]),
        ("name,x\na,1.250\nb,2.300.000\n", [1250, 2300000]),
        ('name,x,y\na,1.250,"0,5"\nb,3,1\n', [1250, 3]),
        ("name;x;y\na;1.250 €;0,5\nb;980 €;1\n", ["1250 €", "980 €"]),
        ("name,x\na,1.250\nb,980\n", [1.25, 980]),
        ("name;x\na;1.250\nb;0.125\n", [1.25, 0.125]),
        ("name;x;y\na;1.250;0.5\nb;2.375;<0.1\n", [1.25, 2.375]),
        ('name,x,y\na,1.250,"1,3"\nb,2.375,"1,2,3"\n', [1.25, 2.375]),
        ('name,x,y\na,1.250,"1,300"\nb,2.375,7\n', [1.25, 2.375]),
    ],
)
def test_the_file_shows_whether_a_point_marks_thousands(write, text, expected):
    assert [row["x"] for row in ap.read_table(write(text)).records()] == expected


def test_a_semicolon_alone_leaves_the_decimal_mark_in_doubt(write):
    path = write("name;x\na;1.250\nb;2.375\n")
    with pytest.raises(AmbiguityError, match="may mark a fraction or thousands"):
        ap.read_table(path)
    assert [row["x"] for row in ap.read_table(path, decimal=",").records()] == [1250, 2375]
    assert [row["x"] for row in ap.read_table(path, decimal=".").records()] == [1.25, 2.375]


def test_both_decimal_marks_need_a_choice_and_names_are_kept(write):
    path = write("id;x;y;z\n1.101;1.250;0,5;0.5\n")
    with pytest.raises(AmbiguityError, match="decimal=','"):
        ap.read_table(path)
    assert ap.read_table(path, decimal=",").rows[0][:2] == ("1.101", "1250")
    assert ap.read_table(path, decimal=".").rows[0][:2] == ("1.101", "1.250")
    with pytest.raises(FileError, match="decimal mark must be"):
        ap.read_table(path, decimal="dot")


@pytest.mark.parametrize(
    "text",
    [
        '"w" "h"\n"kg" "cm"\n"a" 1 2\n"b" 3 4\n"c" 5 6\n',
        '"w" "h"\n"1" "kg" "cm"\n"2" 1 2\n"3" 3 4\n',
        '"w","h"\n"kg","mmHg"\n"1",1,2\n"2",3,4\n',
        "w\th\nkg\tcm\na\t1\t2\nb\t3\t4\n",
        ",name,w,h\n0,,kg,mmHg\n1,a,1,2\n2,b,3,4\n",
        '"w" "h"\n"a" 1 2\n"w" "h"\n"b" 3 4\n"c" 5 6\n',
    ],
)
def test_units_and_repeated_headers_are_left_out_of_tables_from_r_and_pandas(write, text):
    assert [(row["w"], row["h"]) for row in ap.read_table(write(text)).records()[:2]] == [(1, 2), (3, 4)]


@pytest.mark.parametrize(
    "text", ["1,2,3\n3,2,1\n1,2,3\n", "A,B\nA,B\nA,A\nB,B\n", ",sex,dose\n0,m,<5\n1,f,2\n2,m,4\n"]
)
def test_data_that_looks_like_a_header_or_units_is_kept(write, text):
    assert len(ap.read_table(write(text), header=1).rows) == text.count("\n") - 1
