"""A small kind with a graph inside: named things with weighted arrows."""

from dataclasses import dataclass, replace

import numpy as np

from apstudio.model.elements import LinkStyle
from apstudio.model.interior import Interior, create_inner_kind
from apstudio.model.kinds import KINDS
from apstudio.model.options import DataOption, Number
from apstudio.runtime.behaviour import Behaviour


@dataclass(frozen=True)
class Rows(DataOption):
    def validate(self, value):
        return tuple(map(tuple, value))


class Net(Interior):
    kinds = (create_inner_kind("thing", "T", "Thing", "A thing."),)
    link_options = (Number("weight", "Weight", "How strong it is.", 0.5, -1, 1),)
    labelled = True

    def __init__(self, outer):
        super().__init__()
        options = outer.all_options()
        for number, (name, *at) in enumerate(options["things"]):
            self.add(f"T{number}", "thing", label=name, at=at or None)
        for source, target, weight in options["arrows"]:
            self.link(f"T{source}", f"T{target}", weight=weight)

    def link_style(self, link):
        weight = link.options["weight"]
        return LinkStyle(1 + 4 * abs(weight), tag=f"{weight:+g}", sign=int(np.sign(weight)))

    def to_options(self):
        numbers = {node.id: number for number, node in enumerate(self.nodes)}
        return {
            "things": [(node.label, *(node.at or ())) for node in self.nodes],
            "arrows": [
                (numbers[each.source], numbers[each.target], each.options["weight"]) for each in self.links
            ],
        }

    def activations(self, state):
        return dict(zip((node.id for node in self.nodes), state["levels"], strict=False))


class Still(Behaviour):
    def initial(self):
        return {"levels": np.zeros(3)}

    def step(self, state, link_inputs, actions, clock):
        return state

    def output(self, state, port):
        return state["levels"]

    def explain(self, *args):
        raise NotImplementedError


NET = replace(
    KINDS["buffer"],
    name="net",
    options=(Rows("things", "Things", "Its things.", ()), Rows("arrows", "Arrows", "Its arrows.", ())),
    interior=f"{__name__}:Net",
    behaviour=f"{__name__}:Still",
)
