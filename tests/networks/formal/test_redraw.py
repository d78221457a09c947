"""Thresholds that are drawn anew at each clock."""

import itertools
import random
from fractions import Fraction

import pytest

import apstudio as ap
from apstudio.networks import formal
from apstudio.networks.formal import Fibre, Net, Neuron, fibres_from

COIN = Net([], [Neuron("y", (0, 1), redraw=True)], [], ["y"])
FADING = Net(["a"], [Neuron("y", (1, 4), redraw=True)], fibres_from("ay", "y", 3), ["y"])


def outputs(sim, clocks):
    words = []
    for _clock in range(clocks):
        sim.tick()
        words.append(sim.word("N"))
    return words


def test_the_draws_vary_and_repeat_after_stepping_back_and_saving(run, tmp_path):
    sim = run(COIN)
    ap.save(sim.project, tmp_path / "coin.aps")
    first = outputs(sim, 400)
    assert 160 < first.count("1") < 240
    assert sim.explain("N", 0).threshold == 1 - int(first[-1])
    sim.seek(100)
    assert outputs(sim, 300) == first[100:]
    assert outputs(ap.Simulation(ap.load(tmp_path / "coin.aps")), 400) == first
    assert outputs(run(COIN, seed=2), 400) != first


def test_settling_does_not_take_chance_for_a_cycle(run):
    assert run(COIN).settle("N") == "limit"
    sim = run(FADING)
    sim.tick(ap.feed("N", "a"))
    assert (sim.settle("N", 500), sim.word("N")) == ("stable", "0")


def test_a_loop_fades_with_each_draw_but_not_with_a_single_one():
    assert formal.resulting_diagram(FADING, time=200)["01"] == Fraction(3, 4) ** 200
    once = Net(["a"], [Neuron("y", (1, 4))], FADING.fibres)
    assert formal.resulting_diagram(once, time=200)["01"] == Fraction(3, 4)


def enumerate_draws(net, word, time):
    """Return the share of all sequences of thresholds after which the last neuron fires."""
    choices = [
        list(itertools.product(each.thresholds, repeat=time))
        if each.redraw
        else [(threshold,) * time for threshold in each.thresholds]
        for each in net.neurons
    ]
    fired = []
    for draws in itertools.product(*choices):
        values = {(name, 0): int(digit) for name, digit in zip(net.start, word, strict=True)}
        for clock in range(time):
            for neuron, thresholds in zip(net.neurons, draws, strict=True):
                fibres = [each for each in net.fibres if each.target == neuron.name]
                total = sum(each.weight * values.get((each.source, clock - each.tiers), 0) for each in fibres)
                values[neuron.name, clock + 1] = total + neuron.bias >= thresholds[clock]
        fired.append(values[net.neurons[-1].name, time])
    return Fraction(sum(fired), len(fired))


@pytest.mark.parametrize("seed", range(12))
def test_the_resulting_diagram_equals_an_enumeration_of_all_draws(seed):
    rng = random.Random(seed)
    neurons = [Neuron(name, (0, 1), rng.choice([0, 0.5]), redraw=rng.random() < 0.7) for name in "uvw"]
    fibres = [
        Fibre(source, target, rng.choice([-1, 1, 2]), rng.choice([0, 0, 1]))
        for target in "uvw"
        for source in rng.sample("auvw", 2)
    ]
    net = Net(["a"], neurons, fibres)
    diagram = formal.resulting_diagram(net, time=3)
    assert list(diagram) == [enumerate_draws(net, word, 3) for word in diagram.words]


def test_too_many_outcomes_are_refused():
    names = [f"y{number}" for number in range(40)]
    net = Net([], [*(Neuron(name, (0, 1), redraw=True) for name in names), "z"], fibres_from(names, "z"))
    with pytest.raises(formal.TooLargeError, match="Too many outcomes"):
        formal.resulting_diagram(net, time=2)
