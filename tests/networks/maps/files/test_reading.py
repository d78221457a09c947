import json
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import apstudio as ap
from apstudio.networks.maps import MENTAL_MODELER
from apstudio.networks.maps.files import ImportNote, NotAMapError, import_maps, import_pasted
from apstudio.networks.maps.likeness import near_duplicates

CASES = Path(__file__).with_name("cases")
EXPECTED = json.loads((CASES / "expected.json").read_text("utf-8"))
FARM = {("Rain", "Crops", 0.5), ("Crops", "Price", -1), ("Price", "Crops", 0.25)}
MATRIX = ",Rain,Crops,Price\nRain,0,0.5,0\nCrops,0,0,-1\nPrice,0,0.25,0\n"
LINKS = "Rain,Crops,0.5\nCrops,Price,-1\nPrice,Crops,0.25\n"
BARE = "0,0.5,0\n0,0,-1\n0,0.25,0\n"


def links_in(text, **choices):
    (cognitive_map,) = import_pasted(text, **choices).maps
    return set(cognitive_map.named_links())


def renamed(*names):
    new = dict(zip(("Rain", "Crops", "Price"), names, strict=True))
    return {(new[cause], new[effect], weight) for cause, effect, weight in FARM}


@pytest.mark.parametrize("name", [name for name in EXPECTED if "edges" in EXPECTED[name]])
def test_the_awkward_cases(name):
    (cognitive_map,) = ap.read_maps(CASES / name)
    assert len(cognitive_map.concepts) == EXPECTED[name]["concepts"]
    assert set(cognitive_map.named_links()) == set(map(tuple, EXPECTED[name]["edges"]))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("bad_cell.csv", "row Rain, column Crops: “O.5”"),
        ("not_square.csv", "no labels, and 4 rows against 3 columns"),
    ],
)
def test_the_refused_cases(name, message):
    with pytest.raises(ap.FileError, match=message):
        ap.read_maps(CASES / name)


def check_summary(cognitive_map, expected):
    cause, effect, weight = expected["sample_edge"]
    assert (len(cognitive_map.concepts), len(cognitive_map.links)) == (
        expected["n_concepts"],
        expected["n_nonzero_edges"],
    )
    assert cognitive_map.weight(cause, effect) == (0.1 if weight == "+VL" else weight)
    if "sum_of_weights" in expected:
        assert cognitive_map.weights.sum() == pytest.approx(expected["sum_of_weights"])


def test_the_published_maps(public_data):
    folder = public_data / "maps" / "published"
    for expected in json.loads((folder / "expected.json").read_text("utf-8")):
        maps = import_maps(folder / expected["file"]).maps
        assert len(maps) == expected["maps"], expected["file"]
        check_summary(maps[0], expected["first_map"])
        if "merged_by_sum" in expected:
            check_summary(merged := ap.merge_maps(maps), expected["merged_by_sum"])
            assert near_duplicates(merged) == []


