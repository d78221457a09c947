import re
from pathlib import Path

import apstudio as ap
from apstudio.networks.maps import map_of

MANUAL = (Path(__file__).parents[3] / "docs" / "maps.md").read_text("utf-8")


def example(language):
    return re.search(f"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1]


def test_the_python_example_runs():
    names = {}
    exec(example("python"), names)
    assert names["runs"].outcomes == ["stable"] * 3


def test_the_file_example_loads(tmp_path):
    (tmp_path / "farm.aps").write_text("format = 1\n" + example("toml"), "utf-8")
    assert map_of(ap.load(tmp_path / "farm.aps").node("Farm")).infer(clamp="Wet").levels["Crops"] > 0.6
