import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import apstudio as ap
from tests.runtime import reference
from tests.runtime.random_runs import as_actions, picture, random_clock, random_project

FIRING = {"presented", "forced", "kept", "recalled"}


@settings(max_examples=50)
@given(st.integers(0, 2**32))
def test_each_explanation_agrees_with_what_the_neuron_did(seed):
    rng = np.random.default_rng(seed)
    project = random_project(rng)
    sim, plain = ap.Simulation(project, on_warning=None), reference.Reference(project)
    outputs, sums = [dict(plain.q)], [None]
    for _ in range(15):
        clock = random_clock(rng, project)
        sim.tick(*as_actions(clock))
        plain.tick(clock)
        sums.append({node: plain.w[node][outputs[-1][node]].sum(axis=0) for node in plain.q})
        outputs.append(dict(plain.q))
    sim.back(int(rng.integers(5)))
    before = picture(sim)
    for _ in range(40):
        clock, node = int(rng.integers(1, 16)), str(rng.choice(list(plain.q)))
        lively = np.flatnonzero(outputs[clock][node] | outputs[clock - 1][node])
        neuron = rng.choice(lively) if len(lively) and rng.random() < 0.7 else rng.integers(project.neurons)
        why = sim.explain(node, neuron, clock)
        assert why.fired == outputs[clock][node][neuron] == (why.reason in FIRING), why
        assert all(outputs[cause.clock][cause.node][cause.neuron] for cause in why.causes if cause.node)
        if why.sum is not None:
            assert why.sum == sums[clock][node][neuron]
            agrees = {"recalled": why.sum >= why.threshold > 0, "lost_tie": why.sum == why.threshold}
            assert (agrees | {"below_threshold": why.sum < why.threshold, "no_room": not why.threshold})[
                why.reason
            ]
        if why.reason == "dropped":
            assert ap.normalize(node) in sim.engine.history.signals_at(clock).on_nodes
    assert picture(sim) == before


@pytest.fixture
def sim():
    project = ap.Project(neurons=100, assembly=4)
    for node, kind in [("AF", "associative"), ("BF", "buffer")]:
        project.add(node, kind)
    project.link("AF", "BF", shift=10)
    project.link("BF", "AF", effect="inhibit", shift=-10)
    sim = ap.Simulation(project)
    for label, neurons in {"low": [0, 1, 2, 3], "high": [4, 5, 6, 7]}.items():
        sim.tick(ap.force("AF", neurons))
        sim.tick(ap.learn("AF", label=label), ap.reset("AF"))
    sim.tick(ap.force("AF", [0, 1, 4, 5]))
    sim.tick()
    return sim


def test_recall_names_the_sum_the_threshold_and_the_assembly(sim):
    assert str(sim.explain("AF", 3)) == (
        "It was recalled, with sum 2 against threshold 2.\n- 2 came from firing neurons of “low”, such as 0."
    )
    assert [sim.explain("AF", neuron).reason for neuron in (4, 50)] == ["lost_tie", "below_threshold"]


def test_causes_lead_back_through_links(sim):
    sim.tick(ap.send("AF", "BF"))
    sim.tick(ap.inhibit("BF", "AF"))
    why, trail = sim.explain("AF", 3), []
    while why.causes and (cause := why.causes[0]).node:
        trail.append((why.reason, cause.node, cause.neuron))
        why = sim.explain(cause.node, cause.neuron, cause.clock)
    assert trail == [("inhibited", "BF", 13), ("forced", "AF", 3), ("recalled", "AF", 0)]
    assert (why.reason, why.clock, sim.clock) == ("forced", 5, 8)


@pytest.mark.parametrize("question", [("AF", 100), ("AF", -1), ("AF", "3"), ("XF", 0), ("AF", 0, 99)])
def test_a_question_about_nothing_is_an_error(sim, question):
    with pytest.raises(ap.Error):
        sim.explain(*question)


def test_what_a_field_holds_can_be_listed_and_is_saved(sim, tmp_path):
    sim.tick(ap.force("AF", [20, 21, 22, 23]))
    sim.tick(ap.learn("AF"))
    ap.save(sim, tmp_path / "held.aps")
    resumed = ap.resume(tmp_path / "held.aps")
    assert [stored.name for stored in resumed.assemblies("AF")] == ["low", "high", "learned at clock 8"]
    assert resumed.fill("AF") == 3 * 16 / 100**2
