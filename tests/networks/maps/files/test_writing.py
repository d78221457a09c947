import csv
import dataclasses
import warnings
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import apstudio as ap
from apstudio.networks.maps import MENTAL_MODELER
from apstudio.networks.maps.cognitive_map import name_key
from apstudio.networks.maps.files import ExportWarning, export_warning, writing
from apstudio.networks.maps.settings import Pooling

SUFFIXES = ["csv", "xlsx", "graphml"]
NAMES = st.sampled_from(
    [
        "=1+1",
        "'=x",
        "-1",
        "0",
        "1",
        "2",
        "0.5",
        "H",
        "Source",
        "Target",
        "Total",
        "a;b",
        'say "no", twice',
        "Дождь",
    ]
) | st.sampled_from(
    ["<b>&", "@home", "a -> b", "b -> a", "(x)", "# x", "Name", "x", "-", "a|b", "yes", "```"]
)
WEIGHTS = st.sampled_from([0, 0, 1, -1, 2, 0.1 + 0.2, -1e-7, 1.25])
RICH = ap.CognitiveMap(
    ["=Rain", "Crops", "Taxes"],
    [[0, 0.5, 0], [0, -1, 0], [0, 0, 0]],
    name="Farm",
    positions={"Crops": (-10, 2.5)},
    groups={"=Rain": "=weather"},
    notes={"Taxes": "unlinked"},
)


def written(cognitive_map, path):
    ap.write_map(cognitive_map, path, warn=False)
    (back,) = ap.read_maps(path)
    return back


@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(max_examples=60)
@given(names=st.lists(NAMES, min_size=1, max_size=4, unique_by=name_key), data=st.data())
def test_a_map_reads_back_equal(tmp_path, suffix, names, data):
    weights = [[data.draw(WEIGHTS) for _effect in names] for _cause in names]
    cognitive_map = ap.CognitiveMap(names, weights, name="farm")
    assert written(cognitive_map, tmp_path / f"farm.{suffix}") == cognitive_map


def test_a_workbook_keeps_places_groups_and_notes(tmp_path):
    assert written(RICH, tmp_path / "a.xlsx") == RICH


@pytest.mark.parametrize("name", ["concepts", "[Concepts]", "Concepts?"])
def test_a_map_may_be_named_like_the_sheet_of_concepts(tmp_path, name):
    assert written(RICH.replace(name=name), tmp_path / "Farm.xlsx") == RICH


def test_graphml_keeps_everything(tmp_path):
    cognitive_map = ap.merge_maps([RICH, RICH.transposed()], "mean").replace(
        scenarios={"Dry": {"=Rain": -1}},
        recipe=MENTAL_MODELER,
        link_notes={("=Rain", "Crops"): "two\nlines"},
        name="All",
    )
    assert written(cognitive_map, tmp_path / "a.GraphML") == cognitive_map


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_wide_map_is_written_as_links(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(writing, "_WIDEST_MATRIX", 2)
    with pytest.warns(UserWarning, match="without links: “Taxes”"):
        back = written(RICH, tmp_path / f"a.{suffix}")
    assert back.concepts == RICH.concepts
    assert np.array_equal(back.weights, RICH.weights)


def test_no_name_becomes_a_formula(tmp_path):
    ap.write_map(RICH, tmp_path / "a.csv", warn=False)
    ap.write_map(RICH, tmp_path / "a.xlsx")
    rows = list(csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert rows[0][1] == rows[1][0] == "'=Rain"
    with zipfile.ZipFile(tmp_path / "a.xlsx") as book:
        assert not any(b"<f>" in book.read(name) for name in book.namelist())


@pytest.mark.parametrize(
    ("name", "message"), [("a.doc", r"with \.graphml"), ("no/a.csv", "cannot be written")]
)
def test_a_failure_is_a_file_error(tmp_path, name, message):
    with pytest.raises(ap.FileError, match=message):
        ap.write_map(RICH, tmp_path / name, warn=False)
    assert not list(tmp_path.iterdir())


PLAIN = ap.CognitiveMap.from_links([("Rain", "Crops", 0.5)], name="farm")
DETAILS = [
    ("description", "Our farm", "description"),
    ("positions", {"Rain": (1, 2)}, "positions"),
    ("groups", {"Rain": "Weather"}, "groups"),
    ("notes", {"Rain": "In spring"}, "notes on concepts"),
    ("notes", {"Rain": "wet" * 11_000}, "notes"),
    ("link_notes", {("Rain", "Crops"): "Mostly"}, "notes on links"),
    ("scenarios", {"Dry": {"Rain": -1}}, "scenarios (1)"),
    ("scenario_recipes", {"Dry": MENTAL_MODELER}, "the scenarios"),
    ("recipe", MENTAL_MODELER, "inference settings"),
    ("experts", [PLAIN.replace(name="Ann"), PLAIN.replace(name="Bob")], "experts' maps (2)"),
    ("pooling", Pooling("median"), "method of merging"),
    ("credibility", 2, "expert's weight"),
    ("expert_group", "Farmers", "expert's group"),
    ("recoding", {"Rains": "Rain"}, "recoding"),
]


def test_every_detail_of_a_map_is_tried_in_each_format():
    fields = {field.name for field in dataclasses.fields(ap.CognitiveMap)}
    assert fields - {"name", "concepts", "links"} == {field for field, *_rest in DETAILS}


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(("field", "value", "words"), DETAILS, ids=[words for *_rest, words in DETAILS])
def test_a_detail_is_either_kept_or_named(tmp_path, suffix, field, value, words):
    needed = {"scenarios": {"Dry": {}}} if field == "scenario_recipes" else {}
    cognitive_map, path = PLAIN.replace(**{field: value}, **needed), tmp_path / f"farm.{suffix}"
    if written(cognitive_map, path) == cognitive_map:
        assert export_warning(cognitive_map, path) == ""
    else:
        assert words in export_warning(cognitive_map, path)


def test_the_warning_comes_before_the_file_is_touched(tmp_path):
    (path := tmp_path / "a.CSV").write_text("earlier")
    with warnings.catch_warnings(action="error"), pytest.raises(ExportWarning, match="groups, the positions"):
        ap.write_map(RICH, path)
    assert path.read_text() == "earlier"
