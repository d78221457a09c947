from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import apstudio as ap
from apstudio.networks import formal
from apstudio.networks.formal import Fibre, Net, Neuron, fibres_from

ZERO = (0, 0, 0, 0)


def values(diagrams):
    return [diagram.values for diagram in diagrams]


def test_threshold_diagram(three):
    diagram = formal.threshold_diagram(three)
    assert diagram.values == (0, 4, -2, 2, 3, 7, 1, 5)
    assert (diagram["101"], diagram.letters) == (7, ("a1", "a2", "a3"))


def test_probability_diagram(three):
    diagram = formal.probability_diagram(three, "y")
    assert str(diagram) == "(0, 1, 0, 1/2, 3/4, 1, 1/4, 1)"
    assert diagram.unreliable == ["011", "100", "110"]
    assert formal.resulting_diagram(three).values == diagram.values


@pytest.mark.parametrize(
    ("time", "expected"),
    [
        (1, [(0, 1, 2, 3)]),
        (2, [(0, -1, -1, -2), (0, -1, 2, 1)]),
        (3, [ZERO, (0, 0, -1, -1), (0, 0, 2, 2)]),
        (6, [ZERO] * 4 + [(0, 0, -1, -1), (0, 0, 2, 2)]),
    ],
)
def test_time_diagrams(tiered, time, expected):
    assert values(formal.time_diagrams(tiered, time=time)) == expected
    assert values(formal.time_diagrams(tiered, time=time, previous_only=True)) == expected[-1:]


def test_cycle_of_diagrams(tiered, stable, three):
    assert formal.diagram_cycle(tiered) == (3, 1)
    assert formal.diagram_cycle(stable) == formal.diagram_cycle(three) == (2, 1)
    assert formal.diagram_cycle(stable, "w", previous_only=True) == (1, 1)


def test_cycles_of_states(tiered):
    cycles = formal.state_cycles(tiered)
    assert (cycles[0].letters, [each.word for each in cycles]) == (("y", "a"), ["00", "01", "10", "11"])
    assert [each.output(6) for each in cycles] == ["000000", "011111", "111111", "110000"]
    assert [(each.start, each.period) for each in cycles] == [(0, 1), (2, 1), (1, 1), (3, 1)]


def test_a_ring_cycles_or_reaches_the_limit():
    ring = Net(["a"], ["y"], [Fibre("a", "y"), Fibre("y", "y", tiers=2)])
    cycle = formal.state_cycles(ring)[1]
    assert (cycle.outcome, cycle.start, cycle.period, cycle.output(8)) == ("cycle", 1, 3, "01001001")
    assert formal.state_cycles(ring, limit=2)[1].outcome == "limit"


def test_the_logically_stable_net(stable):
    sums = [formal.threshold_diagram(stable, name).values for name in "uvw"]
    assert sums == [(0, -1, -1, -2), (0, 1, 1, 2), (0, 1, -2, -1)]
    assert [neuron.threshold for neuron in stable.neurons] == [-1, 1, -1]
    raised = stable.drifted(1)
    assert formal.resulting_diagram(stable).values == formal.resulting_diagram(raised).values == (0, 1, 1, 1)
    for name in "uvw":
        assert formal.probability_diagram(stable, name) != formal.probability_diagram(raised, name)


def test_thresholds_that_vary_independently_make_words_unreliable(shaky):
    result = formal.resulting_diagram(shaky)
    assert (str(result), result.unreliable) == ("(0, 5/8, 5/8, 1)", ["01", "10"])


def test_paths_that_meet_again_are_not_independent():
    fibres = [Fibre("a", "s"), Fibre("s", "p"), Fibre("s", "q"), *fibres_from("pq", "both")]
    net = Net(["a"], [Neuron("s", (1, 2)), "p", "q", Neuron("both", 2)], fibres)
    assert formal.resulting_diagram(net).values == (0, Fraction(1, 2))
    assert formal.resulting_diagram(net, time=3).values == (0, Fraction(1, 2))


def test_a_loop_needs_a_time(tiered):
    with pytest.raises(ap.Error, match="Give a time"):
        formal.resulting_diagram(tiered)
    loose = tiered.with_thresholds({"y": (1, 3)})
    assert str(formal.resulting_diagram(loose, time=1)) == "(0, 1/3, 2/3, 1)"


def test_a_forbidding_fibre_acts_only_when_it_arrives(forbidden):
    assert formal.threshold_diagram(forbidden).values == (0, 0, 2, 0)
    assert values(formal.time_diagrams(forbidden, time=1)) == [(0, 0, 2, 2)]


