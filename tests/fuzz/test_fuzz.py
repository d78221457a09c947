"""The first seeds of each target. `python -m tests.fuzz` tries more."""

import pytest

import apstudio as ap
from apstudio.model.kinds import KINDS
from tests.fuzz.targets import PROJECT, TARGETS, try_seed

SEEDS = {"project": 150, "state": 80, "table": 150, "maps": 150, "program": 400}


def test_the_project_to_damage_has_every_kind():
    project = ap.load(PROJECT)
    built_in = {name for name, kind in KINDS.items() if (kind.behaviour or "apstudio").startswith("apstudio")}
    assert {node.kind.name for node in project.nodes} == built_in
    assert [problem for problem in ap.validate(project) if problem.severity == "error"] == []


@pytest.mark.parametrize("name", TARGETS)
def test_each_input_is_taken_or_refused_with_its_place(name, tmp_path):
    outcomes = set()
    for seed in range(SEEDS[name]):
        print("seed", seed)
        outcomes.add(try_seed(TARGETS[name], seed, tmp_path))
    assert outcomes == {True, False}