SAME_MAP = {
    "titles": f"Our farm\nDrawn in May,by Anna\n\n{MATRIX}\nSource: a workshop\n",
    "corner": "From \\ To" + MATRIX,
    "margins": "".join(f",,{line},,\n" for line in MATRIX.splitlines()),
    "totals": ",Rain,Crops,Price,Outdegree\nRain,0,.5,0,.5\nCrops,0,0,-1,1\nPrice,0,.25,0,.25\n"
    "Total,0,.75,1,\n",
    "index": "№,,Rain,Crops,Price\n1,Rain,0,0.5,0\n2,Crops,0,0,-1\n3,Price,0,0.25,0\n",
    "labels on the right": "Rain,Crops,Price,\n0,0.5,0,Rain\n0,0,-1,Crops\n0,0.25,0,Price\n",
    "R": '"Rain" "Crops" "Price"\n"Rain" 0 0.5 0\n"Crops" 0 0 -1\n"Price" 0 0.25 0\n',
    "aligned": "       Rain  Crops  Price\nPrice     0   0.25      0\nRain      0    0.5      0\n"
    "Crops     0      0     -1\n",
    "header only": "Rain,Crops,Price\n" + BARE,
    "header only, blanks": "Rain,Crops,Price\n,0.5,\n,,-1\n,0.25,\n",
    "side only": "Rain,0,0.5,0\nCrops,0,0,-1\nPrice,0,0.25,0\n",
    "side only, blanks": "Rain,,0.5,\nCrops,,,-1\nPrice,,0.25,\n",
    "numbers on top": ",1,2,3\nRain,0,0.5,0\nCrops,0,0,-1\nPrice,0,0.25,0\n",
    "codes on top": ",C1,C2,C3\nRain,0,0.5,0\nCrops,0,0,-1\nPrice,0,0.25,0\n",
    "codes beside": ",Rain,Crops,Price\nC1,0,0.5,0\nC2,0,0,-1\nC3,0,0.25,0\n",
    "names beside codes": "No,Concept,1,2,3\n2,Crops,0,0,-1\n1,Rain,0,0.5,0\n3,Price,0,0.25,0\n",
    "a legend below": MATRIX + "\nLegend\n1,strong\n",
    "arrows": "Rain -> Crops,0.5\nCrops → Price,-1\nPrice->Crops,0.25\n",
    "crossed diagonal": ",Rain,Crops,Price\nRain,—,0.5,0\nCrops,0,—,-1\nPrice,0,0.25,—\n",
    "no empty column": ",Crops,Price\nRain,0.5,0\nCrops,0,-1\nPrice,0.25,0\n",
    "percent": ";Rain;Crops;Price\nRain;;50%;\nCrops;;;−100 %\nPrice;;+0,25;\n",
    "terms": ",Rain,Crops,Price\nRain,,medium,NA\nCrops,,,VH-\nPrice,,+l,\n",
    "russian terms": ";Rain;Crops;Price\nRain;;средняя;\nCrops;;;-очень сильная\nPrice;;слабо;\n",
    "markdown": "```\n| |Rain|Crops|Price|\n|---|---|---|---|\n|Rain|0|.5|0|\n|Crops|0|0|-1|\n"
    "|Price|0|.25|0|\n```",
    "links": LINKS,
    "links with spaces": LINKS.replace(",", " "),
    "links, unknown header": "Var1,Var2,Freq\n" + LINKS,
    "links, russian": "Причина,Следствие,Сила связи\n" + LINKS + "Итого,,-0.25\n",
    "links, reordered": "Id,Weight,Target node,Source node\n1,.5,Crops,Rain\n2,-1,Price,Crops\n"
    "3,.25,Crops,Price\n",
    "links with signs": "from,to,sign,strength\nRain,Crops,+,M\nCrops,Price,-,VH\nPrice,Crops,positive,L\n",
    "links, twice": "from,to,w\n" + LINKS + "from,to,w\nrain,crops,0.5\n",
    "tuples": "[('Rain', 'Crops', 0.5),\n ('Crops', 'Price', -1),\n ('Price', 'Crops', 0.25)]\n",
    "ticks": "From,To,L,M,VH\nRain,Crops,,1,\nCrops,Price,,,-1\nPrice,Crops,x,,\nRain,Price,0,0,0\n",
    "survey": "Rain -> Crops (+);Crops -> Price (-);Price -> Crops (+);Rain -> Price (+)\n"
    "M;VH;L;no causality\n",
}


@pytest.mark.parametrize("text", SAME_MAP.values(), ids=SAME_MAP)
def test_one_map_as_people_lay_it_out(text):
    (cognitive_map,) = import_pasted(text).maps
    assert (set(cognitive_map.named_links()), len(cognitive_map.concepts)) == (FARM, 3)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (BARE, "C1 C2 C3"),
        ("# weights\n" + BARE.replace(",", " "), "C1 C2 C3"),
        ("[[0, 0.5, 0],\n [0, 0, -1],\n [0, 0.25, 0]]", "C1 C2 C3"),
        ("[[ 0.    0.5   0.  ]\n [ 0.    0.   -1.  ]\n [ 0.    0.25  0.  ]]", "C1 C2 C3"),
        (",0.5,\n,,-1\n,0.25,\n", "C1 C2 C3"),
        ("[[0, 0.5, 0], [0, 0, -1], [0, 0.25, 0]]", "C1 C2 C3"),
        ("1.0 2.0 0.5\n2.0 3.0 -1\n3.0 2.0 0.25\n", "1 2 3"),
        (",C1,C2,C3\nC2:b,0,0,-1\nC3:c,0,.25,0\nC1:a,0,.5,0\n", "C1:a C2:b C3:c"),
        (",b(2),c(3),a(1)\n1,.5,0,0\n2,0,-1,0\n3,.25,0,0\n", "a(1) b(2) c(3)"),
        (",Rain,big.crops,Price\nRain,0,.5,0\nbig_crops,0,0,-1\nPrice,0,.25,0\n", "Rain big_crops Price"),
        ("0,1,2\n" + BARE, "0 1 2"),
        (",0,1,2\n0,0,0.5,0\n1,0,0,-1\n2,0,0.25,0\n", "0 1 2"),
        ("1,2,0.5\n2,3,-1\n3,2,0.25\n", "1 2 3"),
        (MATRIX.replace("Rain", "Source").replace("Crops", "Target"), "Source Target Price"),
        (MATRIX.replace("Rain", "L").replace("Crops", "M").replace("Price", "H"), "L M H"),
        (MATRIX.replace("Rain", "Total"), "Total Crops Price"),
    ],
)
def test_names_that_could_mislead(text, names):
    assert links_in(text) == renamed(*names.split())


