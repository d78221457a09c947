import json

import networkx as nx
import pytest

import apstudio as ap
from apstudio.formats.cells.options import AmbiguityError
from apstudio.networks.maps.files import import_maps, import_pasted

SIGNED = {("Rain", "Crops", 0.8), ("Crops", "Price", -0.5)}
UNIT = {("Rain", "Crops", 1), ("Crops", "Price", -1)}


def links(text, **options):
    return set(import_pasted(text, **options).maps[0].named_links())


def graphml(**columns):
    graph = nx.DiGraph()
    for number, ends in enumerate([("Rain", "Crops"), ("Crops", "Price")]):
        graph.add_edge(*ends, **{name: cells[number] for name, cells in columns.items() if cells[number]})
    return "\n".join(nx.generate_graphml(graph))


def yed(arrows, *labels):
    texts = "".join(f"<y:EdgeLabel>{label}<y:LabelModel/></y:EdgeLabel>" for label in labels)
    return f"""<graphml xmlns:y="y"><graph edgedefault="directed"><node id="A"/><node id="B"/>
    <edge source="A" target="B"><data key="g"><y:ArcEdge><y:Arrows {arrows}/>{texts}</y:ArcEdge></data></edge>
    </graph></graphml>"""


def test_public_files_of_graph_tools(public_data):
    folder = public_data / "imports"
    for name, expected in json.loads((folder / "expected.json").read_text("utf-8")).items():
        if name.endswith((".graphml", ".gexf", ".net", ".mmp")):
            maps = import_maps(folder / name).maps
            assert len(maps) == expected.get("maps", 1), name
            assert maps[0].concepts == expected["concepts"], name
            assert sorted(map(list, maps[0].named_links())) == sorted(expected["links"]), name


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"weight": (0.8, 0.5), "label": "+-"}, SIGNED),
        ({"weight": (0.8, 0.5), "label": ("", "(−)")}, SIGNED),
        ({"weight": (0.8, 0.5), "type": "so"}, SIGNED),
        ({"weight": (1, 1), "Edge Label": ("0,8", "-0,5")}, SIGNED),
        ({"weight": (0.8, -0.5), "label": ("0.8", "-0.5"), "year": (1999, 2004)}, SIGNED),
        ({"weight": (0.8, None), "label": ("waters", "-0.5")}, SIGNED),
        ({"label": ("waters", "-")}, UNIT),
        ({"SUID": (71, 72), "interaction": ("increases", "decreases"), "shared interaction": "+-"}, UNIT),
    ],
)
def test_weights_and_signs_are_found_among_the_attributes(columns, expected):
    assert links(graphml(**columns)) == expected


@pytest.mark.parametrize(
    ("columns", "option", "name"),
    [
        ({"corr": (0.8, -0.5)}, "weight", "corr"),
        ({"weight": (1, 1), "corr": (0.8, -0.5)}, "weight", "corr"),
        ({"weight": (3, 2), "strength": (0.8, -0.5)}, "weight", "strength"),
        ({"weight": (0.8, 0.5), "direction": (1, -1)}, "sign", "direction"),
        ({"weight": (0.8, 0.5), "label": ("waters", "-")}, "sign", "label"),
    ],
)
def test_an_attribute_that_could_hold_weights_or_signs_is_a_doubt(columns, option, name):
    with pytest.raises(AmbiguityError, match=f"{option}='{name}'") as raised:
        links(graphml(**columns))
    assert links(graphml(**columns), **{option: name}) == SIGNED
    assert links(graphml(**columns), **{option: raised.value.values[1]}) != SIGNED


def test_yed_arrowheads_and_labels():
    assert links(yed('source="delta" target="none"', "−", "slow", "0.5")) == {("B", "A", -0.5)}
    assert links(yed('source="none" target="none"', "2")) == {("A", "B", 2), ("B", "A", 2)}
    bar = yed('source="none" target="t_shape"')
    with pytest.raises(AmbiguityError, match="arrowhead"):
        links(bar)
    assert links(bar, sign="arrowhead") == {("A", "B", -1)}


