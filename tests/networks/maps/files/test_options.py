import json

import pytest
from typer.testing import CliRunner

import apstudio as ap
from apstudio.cli.maps import app
from apstudio.formats.cells.options import AmbiguityError
from apstudio.networks.maps.files import NotAMapError, import_maps, import_pasted

FARM = {("Rain", "Crops", 0.5), ("Crops", "Price", -1)}
SIGNED = {("Rain", "Crops", 1), ("Crops", "Price", -1)}
POSITIVE = {("Rain", "Crops", 1), ("Crops", "Price", 1)}
LINKS = "Rain,Crops,0.5\nCrops,Price,-1\n"
MATRIX = ",Rain,Crops,Price\nRain,0,0.5,0\nCrops,0,0,-1\nPrice,0,0,0\n"
TWO_WEIGHTS = "from,to,weight,edge_value,edge_id\nRain,Crops,1,0.5,7\nCrops,Price,1,-1,9\n"


def links_in(text, **options):
    (found,) = import_pasted(text, **options).maps
    return set(found.named_links())


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("From,To,Direction,Label,Type\nRain,Crops,directed,,s\nCrops,Price,directed,,O", SIGNED),
        ("From,To,Polarity,Weight\nRain,Crops,S,0.5\nCrops,Price,O,1", FARM),
        ("From,Effect,To\nRain,+,Crops\nCrops,-,Price", SIGNED),
        ("From,To,Label\nRain,Crops,\nCrops,Price,-\nPrice,Rain,+", SIGNED | {("Price", "Rain", 1)}),
        ("From,To,Weight,Year\nRain,Crops,0.5,2019\nCrops,Price,-1,2020", FARM),
        ("From,To,Type,Id\nRain,Crops,Directed,4\nCrops,Price,Directed,7", POSITIVE),
        ("Driver,Outcome\nRain,Crops\nCrops,Price", POSITIVE),
        ("Parent,Child\nRain,Crops\nCrops,Price", POSITIVE),
        ("Rain,Crops\nCrops,Price", POSITIVE),
        ("Rain,Crops,s\nCrops,Price,o", SIGNED),
        ("From,To,Description\nRain,Crops,+\nCrops,Price,-", SIGNED),
        ("Runs,9\n\nNo,,1,2,3,4\n,,Rain,Crops,Price\n1,Rain,0,.5,0\n2,Crops,0,0,-1\n3,Price,0,0,0\n4", FARM),
        ("7,,0,0.5,0\n9,,0,0,-1\n,,0,0,0", {("C1", "C2", 0.5), ("C2", "C3", -1)}),
        ("0,0.5,0,,.5\n0,0,-1,,-1\n0,0,0,,0", {("C1", "C2", 0.5), ("C2", "C3", -1)}),
    ],
)
def test_one_likely_reading_needs_no_option(text, links):
    assert links_in(text) == links


@pytest.mark.parametrize(
    ("text", "options", "links"),
    [
        (TWO_WEIGHTS, {"weight": "edge_value"}, FARM),
        ("from,to,Anna,Boris\nRain,Crops,1,0.5\nCrops,Price,1,-1", {"weight": 4}, FARM),
        ("from,to,weight,dir\nRain,Crops,0.5,1\nCrops,Price,1,-1", {"sign": "dir"}, FARM),
        ("from,to,how\nRain,Crops,helps\nCrops,Price,harms", {"sign": False}, POSITIVE),
        (
            "from,to,weight,type\nRain,Crops,.5,helps\nCrops,Price,1,harms",
            {"sign": "type", "scale": {"helps": 1, "harms": -1}},
            FARM,
        ),
        ("Rain,Crops,+,0.5\nCrops,Price,-,1", {"weight": 4}, FARM),
        ("From,To,Low,Mid,High\nRain,Crops,.4,.5,.6\nCrops,Price,-2,-1,0", {"weight": "Mid"}, FARM),
        ("Von,Nach\nRain,Crops\nCrops,Price", {"header": 1}, POSITIVE),
        ("Sun,Heat\nRain,Crops\nCrops,Price", {"header": False}, POSITIVE | {("Sun", "Heat", 1)}),
        ("1,2\n2,3", {"layout": "links"}, {("1", "2", 1), ("2", "3", 1)}),
        (
            "1,1\n2,1",
            {"layout": "matrix"},
            {("C1", "C1", 1), ("C1", "C2", 1), ("C2", "C1", 2), ("C2", "C2", 1)},
        ),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(text, options, links):
    with pytest.raises(AmbiguityError, match=f"{next(iter(options))}="):
        import_pasted(text)
    assert links_in(text, **options) == links


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (
            "year,b,a,k\n1999,Crops,Rain,0.5\n2001,Price,Crops,-1",
            {"source": "a", "target": "b", "weight": "k"},
        ),
        ("x,Crops,Rain,0.5\ny,Price,Crops,-1", {"source": 3, "target": 2, "weight": 4, "header": False}),
        ("from,to,w\nCrops,Rain,0.5\nPrice,Crops,-1", {"source": "to"}),
        (MATRIX.replace(",0,", ",-,"), {"missing": "-"}),
        (MATRIX, {"layout": "matrix", "header": 1, "names": 1}),
        (LINKS.replace(",", "~"), {"separator": "~"}),
    ],
)
def test_options_replace_the_guesses(text, options):
    assert links_in(text, **options) == FARM


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ('from,to,TFN\nA,B,"0.6, 0.8, 1"', {}, "several numbers"),
        ("from,to,weight,sign\nA,B,2,1\nB,C,3,0", {}, "which links are negative"),
        ("from,to,w\n" + LINKS, {"weight": "ww"}, "no column “ww”"),
        ("from,to,w\n" + LINKS, {"source": "to", "target": "to"}, "two roles"),
        ("0,NaN,0\n0,0,-1\n0,0.25,0", {}, "row 1, column 2: “NaN”"),
        ("name,fur,mass\ncat,1,4.5\nhen,0,NA\nyeti,?,80\nemu,NA,?", {}, "No map was found|rows against"),
        (MATRIX, {"header": 9}, "Row 9 is empty"),
        (MATRIX, {"layout": "list"}, "matrix, links or survey"),
    ],
)
def test_refusals(text, options, message):
    with pytest.raises(ap.FileError, match=message):
        import_pasted(text, **options)


