import math

import pytest

import apstudio as ap
from apstudio.networks.formal import Fibre, Net, Neuron, drift, feed


def outputs(sim, clocks):
    seen = sim.word("N")
    for _clock in range(clocks - 1):
        sim.tick()
        seen += sim.word("N")
    return seen


@pytest.mark.parametrize(
    ("start", "expected"), [("00", "000000"), ("01", "011111"), ("10", "111111"), ("11", "110000")]
)
def test_the_tiered_neuron_under_the_clock(run, tiered, start, expected):
    sim = run(tiered)
    sim.tick(feed("N", start))
    assert outputs(sim, 6) == expected


def test_impulses_under_way_survive_stepping_back_and_saving(run, tiered, tmp_path):
    sim = run(tiered)
    sim.tick(feed("N", "y"), feed("N", "a"))
    sim.tick(clocks=4)
    sim.seek(2)
    ap.save(sim, tmp_path / "net.aps")
    assert outputs(sim, 3) == outputs(ap.resume(tmp_path / "net.aps"), 3) == "100"


def test_settle_sees_the_delay_lines(run):
    ring = Net(["a"], ["y"], [Fibre("a", "y"), Fibre("y", "y", tiers=5)])
    assert run(ring, program='def main():\n    feed(N, "a")\n    return settle(N)\n').run() == "cycle"


def test_why_follows_the_fibres_back(run, forbidden):
    sim = run(forbidden)
    sim.tick(feed("N", "b"))
    sim.tick(feed("N", "a"))
    sim.tick(feed("N", "a"))
    blocked = sim.explain("N", 2)
    assert (blocked.reason, blocked.sum, blocked.threshold) == ("below", 0, 1)
    assert [(cause.neuron, cause.clock) for cause in blocked.causes] == [(0, 2), (1, 1)]
    assert "its fibre was forbidden" in blocked.causes[0].text
    assert (sim.explain("N", 1, 1).reason, sim.explain("N", 1, 2).reason) == ("fed", "not_fed")
    sim.tick()
    assert (sim.explain("N", 2).reason, sim.explain("N", 2).sum, sim.fired("N")) == ("reached", 2, ["y"])


@pytest.mark.parametrize(
    ("function", "expected"),
    [("linear", 1.25), ("sigmoid", 1 / (1 + math.exp(-1.25))), ("tanh", math.tanh(1.25))],
)
def test_a_generalized_neuron(run, function, expected):
    sim = run(Net(["a"], [Neuron("y", bias=0.25, function=function)], [Fibre("a", "y", 2)]))
    sim.tick(feed("N", [0.5]))
    sim.tick()
    assert sim.fired("N", "y") == pytest.approx(expected)


def test_a_runaway_loop_is_stopped_and_can_be_reset(run):
    sim = run(Net([], [Neuron("y", bias=1, function="linear")], [Fibre("y", "y", 1000)]))
    with pytest.raises(ap.ActionError, match="grown past"):
        sim.tick(clocks=100)
    sim.tick(ap.reset("N"))
    assert sim.fired("N", "y") == 0


def test_each_reset_draws_thresholds_as_the_probability_diagram_says(run, three):
    sim, fired = run(three), 0
    for _trial in range(400):
        sim.tick(ap.reset("N"))
        sim.tick(feed("N", "100"))
        sim.tick()
        fired += sim.fired("N", "y")
    assert fired / 400 == pytest.approx(3 / 4, abs=0.065)  # Three standard errors.


def test_drift_lasts_one_clock(run, stable):
    sim = run(stable)
    sim.tick(feed("N", "01"))
    sim.tick(feed("N", "01"), drift("N", 1))
    assert sim.fired("N", "v") == 0
    sim.tick()
    assert sim.fired("N", "v") == 1


def test_nets_are_linked_by_ports_of_one_width(three, tiered):
    project = ap.Project()
    project.add("First", "formal")
    project.add("Second", "formal", net=tiered)
    project.add("Wide", "formal", net=three)
    project.link("First.out", "Second")
    with pytest.raises(ap.Error, match="gives 1 numbers, but “Wide” takes 3"):
        project.link("First.out", "Wide")
    sim = ap.Simulation(project)
    sim.tick(feed("First", "a"))
    sim.tick(clocks=3)
    assert (sim.fired("Second"), sim.explain("Second", 0, 3).reason) == (["y"], "linked")


def test_moving_a_part_keeps_the_history(run):
    sim = run(Net([], [Neuron("y", at=(0, 0))]))
    sim.tick()
    project = sim.project.copy()
    project.edit("N", net=Net([], [Neuron("y", at=(50, 0))]))
    sim.edit(project)
    assert sim.earliest == 0


def test_an_empty_net_runs(run):
    sim = run(Net())
    sim.tick()
    assert (sim.fired("N"), sim.word("N"), sim.count("N")) == ([], "", 0)


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ("aa", "Did you mean “a”"),
        ("011", r"\(a\) or \(y, a\)"),
        (1, "takes names"),
        ([math.nan], "takes names"),
    ],
)
def test_bad_feeding_is_refused(run, tiered, given, reason):
    sim = run(tiered)
    with pytest.raises(ap.ActionError, match=reason):
        sim.tick(feed("N", given))
    assert sim.clock == 0


@pytest.mark.parametrize(
    ("inputs", "neurons", "source", "fired"),
    [
        (["a", "b"], ["y"], "b", []),
        (["b", "a"], ["y"], "a", ["y"]),
        (["b", "a"], ["y"], "b", []),
        (["c", "a", "b"], ["z", "y"], "a", ["y"]),
        (["a"], ["y"], "a", ["y"]),
        (["renamed", "b"], ["y"], "renamed", ["y"]),
    ],
)
def test_an_impulse_under_way_stays_with_its_source_through_an_edit(run, inputs, neurons, source, fired):
    sim = run(Net(["a", "b"], ["y"], [Fibre("a", "y", tiers=1)]))
    sim.tick(feed("N", "a"))
    sim.tick()
    project = sim.project.copy()
    project.edit("N", net=Net(inputs, neurons, [Fibre(source, "y", tiers=1)]))
    sim.edit(project)
    sim.tick()
    assert sim.fired("N") == fired
