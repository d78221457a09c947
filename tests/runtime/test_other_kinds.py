"""A real-valued kind with several ports needs its declaration and its step, and nothing else."""

from operator import itemgetter

import numpy as np
import pytest

import apstudio as ap
from apstudio.model.kinds import KINDS, Kind, Port
from apstudio.model.options import Integer
from apstudio.runtime.behaviour import Behaviour
from apstudio.runtime.explanation import Explanation


class Halver(Behaviour):
    def initial(self):
        return {"level": np.arange(self.settings["width"], dtype=float)}

    def step(self, state, link_inputs, actions, clock):
        if any(action.verb == "reset" for action in actions):
            return {"level": np.zeros_like(state["level"])}
        return {"level": state["level"] // 2 + sum(link_input.values for link_input in link_inputs)}

    def explain(self, before, after, link_inputs, actions, clock, neuron):
        return Explanation("halved", f"Half of {before['level'][neuron]:g} and what arrived.")

    def output(self, state, port):
        return -state["level"] if port == "minus" else state["level"]


@pytest.fixture
def project(monkeypatch):
    plus, minus, inlet = (Port(name, "numbers", itemgetter("width")) for name in ("plus", "minus", "inlet"))
    width = Integer("width", "Width", "How many numbers it holds.", 4, 1, 100)
    kind = Kind(
        "halver",
        "H",
        "Halver",
        "Halves.",
        "box",
        (inlet,),
        (plus, minus),
        ("reset",),
        (width,),
        behaviour=f"{__name__}:Halver",
    )
    monkeypatch.setitem(KINDS, "halver", kind)
    project = ap.Project(program="def main():\n    return settle(B)\n")
    project.add("A", "halver")
    project.add("B", "halver")
    project.link("A.plus", "B", shift=1)
    return project


def test_it_steps_settles_steps_back_and_is_saved(project, tmp_path):
    sim = ap.Simulation(project)
    sim.tick(ap.send("A", "B"))
    assert sim.active("B").tolist() == [0, 2, 3]
    assert (sim.run(), sim.count("B")) == ("stable", 0)
    sim.seek(1)
    ap.save(sim, tmp_path / "halvers.aps")
    assert ap.resume(tmp_path / "halvers.aps").active("B").tolist() == [0, 2, 3]


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [
        ("A", "B", "A.plus, A.minus"),
        ("A.minus", "Wide", "gives 4 numbers, but “Wide” takes 5"),
        ("A.plus", "AF", "takes 16384 spikes"),
    ],
)
def test_ports_that_do_not_match_are_refused_with_the_reason(project, source, target, reason):
    project.add("Wide", "halver", width=5)
    project.add("AF", "associative")
    with pytest.raises(ap.Error, match=reason):
        project.link(source, target)