def test_a_bias_is_exact_and_smooth_neurons_have_no_probabilities():
    net = Net(["a"], [Neuron("y", bias=0.1, function="tanh")], [Fibre("a", "y")])
    assert str(formal.threshold_diagram(net)) == "(1/10, 11/10)"
    for diagram in (formal.probability_diagram, formal.resulting_diagram, formal.state_cycles):
        with pytest.raises(ap.Error, match="smooth output"):
            diagram(net)


def test_ranks_and_feedback():
    fibres = [Fibre("a", "p"), Fibre("p", "q"), Fibre("a", "q"), Fibre("q", "r"), Fibre("r", "q")]
    net = Net(["a"], ["r", "q", "p"], fibres)
    assert (net.ranks, net.start) == ({"a": 0, "p": 1, "q": 2, "r": 3}, ("r", "a"))
    assert Net(["a"], [Neuron("r", rank=1), "q", "p"], fibres).is_feedback("q", "r")


@pytest.mark.parametrize(
    ("inputs", "threshold", "diagram", "limit"),
    [
        (200, 1, formal.threshold_diagram, "at most 16"),
        (200, 1, formal.resulting_diagram, "at most 16"),
        (200, 1, formal.diagram_cycle, "at most 16"),
        (13, 1, formal.state_cycles, "at most 12"),
        (16, (1, 10**6), formal.resulting_diagram, "limit is 500,000,000"),
        (15, 1, lambda net: formal.time_diagrams(net, time=1000), "limit is"),
    ],
)
def test_too_large_an_enumeration_is_refused_with_the_limit(inputs, threshold, diagram, limit):
    names = [f"a{number}" for number in range(inputs)]
    loop = [Fibre("y", "y")] if inputs == 15 else []
    with pytest.raises(formal.TooLargeError, match=limit):
        diagram(Net(names, [Neuron("y", threshold)], [*fibres_from(names, "y"), *loop]))


@st.composite
def nets(draw):
    small, cell = st.integers(-2, 2), st.sampled_from("abpq")
    neurons = [Neuron(name, (low := draw(small), low + draw(st.integers(0, 1)))) for name in "pq"]
    plain = st.builds(Fibre, cell, st.sampled_from("pqj"), small, st.integers(0, 2))
    forbidding = st.builds(Fibre, cell, st.just("j"), small, st.integers(0, 2), st.just(True))
    fibres = draw(st.lists(plain | forbidding, max_size=8))
    stem = Fibre("j", "q", draw(small), draw(st.integers(0, 1)))
    return Net(["a", "b"], neurons, [*fibres, stem], junctions=["j"])


def plain_run(net, word, thresholds, clocks):
    """The rules, read plainly, on sets of (name, time)."""
    fired = {(name, 0) for name, digit in zip(net.start, word, strict=True) if digit == "1"}
    into = {name: [fibre for fibre in net.fibres if fibre.target == name] for name in "pqj"}

    def carried(fibre, time):
        if fibre.source != "j":
            return (fibre.source, time - 1 - fibre.tiers) in fired
        if any(carried(each, time) for each in into["j"] if each.forbids):
            return 0
        return sum(each.weight * carried(each, time - fibre.tiers) for each in into["j"] if not each.forbids)

    for time, name in product(range(1, clocks + 1), "pq"):
        if sum(fibre.weight * carried(fibre, time) for fibre in into[name]) >= thresholds[name]:
            fired.add((name, time))
    return ("q", clocks) in fired


@settings(derandomize=True, max_examples=60, deadline=None)
@given(nets(), st.integers(1, 6))
def test_results_in_time_follow_a_plain_reading_of_the_rules(net, time):
    result = formal.resulting_diagram(net, "q", time=time)
    assignments = [{"p": p, "q": q} for p, q in product(*(each.thresholds for each in net.neurons))]
    for word, cycle in zip(result.words, formal.state_cycles(net, "q"), strict=True):
        outputs = [plain_run(net, word, each, time) for each in assignments]
        assert result[word] == Fraction(sum(outputs), len(outputs))
        assert cycle.output(time + 1)[time] == str(int(outputs[0]))
    sets = [set(values(formal.time_diagrams(net, "q", time=each))) for each in range(1, 9)]
    start = formal.diagram_cycle(net, "q").start
    assert all(each == sets[-1] for each in sets[start - 1 :])
    assert start == 1 or sets[start - 2] != sets[-1]
