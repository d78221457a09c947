from fractions import Fraction
from itertools import combinations, product
from math import comb

import pytest

import apstudio as ap
from apstudio.analysis.capacity import capacity
from apstudio.program.builtins.willshaw import false_firing_probability


@pytest.mark.parametrize(("neurons", "assembly", "patterns"), [(1000, 10, 1769), (10_000, 100, 17_191)])
def test_known_capacities(neurons, assembly, patterns):
    assert capacity(neurons, assembly) == patterns


@pytest.mark.parametrize(("neurons", "assembly", "cue"), [(6, 3, 2), (5, 4, 3)])
def test_the_formula_counts_every_way_to_store_three_more_patterns(neurons, assembly, cue):
    outsider = neurons - 1
    fired = [
        {neuron for pattern in others if outsider in pattern for neuron in pattern} >= set(range(cue))
        for others in product(combinations(range(neurons), assembly), repeat=3)
    ]
    assert false_firing_probability(neurons, assembly, 4, cue) == pytest.approx(sum(fired) / len(fired))


def test_a_tiny_chance_survives_the_cancelling_terms():
    # The one other pattern must hold the whole cue and the outsider.
    exact = Fraction(comb(16384 - 65, 128 - 65), comb(16384, 128))
    assert false_firing_probability(16384, 128, 2, 64) == pytest.approx(float(exact), rel=1e-12, abs=0)


@pytest.mark.parametrize(("arguments", "named"), [("0, 5", "stored"), ("2.5, 5", "stored"), ("9, 11", "cue")])
def test_bad_arguments_are_named_with_their_line(arguments, named):
    project = ap.Project(neurons=1000, assembly=10, program=f"def main():\n    willshaw({arguments})\n")
    with pytest.raises(ap.ProgramError, match=f"line 2.*“{named}” must be a whole number"):
        ap.Simulation(project).run()
