import numpy as np
import pytest

import apstudio as ap
from apstudio.networks.maps import MENTAL_MODELER, Recipe
from apstudio.networks.maps.editing import rename_concepts, with_weights

FARM = ap.CognitiveMap.from_links(
    [("Rain", "Crops", 0.8), ("Pests", "Crops", -0.5), ("Crops", "Price", -1)], scenarios={"Wet": {"Rain": 1}}
)


def running(cognitive_map=FARM, program="def main():\n    return settle(M, 2000)\n"):
    project = ap.Project(neurons=64, assembly=4, program=program)
    project.add("M", "map", map=cognitive_map)
    return ap.Simulation(project)


def edit(sim, cognitive_map):
    project = sim.project.copy()
    project.edit("M", map=cognitive_map)
    sim.edit(project)


@pytest.mark.parametrize("recipe", [Recipe(), MENTAL_MODELER, Recipe(squash="tanh", steepness=2)])
def test_the_clock_retraces_infer_and_settle_agrees_with_it(recipe):
    rng, outcomes = np.random.default_rng(3), set()
    for _ in range(25):
        cognitive_map = ap.CognitiveMap(list("ABCDE"), rng.uniform(-1, 1, (5, 5)), recipe=recipe)
        run, sim = cognitive_map.infer(clamp={"A": 1}), running(cognitive_map)
        sim.tick(ap.clamp("M", "A", 1))
        assert list(sim.levels("M").values()) == run.trajectory[1].tolist()
        if run.outcome != "limit":
            outcomes.add(sim.run())
            assert sim.result == run.outcome
            assert list(sim.levels("M").values()) in run.final_states.tolist()
    assert "stable" in outcomes
    assert "cycle" in outcomes or recipe == MENTAL_MODELER


def test_a_clamp_holds_until_it_is_released_and_steps_back():
    sim = running()
    sim.tick(ap.clamp("M", ["rain", "pests"]))
    sim.tick()
    assert sim.levels("M") == {"Rain": 1, "Crops": 1, "Pests": 1, "Price": -1}
    sim.tick(ap.release("M", "Rain"))
    sim.run()
    assert sim.raised("M") == ["Pests", "Price"]
    sim.seek(2)
    assert sim.level("M", "price") == -1
    sim.tick(ap.reset("M"))
    sim.tick()
    assert not any(sim.levels("M").values())


def test_a_scenario_starts_anew_but_only_once_in_a_with_block():
    sim = running(program='def main():\n    with scenario(M, "Wet"):\n        return settle(M)\n')
    sim.tick(ap.clamp("M", "Price", 1))
    assert (sim.run(), sim.levels("M")) == ("stable", FARM.infer(clamp="Wet").levels)


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([ap.clamp("M", "Rian")], "Did you mean “Rain”"),
        ([ap.scenario("M", "wet")], "Did you mean “Wet”"),
        ([ap.clamp("M", "Rain", 1), ap.clamp("M", "rain", 0)], "two different things"),
        ([ap.clamp("M", "Rain"), ap.release("M", "Rain")], "two different things"),
    ],
)
def test_a_bad_clock_changes_nothing(actions, message):
    sim = running()
    with pytest.raises(ap.ActionError, match=message):
        sim.tick(*actions)
    assert sim.clock == 0


def test_why_names_the_causes_and_each_can_be_followed():
    sim = running()
    sim.tick(ap.clamp("M", ["Rain", "Pests"]))
    sim.tick()
    [crops] = sim.explain("M", FARM.index("Price")).causes
    account = sim.explain(crops.node, crops.neuron, crops.clock)
    assert account.sum == 0.3
    assert [cause.text[:7] for cause in account.causes] == ["“Rain” ", "“Pests”"]
    rain = account.causes[0]
    assert sim.explain(rain.node, rain.neuron, rain.clock).reason == "clamped"


