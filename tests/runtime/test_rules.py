import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import apstudio as ap
from tests.runtime import reference
from tests.runtime.random_runs import as_actions, random_clock, random_options, random_project, synapses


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
    options = project.add("AF", "associative", **random_options(rng, "associative", n)).all_options()
    sim, w, nothing = ap.Simulation(project), np.zeros((n, n), int), np.zeros(n, bool)
    patterns = rng.integers(0, n, (12, m))
    cues = [rng.integers(0, n, rng.integers(0, n)).tolist() for _ in range(6)] + [
        row[: m // 2] for row in patterns
    ]
    sim.store("AF", patterns)
    for pattern in patterns:
        w[np.ix_(pattern, pattern)] += 1
    w = w if options["synapses"] == "counting" else w > 0
    for cue, result in zip(cues, sim.recall("AF", cues, clocks), strict=True):
        q = np.isin(np.arange(n), cue)
        for _ in range(clocks):
            q = reference.recall(w, q, nothing, nothing, options["assembly"] or m, options)[0]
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


def test_counting_synapses_saturate_and_step_back():
    project = ap.Project(neurons=100, assembly=2)
    project.add("AF", "associative", synapses="counting")
    sim = ap.Simulation(project)
    sim.tick(ap.force("AF", [3, 70]))
    sim.tick(ap.learn("AF"), clocks=300)
    assert sim.synapses("AF", [3, 4], [70]).tolist() == [[255], [0]]
    assert sim.threshold("AF") == 510
    sim.tick(ap.learn("AF", -1), ap.hold("AF"), clocks=260)
    assert sim.synapses("AF", [3], [70]) == 0
    sim.seek(101)
    assert sim.synapses("AF", [3], [70]) == 100
    sim.store("AF", [[3, 70, 70]] * 200)
    assert sim.synapses("AF", [3], [70]) == 255


def test_a_large_field_stores_the_same_synapses():
    project = ap.Project(neurons=30_001, assembly=40)
    project.add("AF", "associative")
    sim, rng = ap.Simulation(project), np.random.default_rng(0)
    used = np.append(rng.choice(30_000, 299, replace=False), 30_000)
    places = rng.integers(300, size=(200, 10))
    sim.store("AF", used[places])
    expected = np.zeros((300, 300), int)
    for pattern in places:
        expected[np.ix_(pattern, pattern)] = 1
    assert (sim.synapses("AF", used, used) == expected).all()
