"""The three node kinds on the clock."""

from dataclasses import replace

import numpy as np
import pytest

import apstudio as ap
from apstudio.model.tables import Table
from apstudio.networks.learning.data import Pictures
from apstudio.networks.learning.perceptron import teaching_order
from apstudio.networks.learning.trained_model import Model
from apstudio.networks.learning.training import train
from tests.networks.learning.samples import bars, parcels, structure

FIXED = {"Class.margin": 2, "Class.passes": 3, "Row.spans": 2, "Row.weighting": "mild"}
HEAVY = {"weight, kg": 9, "route": "air"}


def learned(sim, node="Class"):
    arrays = next(saved for saved in sim.state().nodes if saved.id == node).arrays
    return {name: arrays[name].tobytes() for name in ("current", "summed") if name in arrays}


def teach_row(sim, row, name):
    sim.tick(ap.reset("Code"))
    sim.tick(ap.present_row("Row", row), ap.normalize("Code"))
    sim.tick(ap.send("Code", "Class"), ap.teach("Class", name))


def test_a_block_equals_teaching_row_by_row_and_every_lesson_steps_back():
    # Eleven classes make the weights outgrow their first matrix.
    rows = tuple((str(at), "ab"[at % 2], f"c{at % 11}") for at in range(0, 132, 3))
    project, dataset = structure(Table(("x", "side", "price"), rows, False), **FIXED)
    block, stepped, seen = ap.Simulation(project), ap.Simulation(project), {}
    block.run()
    stepped.tick(ap.calibrate("Row", "data", "price"))
    for number in range(3):
        if number:
            stepped.tick(ap.next_pass("Class"))
        for index in teaching_order(len(dataset), project.seed, number):
            seen[stepped.clock] = learned(stepped)
            teach_row(stepped, dataset.inputs.record(index), dataset.classes[dataset.labels[index]])
    assert (block.clock, learned(block)) == (1, learned(stepped))
    assert learned(block) != {}
    for clock in np.random.default_rng(0).permutation(list(seen)).tolist():
        stepped.seek(clock)
        assert learned(stepped) == seen[clock]


def test_a_lesson_costs_the_history_far_less_than_the_weights():
    project, dataset = structure(parcels(), neurons=16384, **FIXED)
    sim = ap.Simulation(project)
    sim.run()
    before, weights = sim.engine.history.size, learned(sim)
    for index in range(50):
        teach_row(sim, dataset.inputs.record(index), "dear")
    assert learned(sim) != weights
    assert (sim.engine.history.size - before) / 50 < len(weights["current"]) / 10


def rewire(project):
    project.add("Twin", "row_coder", columns={"route": "ignored"})
    project.add("Deep", "buffer", assembly=100, level=1)
    project.add("Pass", "difference")
    project.link("Twin", "Deep", shift=5)
    project.link("Code", "Deep")
    project.link("Deep", "Pass", shift="cross")
    project.link("Pass", "Class", open="always")
    project.link("Pass", "Code", shift=1)
    project.link("Twin", "Class", effect="inhibit", shift=3, open="gated")


@pytest.mark.parametrize("change", [lambda project: None, rewire])
def test_clock_by_clock_a_row_gets_the_sums_that_it_gets_in_a_batch(change):
    project, dataset = structure(parcels(80), **FIXED)
    change(project)
    model, sim = train(project, dataset), ap.Simulation(project)
    model.install(sim)
    answers = model.predict(dataset.inputs)
    assert np.mean(np.array(answers.names) == np.array(dataset.classes)[dataset.labels]) > 0.8
    for index in range(20):
        for actions in model.clocks(dataset.inputs, index):
            sim.tick(*actions)
        assert sim.votes("Class") == dict(zip(model.classes, answers.sums[index].tolist(), strict=True))
        assert (sim.answer("Class"), sim.lead("Class")) == (answers.names[index], answers.leads[index])


