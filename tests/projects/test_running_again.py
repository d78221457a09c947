"""In the window a procedure carries on from what is learned, so a second Run must still tell the truth."""

import pytest

import apstudio as ap
from apstudio.examples import examples


@pytest.mark.parametrize(
    ("name", "first_line"),
    [("assemblies", "Untaught, round: unknown"), ("capacity", "15 patterns: 0.")],
)
def test_a_story_that_begins_with_an_empty_memory_does_so_again(name, first_line):
    sim = ap.Simulation(ap.load(next(path for path in examples() if path.stem == name)), on_print=None)
    sim.run("main")
    printed = len(sim.output)
    sim.run("main")
    assert sim.output[printed].startswith(first_line)