def test_an_empty_row_among_blank_zeros_is_a_concept():
    assert links_in(",1,\n,,\n1,,") == {("C1", "C2", 1), ("C3", "C1", 1)}


def test_a_matrix_of_ones_is_neither_labels_nor_links():
    assert import_pasted("0,1,1\n1,0,1\n1,1,0\n").maps[0].weights.sum() == 6


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MATRIX.replace("\nCrops", "\nCrop"), "row 3: The row “Crop” has no column.*Did you mean “Crops”"),
        (MATRIX + "Rain,0,1,0\n", "Two rows or two columns are labelled “Rain”"),
        (MATRIX.replace("0.5", "NaN"), "row Rain, column Crops: “NaN”"),
        (MATRIX.replace("0.5", "-"), "may mean −1 or no link"),
        (MATRIX.replace("0.5", '"1,250"'), "has a comma where"),
        (MATRIX.replace("-1", "-1,5"), "row 3: The cell “5” has no concept above it"),
        (",A,B\nA,0,oops\nB,1,0\n", "row A, column B: “oops”"),
        ("0,O.5\n1,0\n", "row 1, column 2: “O.5”"),
        (LINKS.replace("0.5", "O.5"), "Rain → Crops.*“O.5”"),
        (LINKS + "Rain,Crops,1\n", "row 4: The link from “Rain” to “Crops” is given twice"),
        ("from,to,Anna,Boris\nRain,Crops,1,0.5\n", "any of the columns “Anna”, “Boris”"),
        ("from,to,h,+H\nRain,Crops,1,\n", "More than one column is headed “H”"),
        ("from,to,L,H\nRain,Crops,1,1\n", "row 2: More than one term"),
        ('{"concepts": [', "damaged or cut short"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><mentalmodeler>&b;</mentalmodeler>', "damaged"),
    ],
)
def test_doubt_is_an_error_that_names_the_place(text, message):
    with pytest.raises(ap.FileError, match=message):
        import_pasted(text)


@pytest.mark.parametrize(
    "text",
    [
        "name,fur,legs\ncat,yes,4\nhen,no,2\n",
        "name,fur,eggs\ncat,1,0\nhen,0,1\n",
        "name,colour,legs\ncat,black,4\nhen,white,2\npig,pink,4\n",
        "name,home\ncat,yard\npike,river\n",
        "x,y\n1,2\n3,4\n5,6\n",
        "word\ncat\ndog\n",
    ],
)
def test_a_table_is_no_map(text):
    with pytest.raises(NotAMapError):
        import_pasted(text)


def test_two_concepts_of_one_name_stay_two(tmp_path):
    (tmp_path / "a.csv").write_text(MATRIX.replace("Price", "rain"))
    with pytest.warns(ImportNote, match=r"rain \(2\)"):
        (cognitive_map,) = ap.read_maps(tmp_path / "a.csv")
    assert set(cognitive_map.named_links()) == renamed("Rain", "Crops", "rain (2)")


def test_transposing_and_another_scale():
    found = import_pasted(SAME_MAP["terms"], transpose=True, scale={"very high": 0.9})
    assert found.maps[0].weight("Price", "Crops") == -0.9
    assert found.terms == {"L": 0.25, "M": 0.5, "VH": 0.9}
    assert links_in("from,to,w\nA,B,-huge\n", scale={"Huge": 3}) == {("A", "B", -3)}
    assert links_in(",A,B\nA,,+++\nB,-,\n") == {("A", "B", 0.75), ("B", "A", -0.25)}


def test_an_expert_a_sheet_or_a_column(workbook):
    found = import_maps(workbook(About="Our study", Anna=MATRIX, Boris=LINKS))
    assert [(cognitive_map.name, set(cognitive_map.named_links())) for cognitive_map in found.maps] == [
        ("Anna", FARM),
        ("Boris", FARM),
    ]
    assert found.notes[0].startswith("About: The sheet was left out")
    maps = import_pasted("expert,from,to,weight\nAnna,A,B,1\nBoris,A,B,-1\n").maps
    assert [(cognitive_map.name, cognitive_map.weight("A", "B")) for cognitive_map in maps] == [
        ("Anna", 1),
        ("Boris", -1),
    ]
    with pytest.raises(ap.FileError, match="sheet “Boris”: row Rain, column Crops"):
        import_maps(workbook(Anna=MATRIX, Boris=MATRIX.replace("0.5", "O.5")))


