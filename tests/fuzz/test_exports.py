"""Names that look like markup or formulas stay text in the files that apstudio writes."""

import csv
import subprocess
import sys
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest

import apstudio as ap
from apstudio.networks import formal
from apstudio.networks.maps import map_of
from tests.fuzz.named import FORMULA, MARKUP, named_project


@pytest.fixture
def named(tmp_path):
    def named(form):
        (tmp_path / "named.aps").write_text(named_project(form), "utf-8")
        return tmp_path / "named.aps"

    return named


def apstudio(*words):
    subprocess.run([sys.executable, "-m", "apstudio", *words], check=True, capture_output=True)


def assert_shows_markup(path):
    root = ElementTree.parse(path).getroot()
    assert "<b>zq&" in "".join(
        [*root.itertext(), *(text for part in root.iter() for text in part.attrib.values())]
    )
    assert [part for part in root.iter() if part.tag.rpartition("}")[2] == "b"] == []


def assert_has_no_formula(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row if "=1+1" in cell]
    assert cells
    assert [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))] == []


@pytest.mark.parametrize("inside", [(), ("--inside", "CM"), ("--inside", "FN")], ids=str)
def test_diagrams_as_svg(named, tmp_path, inside):
    apstudio("export", named(MARKUP), tmp_path / "a.svg", *inside)
    assert_shows_markup(tmp_path / "a.svg")


def test_a_trace(named, tmp_path):
    apstudio("run", named(FORMULA), "--trace", tmp_path / "a.csv")
    assert_has_no_formula(tmp_path / "a.csv")


def test_a_map(named, tmp_path):
    ap.write_map(map_of(ap.load(named(MARKUP)).node("CM")), tmp_path / "a.graphml")
    assert_shows_markup(tmp_path / "a.graphml")
    cognitive_map = map_of(ap.load(named(FORMULA)).node("CM"))
    for name in ("a.csv", "a.xlsx"):
        ap.write_map(cognitive_map, tmp_path / name)
        assert ap.read_maps(tmp_path / name)[0].concepts == cognitive_map.concepts
    assert_has_no_formula(tmp_path / "a.csv")
    with ZipFile(tmp_path / "a.xlsx") as book:
        assert [name for name in book.namelist() if b"<f>" in book.read(name)] == []


def test_the_diagram_of_a_formal_neuron(tmp_path):
    def export(form, name, **options):
        net = formal.Net([f"a{form}"], [f"y{form}"], [formal.Fibre(f"a{form}", f"y{form}")])
        formal.export(formal.resulting_diagram(net, f"y{form}"), tmp_path / name, **options)
        return tmp_path / name

    assert_has_no_formula(export(FORMULA, "a.csv"))
    assert_shows_markup(export(MARKUP, "venn.svg", venn=True))
    assert_shows_markup(export(MARKUP, "table.svg", venn=False))
