import pytest

import apstudio as ap
from apstudio.examples import examples
from apstudio.networks.formal import Fibre, Net, Neuron, net_of


def shipped(name, node):
    return net_of(ap.load(next(path for path in examples() if path.stem == name)), node)


@pytest.fixture
def tiered():
    return shipped("formal-neuron", "Cell")


@pytest.fixture
def stable():
    return shipped("reliable-net", "Stable")


@pytest.fixture
def shaky():
    return shipped("reliable-net", "Shaky")


@pytest.fixture
def three():
    """3a₁ − 2a₂ + 4a₃ with thresholds from 1 to 4."""
    fibres = [Fibre("a1", "y", 3), Fibre("a2", "y", -2), Fibre("a3", "y", 4)]
    return Net(["a1", "a2", "a3"], [Neuron("y", (1, 4))], fibres, ["y"])


@pytest.fixture
def forbidden():
    """A clock late, b forbids the fibre from a."""
    fibres = [Fibre("a", "j"), Fibre("j", "y", 2), Fibre("b", "j", tiers=1, forbids=True)]
    return Net(["a", "b"], ["y"], fibres, ["y"], junctions=["j"])


@pytest.fixture
def run():
    def start(net, **settings):
        project = ap.Project(**settings)
        project.add("N", "formal", net=net)
        return ap.Simulation(project)

    return start