def test_an_edit_of_a_weight_keeps_the_clamps_and_runs_again(tmp_path):
    sim = running()
    sim.tick(ap.clamp("M", "Rain"), clocks=5)
    edit(sim, with_weights(FARM, [("Rain", "Crops", -1)]))
    assert (sim.run(), sim.level("M", "Price")) == ("stable", 1)
    ap.save(sim, tmp_path / "farm.aps")
    assert ap.resume(tmp_path / "farm.aps").levels("M") == sim.levels("M")


@pytest.mark.parametrize(
    ("cognitive_map", "rain"),
    [
        (ap.CognitiveMap.from_links(FARM.named_links(), [*FARM.concepts, "Sun"]), "Rain"),
        (ap.CognitiveMap.from_links(FARM.named_links(), FARM.concepts[::-1]), "Rain"),
        (rename_concepts(FARM, {"Pests": None}), "Rain"),
        (rename_concepts(FARM, {"Rain": "Showers"}), "Showers"),
    ],
    ids=["added", "reordered", "removed", "renamed"],
)
def test_clamps_and_levels_follow_their_concepts_through_an_edit_and_back(cognitive_map, rain, tmp_path):
    sim = running()
    sim.tick(ap.clamp("M", "Rain", 0.5), clocks=5)
    ap.save(sim, tmp_path / "farm.aps")
    for shown, name in ((cognitive_map, rain), (FARM, "Rain")):
        edit(sim, shown)
        assert (sim.level("M", name), sim.level("M", "Price")) == (0.5, -1)
        assert (sim.run(), sim.levels("M")) == ("stable", shown.infer(clamp={name: 0.5}).levels)
    edit(sim, cognitive_map)
    ap.save(sim.project, tmp_path / "farm.aps")
    resumed = ap.resume(tmp_path / "farm.aps")
    assert (resumed.run(), resumed.level("M", rain)) == ("stable", 0.5)


@pytest.mark.parametrize(
    "cognitive_map",
    [
        ap.CognitiveMap.from_links([("Tax", "Price", 1)], ["Tax", *FARM.concepts[1:]]),
        ap.CognitiveMap(list("ABCD"), FARM.weights),
    ],
)
def test_a_concept_that_takes_the_place_of_a_clamped_one_is_free(cognitive_map):
    sim = running()
    sim.tick(ap.clamp("M", "Rain"), clocks=5)
    edit(sim, cognitive_map)
    sim.run()
    assert set(sim.levels("M").values()) == {0}


def test_a_concept_without_links_keeps_its_clamp_under_a_new_name():
    sim = running(cognitive_map := ap.CognitiveMap.from_links(FARM.named_links(), ["Moon"]))
    sim.tick(ap.clamp("M", "Moon", 0.5))
    edit(sim, rename_concepts(cognitive_map, {"Moon": "Sun"}))
    assert (sim.run(), sim.level("M", "Sun")) == ("stable", 0.5)


@pytest.mark.parametrize(
    ("meanwhile", "level"),
    [
        ([], 0.5),
        ([ap.clamp("M", "Pests", 0)], 0.5),
        ([ap.release("M")], 0),
        ([ap.scenario("M")], 0),
        ([ap.reset("M")], 0),
    ],
)
def test_a_removed_concept_comes_back_clamped_unless_all_were_released(meanwhile, level, tmp_path):
    sim = running()
    sim.tick(ap.clamp("M", "Rain", 0.5), clocks=5)
    edit(sim, without := rename_concepts(FARM, {"Rain": None}))
    sim.tick(*meanwhile)
    edit(sim, rename_concepts(without, {"Price": None}))
    ap.save(sim, tmp_path / "farm.aps")
    for each in (sim, ap.resume(tmp_path / "farm.aps")):
        edit(each, FARM)
        assert (each.run(), each.levels("M")) == ("stable", FARM.infer(clamp={"Rain": level}).levels)


def test_a_clamp_outlasts_several_edits_between_two_clocks():
    sim = running()
    sim.tick(ap.clamp("M", "Rain"), clocks=5)
    edit(sim, turned := with_weights(FARM, [("Rain", "Crops", -1)]))
    edit(sim, rename_concepts(turned, {"Rain": "Flood"}))
    assert (sim.run(), sim.level("M", "Flood"), sim.level("M", "Price")) == ("stable", 1, 1)