def test_the_guesses_are_reported():
    used = import_pasted("Our farm\n\nFrom;To;Strength\n" + LINKS.replace(",", ";")).options
    assert (used.layout, used.separator, used.header, used.source) == ("links", ";", 3, "From")
    assert (used.weight, used.sign) == ("Strength", False)


def test_nearly_equal_names_get_a_note():
    (note,) = import_pasted("from,to,w\nRain,Crop yield,1\nCrop yields,Price,-1").notes
    assert "Crop yield / Crop yields" in note


@pytest.mark.parametrize(
    "other",
    [
        "From1,From2,Type,To\nRain,Price,+,Crops\nCrops,Price,+,Rain",
        "From,To,Weight",
        "Rain,mean,0.5\nRain,mean,0.7",
        "1,2\n2,3",
    ],
)
def test_a_sheet_that_is_no_map_is_left_out(workbook, other):
    found = import_maps(workbook(Other=other, Anna=MATRIX))
    assert [set(each.named_links()) for each in found.maps] == [FARM]
    assert found.notes[0].startswith("Other: The sheet was left out")


def test_a_good_sheet_is_read_beside_a_faulty_one(workbook):
    book = workbook(Anna=MATRIX, Boris=MATRIX.replace("0.5", "O.5"))
    assert [each.name for each in ap.read_maps(book, sheet="anna")] == ["Anna"]
    result = CliRunner().invoke(app, ["show", str(book), "--map", "Anna", "--json"])
    assert [each["name"] for each in json.loads(result.stdout)["maps"]] == ["Anna"]


@pytest.mark.parametrize("command", ["show", "merge"])
def test_the_command_line_takes_the_options(tmp_path, command):
    (file := tmp_path / "a.csv").write_text(TWO_WEIGHTS)
    assert "--weight-column weight" in str(CliRunner().invoke(app, [command, str(file)]).exception)
    assert "+0.5" in CliRunner().invoke(app, [command, str(file), "--weight-column", "edge_value"]).stdout


def test_the_files_that_were_misread(public_data):
    for name, expected in json.loads((public_data / "imports/expected.json").read_text("utf-8")).items():
        if expected["kind"] == "map" and name.endswith((".csv", ".xlsx")):
            if name in ("sign_column_of_numbers.csv", "triangular_weights.csv"):
                with pytest.raises(ap.FileError, match=r"“weight”, “edge_value”|fuzzy"):
                    import_maps(public_data / "imports" / name)
                continue
            (found,) = import_maps(public_data / "imports" / name).maps
            assert found.concepts == expected["concepts"], name
            assert set(found.named_links()) == set(map(tuple, expected["links"])), name


@pytest.mark.parametrize(
    "text",
    [
        "age,height,ill\n31,170,1\n45,182,0\n52,165,1\n28,158,0\n",
        "today,tomorrow\n" + "rain,sun\nsun,sun\nsun,rain\n" * 3,
        "a,b,y\n" + "".join(f"0.{at},0.{9 - at},{'ab'[at % 2]}\n" for at in range(1, 9)),
    ],
)
def test_a_narrow_table_of_observations_is_no_list_of_links(tmp_path, text):
    (path := tmp_path / "table.csv").write_text(text)
    with pytest.raises(NotAMapError):
        import_maps(path)
