import pytest

import apstudio as ap
from apstudio.examples import examples, translate_series
from apstudio.simulation.testing import Suite

EXAMPLES = {path.stem: path for path in examples()}


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_shipped_project_is_clean_stable_and_passes_its_tests(name, tmp_path):
    project = ap.load(EXAMPLES[name])
    assert ap.validate(project) == []
    ap.save(project, tmp_path / "copy.aps")
    assert (tmp_path / "copy.aps").read_bytes() == EXAMPLES[name].read_bytes()
    tests = Suite(project).tests
    assert tests
    for procedure in ("main", *tests):
        sim = ap.Simulation(project)
        sim.run(procedure)
        assert sim.warnings == []


@pytest.mark.parametrize("name", EXAMPLES)
def test_its_tests_hold_for_other_seeds(name):
    project = ap.load(EXAMPLES[name])
    for seed in (2, 3):
        project.seed = seed
        for procedure in Suite(project).tests:
            ap.Simulation(project).run(procedure)


def test_only_an_example_s_own_series_are_translated(monkeypatch):
    monkeypatch.setattr("apstudio.examples._", str.upper)
    assert translate_series("Capacity", "regulated") == "REGULATED"
    assert translate_series("Capacity", "core") == "core"
    assert translate_series("My study", "regulated") == "regulated"
