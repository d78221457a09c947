import json

import pytest

import apstudio as ap


@pytest.fixture
def files(tmp_path):
    (tmp_path / "ann.csv").write_text("from,to,weight\nRain,Crops,1\nCrops,Price,-1\nPrice,Crops,2\n")
    (tmp_path / "bob.csv").write_text("from,to,weight\nRains,crops,0.5\ncrops,price,0.25\n")
    return tmp_path / "ann.csv", tmp_path / "bob.csv"


def test_show(cli, files):
    assert "− Crops → Price → Crops" in cli("map", "show", *files).out
    ann, bob = json.loads(cli("map", "show", *files, "--json").out)["maps"]
    assert (ann["metrics"]["drivers"], bob["links"][0]) == (["Rain"], ["Rains", "crops", 0.5])


def test_merge_suggests_joins_and_writes(cli, files, tmp_path):
    done = cli("map", "merge", *files)
    assert '--join "Rains=Rain"' in done.err
    assert "ann: −1; bob: +0.25" in done.out
    assert cli("map", "merge", *files, "--join", "Rains=Rain", "-o", tmp_path / "all.graphml").err == ""
    assert ap.read_maps(tmp_path / "all.graphml")[0].weight("Rain", "Crops") == 1.5


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", ["all.csv", "all.xlsx"])
def test_merge_names_what_the_format_drops(cli, files, tmp_path, name):
    done = cli("map", "merge", *files, "--method", "mean", "--json", "-o", tmp_path / name)
    assert done.err.count("drops the experts' maps (2), the method of merging.") == 1
    assert ap.read_maps(tmp_path / name)[0].concepts == json.loads(done.out)["concepts"]


def test_infer_shows_no_change_where_no_path_leads(cli, tmp_path):
    (tmp_path / "a.csv").write_text("from,to,weight\nRain,Crops,1\nCrops,Crops,3\nMoon,Moon,1\n")
    words = "map", "infer", tmp_path / "a.csv", "--clamp", "Rain=-1", "--squash", "sigmoid"
    assert cli(*words).out.split()[-1] == "0"
    assert json.loads(cli(*words, "--json").out)["change"][2] == 0


def test_merge_destroys_neither_an_input_nor_a_project(cli, files, tmp_path):
    assert cli("map", "merge", *files, "-o", tmp_path / "all.aps").status == 0
    for out in (files[0], tmp_path / "all.aps"):
        assert cli("map", "merge", *files, "-o", out).status == 2
    assert cli("map", "infer", tmp_path / "all.aps", "--clamp", "rain=1").status == 0


def test_infer_never_shows_a_cycle_as_a_steady_state(cli, files):
    words = "map", "infer", files[0], "--clamp", "rain=1"
    assert "a cycle of 4 steps" in (out := cli(*words).out)
    assert "−1 … 1" in out
    report = json.loads(cli(*words, "--json").out)
    assert (report["outcome"], len(report["cycle"]), report["change"]) == ("cycle", 4, None)
    report = json.loads(cli(*words, "--squash", "sigmoid", "--json").out)
    assert report["outcome"] == "stable"
    assert report["change"][1] > 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--clamp", "Rian=1"], "Did you mean “Rain”"),
        (["--clamp", "Rain"], "equals sign"),
        (["--clamp", "Rain=much"], "must be a number"),
        (["--map", "anne"], "Did you mean “ann”"),
    ],
)
def test_bad_input(cli, files, words, message):
    done = cli("map", "infer", files[0], *words)
    assert done.status == 2
    assert message in done.err


@pytest.mark.parametrize(
    "line",
    [
        'clamp(M, "{}")',
        'clamp(M, ["Crops", "{}"], x)',
        'release(M, "Crops", "{}")',
        'scenario(M, name="{}")',
        'print(level(M, "{}"))',
    ],
)
def test_check_finds_a_name_that_the_map_lacks(cli, tmp_path, line):
    def checked(name):
        project = ap.Project(program=f"def main(x=1):\n    {line.format(name)}\n")
        project.add("M", "map", map=ap.CognitiveMap(["Rain", "Crops"], scenarios={"Rain": {"Rain": 1}}))
        ap.save(project, tmp_path / "farm.aps")
        return cli("check", tmp_path / "farm.aps")

    assert checked("Rain").status == 0
    done = checked("Rian")
    assert done.status == 2
    assert "line 2" in done.err
    assert "Did you mean “Rain”" in done.err
