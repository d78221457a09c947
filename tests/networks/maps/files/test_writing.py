import csv
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import apstudio as ap
from apstudio.networks.maps import MENTAL_MODELER
from apstudio.networks.maps.files import writing
from apstudio.networks.maps.names import name_key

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


def written(chart, path):
    ap.write_map(chart, path)
    (back,) = ap.read_maps(path)
    return back


@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(max_examples=60)
@given(names=st.lists(NAMES, min_size=1, max_size=4, unique_by=name_key), data=st.data())
def test_a_map_reads_back_equal(tmp_path, suffix, names, data):
    weights = [[data.draw(WEIGHTS) for _effect in names] for _cause in names]
    chart = ap.CognitiveMap(names, weights, name="farm")
    assert written(chart, tmp_path / f"farm.{suffix}") == chart


def test_a_workbook_keeps_places_groups_and_notes(tmp_path):
    assert written(RICH, tmp_path / "a.xlsx") == RICH


def test_graphml_keeps_everything(tmp_path):
    chart = ap.merge_maps([RICH, RICH.transposed()], "mean").replace(
        scenarios={"Dry": {"=Rain": -1}},
        recipe=MENTAL_MODELER,
        link_notes={("=Rain", "Crops"): "two\nlines"},
        name="All",
    )
    assert written(chart, tmp_path / "a.GraphML") == chart


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_wide_map_is_written_as_links(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(writing, "_WIDEST_MATRIX", 2)
    with pytest.warns(UserWarning, match="without links: “Taxes”"):
        back = written(RICH, tmp_path / f"a.{suffix}")
    assert back.concepts == RICH.concepts
    assert np.array_equal(back.weights, RICH.weights)


def test_no_name_becomes_a_formula(tmp_path):
    ap.write_map(RICH, tmp_path / "a.csv")
    ap.write_map(RICH, tmp_path / "a.xlsx")
    rows = list(csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert rows[0][1] == rows[1][0] == "'=Rain"
    with zipfile.ZipFile(tmp_path / "a.xlsx") as book:
        assert not any(b"<f>" in book.read(name) for name in book.namelist())


@pytest.mark.parametrize(
    ("name", "message"), [("a.doc", r"\.csv, \.xlsx or"), ("no/a.csv", "cannot be written")]
)
def test_a_failure_is_a_file_error(tmp_path, name, message):
    with pytest.raises(ap.FileError, match=message):
        ap.write_map(RICH, tmp_path / name)
    assert not list(tmp_path.iterdir())
