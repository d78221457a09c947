import apstudio as ap
from apstudio.simulation.testing import RunningTest, Suite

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
    trial = RunningTest(ap.Project(program=PROGRAM), "test_first")
    assert trial.advance(2) is None
    assert trial.advance(2).clock == 3
