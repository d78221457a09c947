import numpy as np
import pytest

import apstudio as ap
from apstudio.networks.memories.capacity import measure_capacity
from apstudio.networks.memories.summary import sample_weights


def test_hopfield_recall_collapses_just_past_the_theoretical_capacity():
    curve = measure_capacity("hopfield", {"neurons": 500})
    below, above = np.interp([0.1 * 500, 0.22 * 500], curve.loads, curve.recalled)
    assert (round(curve.capacity), below > 0.95, above < 0.2) == (69, True, True)


@pytest.mark.parametrize("coding", ["signs", "bits"])
def test_a_bam_keeps_one_pair_and_loses_most_of_too_many(coding):
    curve = measure_capacity("bam", {"neurons": 200, "neurons_b": 128, "coding": coding})
    assert (curve.stable[0], curve.recalled[0], curve.stable[-1] < 0.3) == (1, 1, True)


@pytest.mark.parametrize(("kind", "options"), [("hopfield", {}), ("bam", {"neurons_b": 500})])
def test_a_large_weight_matrix_is_sampled_evenly(kind, options):
    project = ap.Project()
    project.add("M", kind, neurons=1000, **options)
    sim = ap.Simulation(project)
    sim.store("M", np.random.default_rng(1).choice([-1, 1], (5, 1000 + options.get("neurons_b", 0))))
    sample = sample_weights(sim, "M")
    assert np.array_equal(sample.weights, sim.weights("M")[:: sample.steps[0], :: sample.steps[1]])
    assert max(sample.weights.shape) <= 400