@pytest.mark.parametrize("title", ["Nodes", "Sheet2"])
def test_a_sheet_of_concepts_beside_a_sheet_of_links(workbook, title):
    nodes = "Id,Label,Group,X,Y\n1,Rain,weather,10,20\n2,Crops\n3,Price\n4,Taxes"
    links = "Source,Target,Weight\n3,2,0.25\n1,2,0.5\n2,3,-1\n"
    (cognitive_map,) = ap.read_maps(workbook(Edges=links, **{title: nodes}))
    assert (cognitive_map.name, cognitive_map.concepts) == ("book", ["Rain", "Crops", "Price", "Taxes"])
    assert set(cognitive_map.named_links()) == FARM
    assert (cognitive_map.groups, cognitive_map.positions) == ({"Rain": "weather"}, {"Rain": (10, 20)})
    with pytest.raises(ap.FileError, match="“7” is not on the sheet of concepts"):
        ap.read_maps(workbook(Edges=links + "7,1,1", **{title: nodes}))


MMP_XML = """<mentalModeler><groupNames><groupName index="1">Weather</groupName></groupNames><concepts>
<concept><id>a</id><name><![CDATA[Rain]]></name><notes>wet</notes><group>1</group><x>5</x><y>7.5</y>
<relationships><relationship><id>b</id><influence>M-</influence><notes>floods</notes></relationship>
<relationship><id>gone</id><influence>1</influence></relationship></relationships></concept>
<concept><id>b</id><name>Rain</name><group>0</group><relationships/></concept></concepts>
<scenarios><scenario><name>Dry</name><concepts><concept><id>a</id><influence>-1</influence></concept>
<concept><id>b</id><influence>0</influence></concept></concepts></scenario></scenarios></mentalModeler>"""
MMP_JSON = """{"groupNames": {"1": "Weather"}, "concepts": [
{"id": "a", "name": "Rain", "notes": "wet", "group": 1, "x": 5, "y": "7.5", "relationships":
[{"id": "b", "influence": -0.62, "notes": "floods"}, {"id": "gone", "influence": "1"}]},
{"id": "b", "name": "Rain"}],
"scenarios": [{"name": "Dry", "concepts": [{"id": "a", "influence": -1}, {"id": "b"}]}]}"""


@pytest.mark.parametrize("text", [MMP_XML, MMP_JSON], ids=["xml", "json"])
def test_mental_modeler(text):
    found = import_pasted(text)
    assert found.maps[0] == ap.CognitiveMap(
        ["Rain", "Rain (2)"],
        [[0, -0.62], [0, 0]],
        name="Pasted map",
        positions={"Rain": (5, 7.5)},
        groups={"Rain": "Weather"},
        notes={"Rain": "wet"},
        link_notes={("Rain", "Rain (2)"): "floods"},
        scenarios={"Dry": {"Rain": -1}},
        recipe=MENTAL_MODELER,
    )
    assert "Rain → gone" in found.notes[1]


def test_graphml_from_another_tool(tmp_path):
    graph = nx.Graph([("n0", "n1", {"Weight": "-0.5", "colour": "red"})])
    nx.set_node_attributes(graph, {"n0": "Rain", "n1": "Crops"}, "name")
    nx.write_graphml(graph, tmp_path / "a.graphml")
    found = import_maps(tmp_path / "a.graphml")
    assert set(found.maps[0].named_links()) == {("Rain", "Crops", -0.5), ("Crops", "Rain", -0.5)}
    assert found.notes == [
        "The graph is undirected, so every link runs both ways.",
        "Attributes were left out: “colour”.",
    ]


def test_npy(tmp_path):
    def read(array):
        np.save(tmp_path / "a.npy", array)
        return ap.read_maps(tmp_path / "a.npy")

    assert [cognitive_map.weight("C1", "C2") for cognitive_map in read(np.arange(8).reshape(2, 2, 2))] == [
        1,
        5,
    ]
    for array, message in (
        (np.zeros((2, 3)), r"shape \(2, 3\)"),
        (np.array([[None]]), "holds object"),
        (np.array([[0, np.nan], [0, 0]]), "row C1, column C2: “nan”"),
    ):
        with pytest.raises(ap.FileError, match=message):
            read(array)


CELL = st.sampled_from(
    ["", "", "0", "1", "2", "-", "+", "A", "B", "a", "H", "from", "to", "Total", "(1", "1)", "A->B"]
)


@settings(max_examples=300)
@given(st.lists(st.lists(CELL, max_size=4), max_size=5))
def test_any_cells_give_maps_or_a_file_error(rows):
    try:
        maps = import_pasted("\n".join(map(",".join, rows))).maps
    except ap.FileError:
        return
    assert maps
    assert all(cognitive_map.concepts for cognitive_map in maps)