def test_the_answer_is_a_mask_that_fields_take_and_that_can_be_traced_to_a_cell():
    project, _dataset = structure(parcels(), **FIXED)
    project.add("Next", "buffer")
    project.link("Class", "Next", open="always")
    sim = ap.Simulation(project)
    sim.run()
    assert sim.run("classify", HEAVY) == "dear"
    sim.tick()
    assert (sim.best("Next"), sim.answer("Class")) == ("dear", None)
    why = sim.explain("Next", int(sim.mask("dear")[0]))
    for node in ("Class", "Code", "Row"):
        cause = next(cause for cause in why.causes if cause.node == node)
        while (why := sim.explain(cause.node, cause.neuron, cause.clock)).reason == "kept":
            cause = why.causes[-1]
        assert why.fired
    assert why.causes[0].text.startswith(
        ("It is in the code of “weight, kg” = 9", "It is in the code of “route”")
    )
    sim.back()
    assert sim.answer("Class") == "dear"


def test_cells_that_are_missing_unknown_or_out_of_range():
    sim = ap.Simulation(structure(parcels(), **FIXED)[0])
    sim.run()

    def code(**row):
        sim.tick(
            ap.present_row("Row", {name.replace("kg", "weight, kg"): cell for name, cell in row.items()})
        )
        return set(sim.active("Row").tolist())

    assert code(kg=2, route="air") == code(kg="2,0") | code(route="AIR")
    assert code(kg=2, route="pigeon", noise=None) == code(kg=2)
    assert code(kg=1e9) == code(kg=500) != code(kg=2)
    assert len(code(kg=2) & code(kg=2.2)) > len(code(kg=2) & code(kg=4)) > 0
    assert len(code(kg=2, route="air", noise=0)) == pytest.approx(0.55 * 4096, rel=0.05)
    with pytest.raises(ap.ActionError, match="must hold numbers, not “heavy”"):
        code(kg="heavy")


def test_training_and_forgetting_step_back_and_a_failure_changes_nothing():
    sim = ap.Simulation(structure(parcels(60), **FIXED)[0])
    with pytest.raises(ap.ActionError, match="no scales yet"):
        sim.tick(ap.present_row("Row", HEAVY))
    with pytest.raises(ap.ActionError, match="no column “cost”"):
        sim.tick(ap.train("Class", "data", "cost"))
    sim.tick(ap.train("Class", "data"))
    weights = learned(sim)
    with pytest.warns(ap.RunWarning, match="nothing reached it"):
        sim.tick(ap.teach("Class", "dear"))
    sim.tick(ap.forget("Class"))
    assert (sim.clock, learned(sim)) == (3, {})
    sim.back()
    assert learned(sim) == weights
    sim.seek(0)
    assert not any(saved.learned for saved in sim.state().nodes)


def test_a_saved_state_that_does_not_suit_the_nodes_is_left_out():
    project, _dataset = structure(parcels(60), **FIXED)
    sim = ap.Simulation(project)
    sim.run()
    damage = {"sizes": lambda array: -array, "summed": lambda array: array[:5]}
    nodes = [
        replace(
            saved, arrays={name: damage.get(name, np.copy)(array) for name, array in saved.arrays.items()}
        )
        for saved in sim.state().nodes
    ]
    assert len(ap.Simulation(project, replace(sim.state(), nodes=tuple(nodes))).incompatible) == 2


@pytest.mark.parametrize("colour", [False, True])
def test_a_picture_has_the_same_code_alone_as_in_a_batch(colour):
    pictures, labels = bars(70)
    if colour:
        pictures = np.stack([pictures, pictures // 2, 255 - pictures], axis=3)
    sim = ap.Classifier(neurons=2000).fit(pictures, labels).simulation_
    answers = Model.of(sim).predict(Pictures(pictures))
    for index in (0, 63, 64, 69):
        assert sim.run("classify", pictures[index].tolist()) == labels[index]
        assert sim.votes("Class") == dict(zip(answers.classes, answers.sums[index].tolist(), strict=True))
    why = sim.explain("Picture", int(sim.active("Picture")[0]))
    assert (why.fired, len(why.causes)) == (True, 4)
    with pytest.raises(ap.ActionError, match="is 3×2 pixels, but the coder takes 16×16"):
        sim.tick(ap.present_picture("Picture", np.zeros((2, 3))))
