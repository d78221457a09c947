import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import apstudio as ap
from tests.runtime import reference
from tests.runtime.random_runs import as_actions, random_clock, random_project, synapses


@settings(max_examples=150)
@given(st.integers(0, 2**32))
def test_random_structures_follow_the_plain_reading_of_the_rules(seed):
    rng = np.random.default_rng(seed)
    project = random_project(rng)
    sim, plain = ap.Simulation(project, on_warning=None), reference.Reference(project)
    memories = [node.id for node in project.nodes if node.kind.name == "associative"]
    for _ in range(25):
        clock, repeats = random_clock(rng, project), int(rng.choice([1, 1, 1, 3]))
        sim.tick(*as_actions(clock), clocks=repeats)
        for _ in range(repeats):
            before = dict(plain.q)
            plain.tick(clock)
        for node, output in plain.q.items():
            assert sim.active(node).tolist() == np.flatnonzero(output).tolist()
            assert sim.changed(node) == (output != before[node]).any()
        assert [sim.threshold(node) for node in memories] == [plain.thresholds[node] for node in memories]
    for node in memories:
        assert (synapses(sim, node) == plain.w[node]).all()


@settings(max_examples=40)
@given(st.sampled_from([5, 64, 130, 1000]), st.integers(0, 2**32), st.integers(1, 3))
def test_batches_follow_the_plain_reading_too(n, seed, clocks):
    rng = np.random.default_rng(seed)
    m = int(rng.integers(1, n // 4 + 2))
    project = ap.Project(neurons=n, assembly=m)
    project.add("AF", "associative")
    sim, w, nothing = ap.Simulation(project), np.zeros((n, n), bool), np.zeros(n, bool)
    patterns = rng.integers(0, n, (12, m))
    cues = [rng.integers(0, n, rng.integers(0, n)).tolist() for _ in range(6)] + [
        row[: m // 2] for row in patterns
    ]
    sim.store("AF", patterns)
    for pattern in patterns:
        w[np.ix_(pattern, pattern)] = True
    for cue, result in zip(cues, sim.recall("AF", cues, clocks), strict=True):
        q = np.isin(np.arange(n), cue)
        for _ in range(clocks):
            q = reference.recall(w, q, nothing, nothing, m)[0]
        assert result.tolist() == np.flatnonzero(q).tolist()
    assert (sim.clock, sim.count("AF")) == (0, 0)


@pytest.fixture
def gatherer():
    project = ap.Project()
    project.add("CU", "coder")
    project.add("BF", "buffer")
    project.link("CU", "BF")
    return ap.Simulation(project)


def test_check_values_of_masks(gatherer):
    assert gatherer.mask("round")[:5].tolist() == [22, 298, 346, 671, 679]
    assert gatherer.mask("круглый")[:5].tolist() == [28, 110, 129, 219, 233]
    assert gatherer.mask("круглыи\N{COMBINING BREVE}").tolist() == gatherer.mask("круглый").tolist()
    assert [1 + shift for shift in reference.draws("1:thin:0", 16383, 5)] == [3100, 12891, 4900, 11038, 6246]


@pytest.mark.parametrize(
    ("names", "united", "lowest", "total"),
    [
        (["round", "leather outside", "rubber inside"], 383, [119, 255, 330, 789, 1200], 1_044_204),
        ([f"x{number}" for number in range(30)], 3430, [42, 57, 163, 188, 257], 1_036_359),
    ],
)
def test_check_values_of_normalization(gatherer, names, united, lowest, total):
    gatherer.tick(ap.present("CU", *names))
    assert gatherer.count("BF") == united
    gatherer.tick(ap.normalize("BF"))
    kept = gatherer.active("BF")
    assert (len(kept), kept[:5].tolist(), kept.sum()) == (128, lowest, total)


@pytest.mark.parametrize("reinforcement", [0.1, 0.5, 0.9])
def test_reinforcement_is_the_share_of_synapses_changed(reinforcement):
    project = ap.Project(neurons=1000, assembly=200)
    project.add("AF", "associative")
    sim = ap.Simulation(project)
    sim.tick(ap.force("AF", range(200)))
    with_hold = ap.hold("AF")
    sim.tick(ap.learn("AF", reinforcement), with_hold)
    assert synapses(sim, "AF").sum() / 200**2 == pytest.approx(reinforcement, abs=0.01)
    sim.tick(ap.learn("AF", -reinforcement), with_hold)
    assert synapses(sim, "AF").sum() / 200**2 == pytest.approx(reinforcement * (1 - reinforcement), abs=0.01)
