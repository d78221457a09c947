from pathlib import Path

import pytest

import apstudio as ap
from apstudio.examples import examples


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_every_example_is_listed_with_its_title(cli):
    listed = dict(line.split(maxsplit=1) for line in cli("examples").out.splitlines())
    assert list(listed) == [path.stem for path in examples()]
    assert listed["football"] == "Names and features"


def test_commands_take_the_name_of_an_example_and_leave_no_file(cli, football_path):
    assert cli("run", "football") == cli("run", football_path)
    assert cli("check", "football", "bam").out.count("no problems") == 2
    assert cli("map", "infer", "cognitive-map").status == 0
    assert "no such file" in cli("run", "football.aps").err
    refused = cli("run", "football", "--save")
    assert refused.status == 2
    assert "apstudio examples football" in refused.err
    assert list(Path().iterdir()) == []


def test_a_name_means_the_users_own_project_first(cli, project):
    Path("football").mkdir()
    project("def main():\n    return 'mine'", name="football.aps")
    assert cli("run", "football").out == "mine\n"


def test_copying_brings_the_data_and_replaces_nothing(cli):
    assert cli("examples", "shapes").out.split() == ["shapes.aps", "shapes.npz"]
    assert cli("examples", "shapes").status == 0
    Path("shapes.aps").write_text("edited")
    assert "nothing was copied" in cli("examples", "bam", "shapes").err
    assert (Path("shapes.aps").read_text(), Path("bam.aps").exists()) == ("edited", False)
    assert "Did you mean “football”" in cli("examples", "futball").err
    assert cli("examples", "--copy", "shapes.aps").status == 2
    assert cli("examples", "--copy", "мои/примеры").status == 0
    assert len(list(Path("мои/примеры").glob("*.aps"))) == len(examples())


def test_the_tutorials_get_their_data(cli):
    assert cli("examples", "fruit", "town").out.split() == ["fruit.aps", "fruit.csv", "town.csv"]
    copied, kept = ap.read_table("fruit.csv"), ap.load("fruit.aps").table("fruit")
    assert (copied.columns, copied.rows) == (kept.columns, kept.rows)
