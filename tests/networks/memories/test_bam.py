import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import apstudio as ap
from apstudio.networks.memories import cue, imprint
from apstudio.networks.memories.summary import make_report

PAIRS = {"first": ("101010", "1100"), "second": ("111000", "1010")}


def signs(seed, *shape):
    return np.random.default_rng(seed).choice(np.array([-1, 1], np.int8), shape)


def project_with(a, b, **options):
    project = ap.Project(program="def main():\n    return settle(M)\n")
    project.add("M", "bam", neurons=a, neurons_b=b, **options)
    return project


@pytest.fixture
def textbook():
    return ap.Simulation(project_with(6, 4, coding="bits", patterns=PAIRS))


def test_the_textbook_weights_and_energies(textbook):
    rows = [[2, 0, 0, -2], [0, -2, 2, 0], [2, 0, 0, -2], [-2, 0, 0, 2], [0, 2, -2, 0], [-2, 0, 0, 2]]
    assert textbook.weights("M").tolist() == rows
    for name in PAIRS:
        textbook.tick(cue("M", name), cue("M", name, side="b"))
        assert (textbook.energy("M"), textbook.outcome("M")) == (-6, ("pattern", name))


def test_the_textbook_cue_reaches_the_second_pair_by_half_steps(textbook):
    textbook.tick(cue("M", [0, 1, 1, 0, 0, 0]))
    textbook.tick()
    assert [textbook.states("M", side).tolist() for side in "ab"] == [[0, 1, 1, 0, 0, 0], [1, 0, 1, 0]]
    assert textbook.energy("M") == -4
    assert [textbook.explain("M", neuron).sum for neuron in range(5, 10)] == [None, 2, -2, 2, -2]
    assert (textbook.run(), textbook.outcome("M")) == ("stable", ("pattern", "second"))
    assert textbook.states("M").tolist() == [1, 1, 1, 0, 0, 0]


@pytest.mark.parametrize(
    ("count", "share", "tolerance"),
    [(25, 0.999, 0.01), (51, 0.995, 0.015), (73, 0.88, 0.05), (102, 0.3, 0.06)],
)
def test_the_share_of_stable_pairs(count, share, tolerance):
    """Eight memories each; the tolerance is about three standard deviations."""
    unstable = 0
    for seed in range(8):
        sim = ap.Simulation(project_with(1024, 1024))
        sim.store("M", signs(seed, count, 2, 1024))
        unstable += len(sim.unstable("M"))
    assert 1 - unstable / (8 * count) == pytest.approx(share, abs=tolerance)


def test_the_capacity_is_that_of_the_smaller_layer():
    assert round(make_report(ap.Simulation(project_with(4000, 1024)), "M").capacity) == 51


@given(st.sampled_from(["signs", "bits"]), st.integers(1, 12), st.integers(1, 12), st.integers(0, 999))
def test_the_energy_never_rises_and_recall_comes_to_rest(coding, a, b, seed):
    sim = ap.Simulation(project_with(a, b, coding=coding))
    sim.store("M", signs(seed, 5, a + b))
    sim.tick(cue("M", signs(seed + 1, b), side="b"))
    for _half_step in range(5):
        before = sim.energy("M")
        sim.tick()
        assert sim.energy("M") == -(sim.states("M") @ sim.weights("M") @ sim.states("M", "b")) <= before
    assert sim.run() == "stable"


def test_a_batch_is_recalled_from_either_side():
    a, b = signs(0, 3, 90), signs(1, 3, 60)
    sim = ap.Simulation(project_with(90, 60))
    sim.store("M", zip(a, b, strict=True))
    assert (sim.recall("M", [a[0], b[1], (None, b[2])], clocks=4) == np.hstack([a, b])).all()
    with pytest.raises(ap.Error, match="7 values, but the layers of “M” have 90 and 60"):
        sim.recall("M", [a[0, :7]])
    with pytest.raises(ap.Error, match="every neuron"):
        sim.store("M", a)


@pytest.mark.parametrize("opens", ["gated", "always"])
def test_a_hopfield_net_cleans_a_cue_for_a_layer(opens):
    a, b = signs(0, 3, 60), signs(1, 3, 90)
    project = project_with(60, 90)
    project.add("H", "hopfield", neurons=90, patterns={"clean": b[1]})
    with pytest.raises(ap.Error, match="gives 90 signs, but “M” takes 60 signs"):
        project.link("H", "M.a")
    project.link("H", "M.b", open=opens)
    sim = ap.Simulation(project)
    sim.tick(*(imprint("M", number, a[number], b[number]) for number in range(3)))
    sim.tick(cue("H", "clean", noise=0.4))
    sim.tick()
    sim.tick(ap.send("H", "M"))
    cause = sim.explain("M", 65).causes[0]
    assert (cause.node, cause.neuron, cause.clock) == ("H", 5, 3)
    assert (sim.run(), sim.outcome("M")) == ("stable", ("pattern", "1"))


@pytest.mark.parametrize("action", [ap.hold("M"), imprint("M", "again")])
def test_a_clock_without_recall_keeps_the_answer_to_a_link_that_stays_open(action):
    project = project_with(6, 4, patterns=PAIRS)
    project.add("H", "hopfield", neurons=6)
    project.link("H", "M.a", open="always")
    sim = ap.Simulation(project)
    sim.tick(cue("H", sim.pattern("M", "first")))
    sim.tick(clocks=2)
    sim.tick(action)
    assert (sim.outcome("M"), sim.explain("M", 7).reason) == (("pattern", "first"), "held")


def test_a_layer_drives_a_hopfield_net_and_an_inhibitory_link_inverts():
    project = project_with(6, 4, patterns=PAIRS)
    project.add("H", "hopfield", neurons=4)
    project.link("M.b", "H", effect="inhibit")
    sim = ap.Simulation(project)
    sim.tick(cue("M", "first", side="b"))
    sim.tick(ap.inhibit("M", "H"), ap.hold("M"))
    assert sim.states("H").tolist() == [-1, -1, 1, 1]
    assert (sim.explain("H", 1).causes[0].neuron, sim.explain("M", 0).reason) == (7, "held")
    sim.tick(ap.reset("M"))
    assert sim.outcome("M") == ("silent", None)
