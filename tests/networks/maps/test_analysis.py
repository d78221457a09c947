import numpy as np
import pytest

import apstudio as ap
from apstudio.networks.maps import Recipe
from apstudio.networks.maps.structure import feedback_loops, metrics
from apstudio.networks.maps.what_if import compare, confidence, influences

FARM = ap.CognitiveMap.from_links(
    [("Rain", "Crops", 0.8), ("Crops", "Price", -0.5), ("Price", "Crops", 0.25), ("Price", "Hunger", 1)],
    ["Moon"],
    recipe=Recipe(squash="tanh"),
)


def numbered(weights):
    return ap.CognitiveMap(map(str, range(len(weights))), weights)


def test_metrics():
    found = metrics(FARM)
    assert (found.drivers, found.receivers, found.complexity) == (["Rain"], ["Hunger"], 1)
    assert (found.density, found.links_per_concept, found.roles[0]) == (0.2, 0.8, "unconnected")
    assert found.centrality.tolist() == pytest.approx([0, 0.8, 1.55, 1.75, 1])


def test_all_loops_are_found_with_their_signs():
    assert feedback_loops(FARM) == ([(("Crops", "Price"), -1, -0.125)], True)
    assert len(feedback_loops(numbered(np.ones((5, 5)))).found) == 89
    [ring], complete = feedback_loops(numbered(np.roll(np.eye(400), 1, axis=1)))
    assert (len(ring.concepts), complete) == (400, True)


def test_of_too_many_loops_the_shortest_are_given():
    found, complete = feedback_loops(numbered(1 - np.eye(30)), most=500)
    assert not complete
    assert np.bincount([len(loop.concepts) for loop in found]).tolist() == [0, 0, 435, 65]


def test_what_moves_a_concept_most():
    found = influences(FARM, "hunger")
    assert [each.concept for each in found] == ["Price", "Crops", "Rain"]
    assert found[0].effect == pytest.approx(2 * np.tanh(1))
    assert found[2].effect < 0
    assert [each.effect for each in influences(FARM, "Hunger", {"Price": 1})][1:] == [0, 0]


def test_a_cycle_is_compared_as_a_swing_and_only_where_it_swings():
    cognitive_map = ap.CognitiveMap.from_links([("A", "B", 1), ("B", "B", -2), ("A", "C", 1)])
    effect = compare(cognitive_map, {"on": {"A": 1}}).scenarios["on"]
    assert effect.run.outcome == "cycle"
    assert (effect.least.tolist(), effect.greatest.tolist()) == ([0, -1, 1], [0, 1, 1])


def test_resampling_doubts_only_what_experts_dispute():
    experts = [ap.CognitiveMap.from_links([("A", "Sure", 1), ("A", "Moot", sign)]) for sign in (1, 1, -1)]
    found = confidence(ap.merge_maps(experts), {"A": 1}, panels=400)
    assert (found.low.tolist(), found.high.tolist()) == ([0, 1, -1], [0, 1, 1])
    assert found.agreement.tolist() == pytest.approx([1, 1, 20 / 27], abs=0.06)
    with pytest.raises(ap.Error, match="two or more experts"):
        confidence(FARM, {"Rain": 1})


@pytest.mark.parametrize(
    ("recipe", "loop"),
    [(Recipe(squash="sigmoid"), 1), (Recipe(squash="tanh", start=1), 0.9), (Recipe(start=1), -1)],
    ids=["settles quickly", "settles slowly", "swings"],
)
def test_a_concept_that_no_clamp_reaches_is_unchanged(recipe, loop):
    links = [("A", "B", 1), ("B", "B", 3 if recipe.squash == "sigmoid" else 0.99), ("Apart", "Apart", loop)]
    cognitive_map = ap.CognitiveMap.from_links(links, recipe=recipe)
    effect = compare(cognitive_map, {"low": {"A": -1}}).scenarios["low"]
    assert effect.change[1] < 0
    assert effect.change[2] == effect.least[2] == effect.greatest[2] == 0


def test_a_change_within_the_tolerance_is_zero():
    cognitive_map = ap.CognitiveMap.from_links(
        [("A", "Faint", 1e-6), ("A", "Slight", 1e-4)], recipe=FARM.recipe
    )
    effect = compare(cognitive_map, {"on": {"A": 1}}).scenarios["on"]
    for changes in (effect.change, effect.least, effect.greatest):
        assert changes.tolist() == [0, 0, pytest.approx(1e-4)]
    assert influences(cognitive_map, "Faint") == [("A", 0, True)]


def test_a_path_through_a_clamp_moves_nothing():
    links = [("A", "Gate", 1), ("Gate", "End", 0.01), ("End", "End", 0.9), ("A", "Slow", 0.0001)]
    cognitive_map = ap.CognitiveMap.from_links(
        [*links, ("Slow", "Slow", 1)], recipe=Recipe(squash="tanh", start=1)
    )
    found = {each.concept: each.effect for each in influences(cognitive_map, "End", {"Gate": 0})}
    assert found["A"] == 0 < found["Gate"]


@pytest.mark.parametrize("seed", range(3))
def test_panels_never_all_agree_on_an_interval_that_spans_zero(seed):
    chance = np.random.default_rng(seed)
    drawn = chance.random((12, 12)) < 0.12
    experts = [numbered(drawn * chance.uniform(-1, 1, (12, 12))) for _expert in range(5)]
    cognitive_map = ap.merge_maps(experts, "mean").replace(recipe=Recipe(squash="sigmoid", start=1))
    found = confidence(cognitive_map, {"0": 1}, panels=60)
    assert (found.agreement[(found.low < 0) & (found.high > 0)] < 1).all()
    figures = np.abs([found.change, found.low, found.high])
    assert (figures[figures > 0] > cognitive_map.recipe.tolerance).all()