def test_nested_graphs_are_groups_and_defaults_for_all_apply():
    found = import_pasted("""<graphml><key id="w" for="all" attr.name="weight"><default>-0.3</default></key>
    <graph edgedefault="directed"><node id="Sky"><graph><node id="Rain"/><node id="Sun"/>
    <edge source="Rain" target="Sun"/></graph></node></graph></graphml>""")
    assert list(found.maps[0].named_links()) == [("Rain", "Sun", -0.3)]
    assert (found.maps[0].groups, found.notes) == ({"Rain": "Sky", "Sun": "Sky"}, [])


def test_gexf_with_mixed_directions_and_signs_in_an_attribute():
    text = """<gexf xmlns="http://gexf.net/1.2" xmlns:viz="v"><graph><attributes class="edge">
    <attribute id="0" title="polarity" type="string"><default>+</default></attribute></attributes>
    <nodes><node id="0" label="A"><viz:position x="1" y="2"/></node>
    <node id="1" label="B"/><node id="2"/></nodes>
    <edges><edge source="0" target="1" type="directed" weight="0.5"><attvalues><attvalue for="0" value="-"/>
    </attvalues></edge><edge source="1" target="2"/></edges></graph></gexf>"""
    assert links(text) == {("A", "B", -0.5), ("B", "2", 1), ("2", "B", 1)}
    assert import_pasted(text).maps[0].positions == {"A": (1, -2)}


@pytest.mark.parametrize(
    ("sections", "expected"),
    [
        ("*Arcs\n1 2 -0.5 c Red lphi -90\n*Edges\n2 3", {("A a", "B", -0.5), ("B", "3", 1), ("3", "B", 1)}),
        ("*Edges\n*Arcslist\n1 2 3", {("A a", "B", 1), ("A a", "3", 1)}),
        ("*Matrix\n0 0.5 0\n0 0 -1\n0 0 0", {("A a", "B", 0.5), ("B", "3", -1)}),
        ('*Arcs :1 "positive"\n1 2 2\n*Arcs :2 "negative"\n2 3 2', {("A a", "B", 2), ("B", "3", -2)}),
        ("*Arcs\n1 2\n*Partition p\n*Vertices 3\n1\n1\n2", {("A a", "B", 1)}),
    ],
)
def test_pajek_sections(sections, expected):
    assert links(f'% A comment\r\n*Vertices 3\r\n 1 "A a" 0.1 0.2 0.5\r\n2 B\r\n{sections}') == expected


@pytest.mark.parametrize("write", [nx.write_gexf, nx.write_pajek, nx.write_graphml])
def test_files_that_networkx_writes(write, tmp_path):
    graph = nx.DiGraph()
    graph.add_weighted_edges_from(expected := {("Сильный дождь", "Crops", 0.8), ("Crops", "Price", -0.5)})
    write(graph, tmp_path / "a")
    assert set(import_maps(tmp_path / "a").maps[0].named_links()) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{UTF-8}\nCrops = A FUNCTION OF(Rain)\n\t~\t\n\t~\t\t|", "Vensim.*spreadsheet"),
        ("Crops = Rain\n\t~\t\n\t~\t\t|", "Vensim"),
        ('[[[1,100,100,0.5,"Rain",4]],[],[],1%5D', "Loopy"),
        ('<xmile xmlns="x"/>', "Stella"),
        ('Creator "igraph"\ngraph\n[\n directed 1 ]', "GML.*GraphML"),
        ("digraph G { a -> b }", "Graphviz"),
        ('{"nodes": [], "links": []}', "only Mental Modeler's JSON"),
        ('[{"from": "a", "to": "b"}]', "only Mental Modeler's JSON"),
        ('{"concepts": [{"name": "a"}], "connections": []}', "only Mental Modeler's JSON"),
        ("*Vertices 2\n*Arcs\n1 2 0,5", "1 2 0,5"),
        ("*Vertices 2\n*Arcs\n1 3", "1 3"),
        ("*Vertices 999999999\n", "at most"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><gexf>&b;</gexf>', "damaged"),
        (graphml(label=("0.8", "O.5")), "O.5"),
        (graphml(label=("+ slowly", "- slowly")), "slowly"),
        (graphml(weight=(0.8, 0.5), label=("+ slowly", "- slowly")), "could hold the signs"),
    ],
)
def test_a_refusal_names_the_format_or_the_fault(text, message):
    with pytest.raises(ap.FileError, match=message):
        import_pasted(text)
