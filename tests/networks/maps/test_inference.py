import json

import numpy as np
import pytest

import apstudio as ap
from apstudio.networks.maps.what_if import compare

SQUASHES = {
    "trivalent": lambda x, steepness: np.sign(x),
    "bivalent": lambda x, steepness: (x > 0) * 1.0,
    "sigmoid": lambda x, steepness: 1 / (1 + np.exp(-steepness * x)),
    "tanh": lambda x, steepness: np.tanh(steepness * x),
}
RULES = {
    "kosko": lambda x, w: x @ w,
    "modified_kosko": lambda x, w: x + x @ w,
    "rescale": lambda x, w: (2 * x - 1) + (2 * x - 1) @ w,
}


def random_map(rng, count=7):
    weights = rng.integers(-8, 9, (count, count)) / 4 * (rng.random((count, count)) < 0.5)
    return ap.CognitiveMap([f"C{number}" for number in range(count)], weights)


def test_the_published_results(public_data):
    for case in json.loads((public_data / "maps" / "inference.json").read_text("utf-8")):
        cognitive_map, expected = ap.CognitiveMap(case["concepts"], case["matrix"]), case["expected"]
        recipe = {key: case[key] for key in ("rule", "squash", "steepness", "tolerance", "max_steps")}
        run = cognitive_map.infer(case["initial"], case["clamp"], **recipe)
        from_ones = cognitive_map.replace(recipe=cognitive_map.recipe.with_values(recipe | {"start": 1}))
        change = compare(from_ones, {"": case["clamp"]}).scenarios[""].change
        for key, value in expected.items():
            found = change if key == "scenario_minus_baseline" else getattr(run, key)
            np.testing.assert_allclose(found, value, rtol=0, atol=case["within"], err_msg=case["name"])


@pytest.mark.parametrize("squash", SQUASHES)
@pytest.mark.parametrize("rule", RULES)
def test_a_run_follows_the_plain_formula_and_ends_where_it_says(rule, squash):
    rng = np.random.default_rng(1)
    for _ in range(40):
        cognitive_map, initial = random_map(rng), rng.integers(-1, 2, 7)
        run = cognitive_map.infer(initial, {"C0": 0, "C1": 1}, rule=rule, squash=squash, steepness=2)
        states = run.trajectory
        following = SQUASHES[squash](RULES[rule](states[:-1], cognitive_map.weights), 2)
        following[:, :2] = 0, 1
        np.testing.assert_allclose(states[1:], following, atol=1e-13)
        assert states[0].tolist() == [0, 1, *initial[2:]]
        assert np.array_equal(states[-1], run.final)
        moves = np.abs(np.diff(states, axis=0)).max(axis=1)
        assert (moves[:-1] > 1e-5).all()
        assert (moves[-1] <= 1e-5) == (run.outcome == "stable")
        if run.outcome == "cycle":
            assert np.abs(run.cycle[0] - run.final).max() <= 1e-5
        if squash.endswith("valent"):
            assert len({tuple(state) for state in states}) == run.steps
            assert np.array_equal(states[-1 - run.period], run.final)


@pytest.mark.parametrize(
    ("weight", "most", "outcome"),
    [
        (-0.5, 1000, "stable"),
        (-0.99, 2000, "stable"),
        (-0.99, 500, "limit"),
        (-1, 5000, "limit"),
        (-1.01, 1000, "cycle"),
        (-2, 12, "cycle"),
    ],
)
def test_a_swing_that_is_dying_away_is_no_cycle(weight, most, outcome):
    run = ap.CognitiveMap(["A"], [[weight]]).infer([1], squash="tanh", max_steps=most)
    assert (run.outcome, len(run.cycle)) == (outcome, 2 * (outcome == "cycle"))


def test_a_cycle_that_closes_after_the_limit_is_a_limit():
    ring = ap.CognitiveMap(list("ABCDE"), np.roll(np.eye(5), 1, axis=1))
    assert [ring.infer({"A": 1}, max_steps=most).outcome for most in (4, 5)] == ["limit", "cycle"]
    assert ring.infer({"A": 1}, max_steps=4).final.tolist() == [0, 0, 0, 0, 1]


def test_causes_that_cancel_leave_a_concept_undetermined():
    cognitive_map = ap.CognitiveMap.from_links([("A", "Z", 0.1), ("B", "Z", 0.2), ("C", "Z", -0.3)])
    assert cognitive_map.infer(clamp=dict.fromkeys("ABC", 1)).levels["Z"] == 0


def test_concepts_without_causes_can_be_frozen():
    cognitive_map = ap.CognitiveMap.from_links([("A", "B", 1)])
    assert cognitive_map.infer([1, 0]).final.tolist() == [0, 0]
    assert cognitive_map.infer([1, 0], freeze_drivers=True).final.tolist() == [1, 1]


def test_a_batch_equals_its_single_runs():
    cognitive_map = random_map(np.random.default_rng(2)).replace(scenarios={"named": {"c3": -1}})
    scenarios = [{}, "named", *({name: 1, "C6": 1} for name in cognitive_map.concepts)]
    for scenario, run in zip(scenarios, cognitive_map.infer_many(scenarios, squash="tanh"), strict=True):
        single = cognitive_map.infer(clamp=scenario, squash="tanh")
        assert (run.steps, run.outcome, run.levels) == (single.steps, single.outcome, single.levels)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"clamp": {"Rian": 1}}, "Did you mean “Rain”"),
        ({"clamp": {"Rain": "much"}}, "must be a number"),
        ({"clamp": {"Rain": float("nan")}}, "finite"),
        ({"clamp": {"Rain": 1, "rain": 0}}, "two different levels"),
        ({"clamp": ["Rain"]}, "levels by concept"),
        ({"clamp": "Wet"}, "no scenario"),
        ({"initial": [1]}, "2 numbers"),
        ({"squash": "sigmod"}, "Did you mean “sigmoid”"),
        ({"steps": 3}, "Did you mean"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ap.Error, match=message):
        ap.CognitiveMap.from_links([("Rain", "Crops", 1)]).infer(**arguments)


@pytest.mark.parametrize(
    ("concepts", "weights", "message"),
    [
        (["A", " a"], None, "Two concepts"),
        (["A", ""], None, "needs a name"),
        (["A", "B"], [[0, 1]], "2 by 2"),
        (["A", "B"], [[0, 1], [1]], "2 by 2"),
        (["A"], [[np.inf]], "finite"),
    ],
)
def test_bad_maps_are_refused(concepts, weights, message):
    with pytest.raises(ap.Error, match=message):
        ap.CognitiveMap(concepts, weights)
