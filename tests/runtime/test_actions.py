from types import SimpleNamespace

import numpy as np
import pytest

import apstudio as ap


@pytest.fixture
def sim():
    project = ap.Project(neurons=4096, assembly=64)
    for node, kind in [("CU", "coder"), ("AF", "associative"), ("BF", "buffer")]:
        project.add(node, kind)
    project.link("CU", "AF")
    project.link("AF", "BF", shift=1)
    project.link("AF", "BF", shift="cross")
    return ap.Simulation(project)


def teach(sim, *names, **options):
    for name in names:
        sim.tick(ap.present("CU", name))
        sim.tick(ap.learn("AF", **options))


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([ap.learn("BF")], "learn does not suit “BF”"),
        ([ap.learn("AFF")], "Did you mean “AF”"),
        ([ap.learn("AF"), ap.learn("AF", 0.5)], "two different ways"),
        ([ap.forget("AF"), ap.learn("AF")], "cannot both forget and learn"),
        ([ap.send("BF", "AF")], "No excitatory link"),
        ([ap.inhibit("AF", "BF")], "No inhibitory link"),
        ([ap.send("AF", "BF")], "Choose one with shift"),
        ([ap.send("AF", "BF", shift=2)], "Their shifts are: 1, 'cross'"),
        ([ap.force("AF", [4096])], "no neuron 4096"),
        (["learn"], "tick takes actions"),
    ],
)
def test_a_bad_clock_is_refused_before_anything_changes(sim, actions, message):
    with pytest.raises(ap.Error, match=message):
        sim.tick(ap.present("CU", "round"), *actions)
    assert (sim.clock, sim.count("AF"), sim.names("AF", 0)) == (0, 0, [])


@pytest.mark.parametrize(
    "make",
    [
        lambda: ap.learn("AF", 1.5),
        lambda: ap.learn("AF", float("nan")),
        lambda: ap.learn("AF", "ball"),
        lambda: ap.force("AF", [-1]),
        lambda: ap.force("AF", [0.5]),
        lambda: ap.force("AF", [2**70]),
        lambda: ap.force("AF", "round"),
        lambda: ap.present("CU", ["a", "b"]),
        lambda: ap.present("CU", "a", part=2),
        lambda: ap.send("AF", "BF", shift="half"),
    ],
)
def test_bad_arguments_are_errors(make):
    with pytest.raises(ap.Error):
        make()


def test_a_crossed_link_answers_to_half_the_field(sim):
    sim.tick(ap.force("AF", [0, 4000]))
    sim.tick(ap.send("AF", "BF", shift=2048))
    assert sim.active("BF").tolist() == [1952, 2048]


def test_a_noisy_part_is_completed(sim):
    teach(sim, "round", "oval")
    sim.tick(ap.reset("AF"))
    sim.tick(ap.present("CU", "round", part=0.5, noise=0.25))
    assert (sim.count("AF"), sim.overlap("AF", "round")) == (32, 24 / 64)
    sim.tick()
    assert sim.active("AF").tolist() == sim.mask("round").tolist()


def test_the_beginners_mistakes_are_warned_of(sim):
    with pytest.warns(ap.RunWarning, match="nothing active"):
        sim.tick(ap.present("CU", "round"), ap.learn("AF"))
    with pytest.warns(ap.RunWarning, match="in the clock that brings a pattern"):
        sim.tick(ap.present("CU", "oval"), ap.learn("AF"))
    assert [problem.node for problem in sim.warnings] == ["AF", "AF"]


def test_a_label_stands_before_a_mask_only_in_its_own_field(sim):
    teach(sim, "round")
    teach(sim, "oval", label="round")
    sim.tick(ap.force("BF", sim.active("AF")))
    assert (sim.overlap("AF", "round"), sim.best("AF"), sim.names("AF")) == (1, "oval", ["oval", "round"])
    assert (sim.overlap("BF", "round") < 0.2, sim.names("BF")) == (True, ["oval"])
    assert sim.overlap("BF", "AF") == 1
    sim.tick(ap.forget("AF"), ap.hold("AF"))
    assert sim.names("AF") == ["oval"]


def test_a_label_follows_its_latest_assembly(sim):
    for number in range(20):
        teach(sim, f"thing {number}", label="latest")
        assert sim.names("AF") == ["latest", f"thing {number}"]


def test_best_needs_one_half(sim):
    sim.tick(ap.present("CU", "round", part=0.5))
    assert sim.best("AF") == "round"
    sim.tick(ap.present("CU", "round", part=0.48))
    assert sim.best("AF") is None


def test_the_same_output_gets_a_new_answer_once_more_names_are_known(sim):
    sim.tick(ap.force("BF", sim.mask("round")))
    assert sim.names("BF") == []
    sim.tick(ap.present("CU", "round"))
    assert (sim.names("BF"), sim.best("BF")) == (["round"], "round")


def test_chance_steps_back_with_the_run(sim):
    sim.tick()
    first, second = sim.sample(range(1000), 5), sim.noisy(sim.mask("round"), 0.25)
    assert len(second) == 64
    assert np.isin(second, sim.mask("round")).sum() == 48
    sim.back()
    sim.tick()
    assert sim.sample(range(1000), 5) == first != sim.sample(range(1000), 5)


@pytest.mark.parametrize("cues", [[[4096]], [1, 2], [[0.5]], np.zeros((2, 2)), "ab", None, np.array([[-1]])])
def test_bad_batches_are_errors(sim, cues):
    with pytest.raises(ap.Error):
        sim.store("AF", cues)
    with pytest.raises(ap.Error):
        sim.recall("AF", cues)


def test_a_batch_large_enough_for_threads_recalls_every_pattern(sim):
    rng = np.random.default_rng(0)
    patterns = np.sort([rng.choice(4096, 64, replace=False) for _ in range(800)])
    sim.store("AF", patterns)
    assert (np.array(sim.recall("AF", patterns[:, 4:])) == patterns).all()


def test_what_cannot_fit_in_memory_is_refused_with_its_size(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=2e9))
    project = ap.Project(neurons=100_000, program="def main():\n    learn(A), learn(B)\n")
    project.add("A", "associative")
    project.add("B", "associative")
    sim = ap.Simulation(project)
    with pytest.raises(ap.ProgramError, match=r"A, B need 2\.5 GB, and this computer has 2\.0 GB"):
        sim.run()
    sim.store("A", [[1]])
    with pytest.raises(ap.ActionError, match=r"need 2\.5 GB"):
        sim.store("B", [[1]])
    project.neurons = 200_000
    with pytest.raises(ap.ModelError, match=r"^project: The synapses of A, B need 10\.0 GB[^\n]*$"):
        ap.Simulation(project)
