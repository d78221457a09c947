"""Networks of formal (McCulloch–Pitts) neurons with feedback, and their diagrams in exact fractions."""

from apstudio.networks.formal.builtins import drift, feed
from apstudio.networks.formal.diagrams.export import export, to_csv, to_svg
from apstudio.networks.formal.diagrams.limits import TooLargeError
from apstudio.networks.formal.diagrams.one_neuron import (
    diagram_cycle,
    probabilities,
    probability_diagram,
    threshold_diagram,
    time_diagrams,
)
from apstudio.networks.formal.diagrams.whole_net import (
    has_loop,
    net_diagrams,
    resulting_diagram,
    state_cycles,
)
from apstudio.networks.formal.diagrams.word_diagram import DiagramCycle, StateCycle, WordDiagram
from apstudio.networks.formal.kind import FORMAL, net_of
from apstudio.networks.formal.net import Net
from apstudio.networks.formal.parts import Fibre, Input, Junction, Neuron, Output, fibres_from

__all__ = [
    "FORMAL",
    "DiagramCycle",
    "Fibre",
    "Input",
    "Junction",
    "Net",
    "Neuron",
    "Output",
    "StateCycle",
    "TooLargeError",
    "WordDiagram",
    "diagram_cycle",
    "drift",
    "export",
    "feed",
    "fibres_from",
    "has_loop",
    "net_diagrams",
    "net_of",
    "probabilities",
    "probability_diagram",
    "resulting_diagram",
    "state_cycles",
    "threshold_diagram",
    "time_diagrams",
    "to_csv",
    "to_svg",
]
