import json

import numpy as np
import pytest

import apstudio as ap
from apstudio.networks.maps import what_if
from tests.networks.maps.stakeholders import stakeholder_maps


def test_a_study_from_the_files_to_the_report(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    maps = stakeholder_maps()
    for each in maps:
        ap.write_map(each, f"{each.name}.csv", warn=False)
    files = [f"{each.name}.csv" for each in maps]
    (tmp_path / "groups.csv").write_text(
        "Expert,Group\n" + "".join(f"{m.name},{m.expert_group}\n" for m in maps)
    )
    common = "--method", "mean", "--combine", "mean", "--no-self-loops", "--groups", "groups.csv", "--suit"
    cli(
        "map",
        "merge",
        *files,
        *common,
        "--join",
        "Habitats=Habitat",
        "--save-recoding",
        "r.csv",
        "-o",
        "a.graphml",
    )
    cli("map", "merge", *files, *common, "--recoding", "r.csv", "-o", "b.graphml")
    (study,) = ap.read_maps("b.graphml")
    assert study == ap.read_maps("a.graphml")[0]
    assert (len(study.concepts), study.recipe.squash) == (106, "tanh")

    def rows(command, *options):
        return json.loads(cli("map", command, "b.graphml", *options, "--json").out)["rows"]

    assert min(row[3] for row in rows("filter", "--min-experts", "5")) == 5
    assert "Inclement Weather" in {row[0]: row[2] for row in rows("names")}["Weather"]
    assert rows("metrics")[0][0] == "Bass population"
    assert len(rows("groups")) == 3
    assert len(rows("groups", "--clamp", "Price=1")[0]) == 4
    link = rows("groups", "--difference", "Anglers", "Managers")[0]
    assert link[4] == pytest.approx(link[2] - link[3])
    lever = rows("levers", "--concept", "Habitat")[0]
    assert tuple(lever[:2]) == what_if.influences(study, "Habitat")[0][:2]
    assert rows("seek", "--goal", "Habitat=0.1", "--lever", f"{lever[0]}=-1:1")[-1][3] == pytest.approx(
        0.1, abs=1e-4
    )
    for options in ([], ["--spread", "0.5", "--range", "Price->Habitat=0:0.1"]):
        _name, change, low, high, _share = rows("intervals", "--clamp", "Price=1", "--draws", "40", *options)[
            0
        ]
        assert low < change < high
    assert rows("pulse", "--pulse", "Price=1")[study.index("Price")][2] == 1
    assert 0 <= rows("consonance", "--concept", "Price")[0][2] <= 1
    cli("map", "levers", "b.graphml", "--concept", "Habitat", "-o", "levers.xlsx")
    assert ap.read_table("levers.xlsx").rows[0][0] == lever[0]
    cli("map", "report", "b.graphml", "--clamp", "Price=1", "-o", "report.html")
    assert "Price=1" in (tmp_path / "report.html").read_text("utf-8")
    assert "They would with" in cli("map", "infer", *files, "--clamp", "Bass population=1").err
    assert "destroy" in cli("map", "metrics", files[0], "-o", files[0]).err


def test_fit(cli, tmp_path):
    chart = ap.CognitiveMap(["A", "B"], [[0, 0.9], [-0.8, 0]])
    run = chart.infer([0.9, 0.1], squash="tanh", max_steps=12).trajectory
    np.savetxt(tmp_path / "a.csv", np.c_[range(13), run], delimiter=",", header="Step,A,B", comments="")
    assert (
        "held out" in cli("map", "fit", tmp_path / "a.csv", "--squash", "tanh", "-o", tmp_path / "m.csv").err
    )
    np.testing.assert_allclose(ap.read_maps(tmp_path / "m.csv")[0].weights, chart.weights, atol=1e-9)


def test_the_report_of_the_published_study(cli, public_data, tmp_path):
    cli("map", "report", public_data / "maps/published/experts_13_sheets.xlsx", "-o", tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text("utf-8")
    assert (page.count("<svg"), "do not settle" in page) == (4, False)
