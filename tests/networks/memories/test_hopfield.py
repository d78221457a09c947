import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import apstudio as ap
from apstudio.networks.memories import cue, imprint

RULES = ["hebb", "pattern", "projection", "continuous"]
UPDATING = ["synchronous", "asynchronous"]


def signs(seed, *shape):
    return np.random.default_rng(seed).choice(np.array([-1, 1], np.int8), shape)


def net(kept, **options):
    project = ap.Project(program="def main():\n    return settle(H)\n")
    project.add("H", "hopfield", neurons=len(kept[0]), **options)
    sim = ap.Simulation(project)
    sim.store("H", kept)
    return sim


def textbook_weights(rule, patterns):
    x = patterns.astype(float)
    if rule == "projection":
        return np.linalg.pinv(x) @ x
    return x.T @ x - (len(x) * np.eye(x.shape[1]) if rule == "hebb" else 0)


@given(st.sampled_from(RULES[:3]), st.integers(2, 200), st.integers(1, 150), st.integers(0, 999))
def test_a_synchronous_clock_is_the_sign_of_the_sums_and_zero_keeps_the_state(rule, n, count, seed):
    patterns, cues = signs(seed, count, n), signs(seed + 1, 8, n)
    cues[4:, n // 2 :] = 0
    sim, weights = net(patterns, rule=rule), textbook_weights(rule, patterns)
    assert np.allclose(sim.weights("H"), weights)
    expected = cues
    for clocks in range(1, 12):
        sums = (expected @ weights).round(7)
        expected = np.where(sums == 0, expected, np.sign(sums))
        assert (sim.recall("H", cues, clocks) == expected).all()
    sim.tick(cue("H", cues[0]))
    assert sim.energy("H") == pytest.approx(-cues[0] @ weights @ cues[0] / 2, abs=1e-9)


@given(st.sampled_from(RULES), st.integers(2, 40), st.integers(1, 30), st.floats(0, 0.9), st.integers(0, 999))
def test_the_energy_never_rises_one_at_a_time(rule, n, count, erase, seed):
    sim = net(signs(seed, count, n), rule=rule, updating="asynchronous")
    sim.tick(cue("H", signs(seed + 1, n), erase=erase))
    for _sweep in range(6):
        before = sim.energy("H")
        sim.tick()
        assert sim.energy("H") <= before + 1e-9 * (1 + abs(before))


@pytest.mark.parametrize(("load", "printed"), [(0.105, 0.001), (0.37, 0.05)])
def test_the_share_of_bits_that_one_step_flips(load, printed):
    patterns = signs(1, round(2000 * load), 2000)
    expected = math.erfc(math.sqrt(1 / (2 * load))) / 2
    assert expected == pytest.approx(printed, rel=0.02)
    # About 420 flips at the lower load: three standard deviations are 15%.
    assert (net(patterns).recall("H", patterns) != patterns).mean() == pytest.approx(expected, rel=0.15)


@pytest.mark.parametrize("updating", UPDATING)
@pytest.mark.parametrize(
    ("load", "share", "tolerance"),
    [(0.10, 1, 0.01), (0.138, 0.95, 0.06), (0.16, 0.67, 0.15), (0.2, 0.05, 0.08)],
)
def test_recall_collapses_near_the_critical_load(updating, load, share, tolerance):
    """The published shares are themselves samples, and nets differ by about 0.05 near the collapse."""
    good = []
    for seed in range(3):
        patterns = signs(seed, round(1000 * load), 1000)
        reached = net(patterns, updating=updating).recall("H", patterns[:60], clocks=60)
        good += list((reached * patterns[:60]).mean(axis=1) > 0.9)
    assert np.mean(good) == pytest.approx(share, abs=tolerance)


def test_projection_keeps_all_correlated_patterns_and_hebb_at_most_one():
    patterns = signs(0, 40) * np.where(np.random.default_rng(1).random((30, 40)) < 0.15, -1, 1)
    assert net(patterns, rule="projection").unstable("H") == []
    assert len(net(patterns).unstable("H")) >= 29


def test_the_continuous_rule_rests_where_its_equation_says():
    patterns = signs(3, 3, 100)
    sim = net(patterns, rule="continuous", alpha=1, final_alpha=40)
    sim.tick(cue("H", "#2", noise=0.2))
    assert (sim.run(), sim.outcome("H")) == ("stable", ("pattern", "#2"))
    x = sim.states("H")
    pull = patterns @ x @ patterns
    assert np.abs(pull - 2 * 40 * (x**2 - 1) * x).max() < 0.01 * np.abs(pull).max()
    assert sim.energy("H") == pytest.approx(-np.sum((patterns @ x) ** 2) / 2 + 20 * np.sum((x**2 - 1) ** 2))


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("updating", UPDATING)
def test_every_variant_mends_noise_and_erasure_and_knows_the_inverse(rule, updating):
    patterns = signs(5, 4, 200)
    sim = net(patterns, rule=rule, updating=updating)
    assert sim.outcome("H") == ("silent", None)
    for damage, kind in (
        ({"noise": 0.2}, "pattern"),
        ({"erase": 0.6}, "pattern"),
        ({"noise": 0.9}, "inverse"),
    ):
        sim.tick(cue("H", "#3", **damage))
        assert sim.outcome("H") == ("moving", None)
        assert (sim.run(), sim.outcome("H")) == ("stable", (kind, "#3"))
    noisy = [sim.corrupt(each, 0.1, 0.1) for each in patterns]
    assert (sim.recall("H", noisy, clocks=10**9) == patterns).all()


def test_all_at_once_can_cycle_and_one_at_a_time_cannot():
    sim = net([[1, -1]])
    sim.tick(cue("H", [1, 1]))
    assert (sim.run(), sim.outcome("H")) == ("cycle", ("cycle", None))
    for clocks in (1, 2, 3, 4, 10**9, 10**9 + 1):
        assert sim.recall("H", [[1, 1], [1, -1]], clocks).tolist() == [[(-1) ** (clocks % 2)] * 2, [1, -1]]
    sim = net([[1, -1]], updating="asynchronous")
    sim.tick(cue("H", [1, 1]))
    assert sim.run() == "stable"


@pytest.mark.parametrize("rule", RULES[:3])
@pytest.mark.parametrize("updating", UPDATING)
def test_why_gives_the_sum_that_decided(rule, updating):
    sim = net(signs(2, 7, 30), rule=rule, updating=updating)
    sim.tick(cue("H", "#1", noise=0.4))
    assert "“#1”, with 40% noise" in str(sim.explain("H", 0))
    before = sim.states("H")
    sim.tick()
    for neuron, value in enumerate(sim.states("H")):
        why = sim.explain("H", neuron)
        assert value == (np.sign(why.sum) or before[neuron])
        cause = why.causes[-1]
        assert f"was {1 if sim.explain('H', cause.neuron, cause.clock).fired else -1}," in cause.text


def test_lessons_step_back_are_saved_and_cost_little_history(tmp_path):
    patterns = signs(0, 20, 4000)
    sim = net(patterns[:1], patterns={"drawn": patterns[1]})
    began = sim.engine.history.size
    for number, row in enumerate(patterns[2:]):
        sim.tick(cue("H", row))
        sim.tick(imprint("H", f"p{number}"))
    assert sim.engine.history.size - began < 4000**2 / 16
    sim.back(1)
    assert sim.memorized("H")[-1] == "p16"
    sim.tick(imprint("H", "p0", -patterns[2]))
    ap.save(sim, tmp_path / "net.aps")
    sim = ap.resume(tmp_path / "net.aps")
    assert sim.memorized("H")[:4] == ["drawn", "#2", "p0", "p1"]
    assert (sim.pattern("H", "p0") == -patterns[2]).all()
    sim.tick(ap.forget("H"))
    assert sim.memorized("H") == ["drawn"]


def test_a_change_of_rule_keeps_what_was_learned():
    sim = net(signs(0, 2, 50), rule="continuous")
    sim.tick(cue("H", "#1", 0.1))
    sim.tick()
    project = sim.project.copy()
    project.edit("H", rule="projection")
    sim.edit(project)
    assert (sim.run(), sim.outcome("H")) == ("stable", ("pattern", "#1"))


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("updating", UPDATING)
def test_an_empty_net_keeps_its_cue(rule, updating):
    project = ap.Project()
    project.add("H", "hopfield", neurons=3, rule=rule, updating=updating)
    sim = ap.Simulation(project)
    assert sim.recall("H", [[1, -1, 1]], 2).tolist() == [[1, -1, 1]]
    assert (sim.recall("H", []).shape, sim.unstable("H"), sim.best("H")) == ((0, 3), [], None)


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda sim: sim.store("H", [[1, 0, 1]]), r"2 \* x - 1"),
        (lambda sim: sim.store("H", [[1, -1]]), "2 values, but there are 3 neurons"),
        (lambda sim: sim.store("H", [1, -1, 1]), "one row for each"),
        (lambda sim: sim.store("H", [[1, -1, 1], [1]]), "all of one length"),
        (lambda sim: sim.recall("H", [[1, 0.5, 1]]), "not 0.5"),
        (lambda sim: sim.recall("H", [[1, np.nan, 257]]), "not nan"),
        (lambda sim: sim.corrupt(np.array(1)), "rows of the numbers"),
        (lambda sim: sim.tick(cue("H", np.array(1))), "must be text"),
        (lambda sim: sim.tick(cue("H", "#11")), "Did you mean “#1”"),
        (lambda sim: sim.tick(cue("H", "#1", noise=20)), "from 0 to 1"),
        (lambda sim: sim.tick(cue("H", "#1", side="b")), "just one layer"),
        (lambda sim: sim.tick(imprint("H", "blank")), "unknown"),
        (lambda sim: sim.tick(imprint("H", "", [1, 1, 1])), "Give the pattern a name"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(attempt, cause):
    sim = net([[1, 1, -1]])
    with pytest.raises(ap.Error, match=cause):
        attempt(sim)
    assert (sim.clock, sim.memorized("H")) == (0, ["#1"])
