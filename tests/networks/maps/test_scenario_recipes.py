import json
import math

import pytest

import apstudio as ap
from apstudio.networks.maps import what_if
from apstudio.networks.maps.files import import_pasted

B = math.tanh(0.8)
UNDER_TANH = [1, B, math.tanh(-0.6 * B)]


def imported(**settings):
    concepts = [
        {"id": "1", "name": "A", "relationships": [{"id": "2", "influence": "0.8"}]},
        {"id": "2", "name": "B", "relationships": [{"id": "3", "influence": "-0.6"}]},
        {"id": "3", "name": "C"},
    ]
    clamps = [{"id": "1", "influence": "1"}]
    scenarios = [
        {"name": "own", "concepts": clamps, "settings": settings},
        {"name": "usual", "concepts": clamps},
    ]
    return import_pasted(json.dumps({"concepts": concepts, "scenarios": scenarios}))


@pytest.fixture
def two_recipes():
    return imported(rule="kosko", squash="hyperbolic tangent", noiseThreshold=0, **{"lambda": 1}).maps[0]


def test_each_scenario_is_compared_with_the_baseline_of_its_recipe(two_recipes):
    effects = what_if.compare(two_recipes).scenarios
    assert effects["own"].change == pytest.approx([0, 0.664, -0.379], abs=1e-3)
    assert effects["usual"].change[1] == pytest.approx(0.091, abs=1e-3)
    assert two_recipes.infer(clamp="own").final == pytest.approx(UNDER_TANH)
    assert two_recipes.infer_many(["usual", "own"]).finals[1] == pytest.approx(UNDER_TANH)


def test_the_recipe_survives_saving_graphml_and_merging(two_recipes, tmp_path):
    ap.write_map(ap.merge_maps([two_recipes]), tmp_path / "a.graphml")
    project = ap.Project()
    project.add("Map", "map", map=ap.read_maps(tmp_path / "a.graphml")[0])
    ap.save(project, tmp_path / "a.aps")
    (node,) = ap.load(tmp_path / "a.aps").nodes
    assert node.options["map"].infer(clamp="own").final == pytest.approx(UNDER_TANH)


def test_the_clock_runs_a_scenario_by_its_recipe(two_recipes):
    project = ap.Project()
    project.add("Map", "map", map=two_recipes)
    sim = ap.Simulation(project)
    for name in ("own", "usual", "own"):
        sim.tick(ap.scenario("Map", name))
        sim.settle("Map")
        assert list(sim.levels("Map").values()) == pytest.approx(two_recipes.infer(clamp=name).final)


@pytest.mark.parametrize("settings", [{"squash": "relu"}, {"lambda": "steep"}, {"noiseThreshold": 0.7}])
def test_a_scenario_is_never_run_by_other_settings_than_its_own(settings):
    found = imported(**settings)
    assert list(found.maps[0].scenarios) == ["usual"]
    assert "“own” was left out" in found.notes[0]
