import re
from pathlib import Path

import apstudio as ap
from apstudio.simulation.testing import Suite, Trial

PROGRAM = """def test_first():
    idle(3)
    print("so far")
    assert clock() == 4

def test_second():
    assert clock() == 0

def test_with_a_parameter(x):
    pass
"""


def test_each_test_gets_a_new_run_and_a_verdict():
    first, second, third = Suite(ap.Project(program=PROGRAM)).verdicts()
    assert (first.clock, first.error.line, first.output) == (3, 4, ("so far",))
    assert second.error is None
    assert "needs the argument “x”" in third.error.message


def test_a_test_can_be_taken_in_stretches():
    trial = Trial(ap.Project(program=PROGRAM), "test_first")
    assert trial.advance(2) is None
    assert trial.advance(2).clock == 3


def test_the_examples_of_the_manual_run():
    page = Path(__file__).parents[2] / "docs" / "debugger.md"
    seen = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)), seen)
    assert seen["verdict"].test == "test_outcome_1"
