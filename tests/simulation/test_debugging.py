import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import apstudio as ap
from apstudio.model.debugging import Watch
from apstudio.simulation.live.simulation_thread import SimulationThread
from apstudio.simulation.live.snapshot import TraceRequest
from tests.runtime.random_runs import picture
from tests.simulation.test_runner import settled
from tests.structures import coder_and_field

PROGRAM = """\
SEEN = []

def teach(name):
    present(CU, name)
    learn(AF, 0.7)
    SEEN.append(name)

def main():
    for turn, name in enumerate(["a", "b", "a", "c"]):
        teach(name)
        print(turn, sample(range(99), 1))
    idle(4)
    assert len(SEEN) == 3
"""


@pytest.fixture
def project():
    return small_project()


def small_project():
    return coder_and_field(neurons=200, assembly=10, program=PROGRAM)


@pytest.fixture
def sim(project):
    sim = ap.Simulation(project, on_print=None)
    sim.start()
    return sim


def walk(sim, *steps):
    places = []
    for how in steps:
        sim.step(how)
        places.append((sim.line, sim.clock))
    return places


def test_stepping_into_over_and_out(sim):
    assert walk(sim, "into", "over", "into", "over", "out") == [(9, 0), (10, 0), (4, 0), (5, 1), (11, 2)]
    assert walk(sim, "over", "over", "over") == [(9, 2), (10, 2), (11, 4)]


def test_breakpoints_hold_in_the_past_too_and_keep_the_future(sim):
    sim.proceed(10)
    sim.seek(1)
    sim.breakpoints = {6}
    stops = []
    for _ in range(4):
        sim.proceed()
        stops.append((sim.clock, sim.latest, [call.variables["name"] for call in sim.stack()]))
    assert stops == [(2 + 2 * turn, 10, [repr(name)] * 2) for turn, name in enumerate("abac")]


def test_a_failed_assert_stays_in_view_and_in_the_history(sim):
    with pytest.raises(ap.AssertError, match="4"):
        sim.proceed()
    assert (sim.procedure, sim.line, sim.stack()[0].variables["turn"]) == (None, 13, "3")
    assert sim.global_variables() == {"SEEN": "['a', 'b', 'a', 'c']"}
    sim.back(2)
    assert (sim.procedure, sim.failure) == ("main", None)
    with pytest.raises(ap.AssertError):
        sim.proceed()


def test_an_expression_sees_the_variables_and_changes_nothing(sim):
    sim.proceed(3)
    before = picture(sim)
    assert sim.evaluate("(name, overlap(AF, name), [x * 2 for x in SEEN])") == ("b", 1, ["aa"])
    sim.evaluate("SEEN.pop(), print(1), plot('x', 1, 1), sample([1, 2], 1)")
    assert (picture(sim), sim.evaluate("SEEN")) == (before, ["a"])


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("turn", "no value here"),
        ("count(AFF)", "“AF”"),
        ("settle(AF)", "cannot take clocks"),
        ("x = 1", "one expression"),
        ("1 +", "Syntax"),
        ("1 / 0", "zero"),
    ],
)
def test_a_bad_expression_says_why(sim, expression, message):
    with pytest.raises(ap.ProgramError, match=message):
        sim.evaluate(expression)


@pytest.mark.parametrize("rest", ["", '    """\ndef old():\n    pass\n"""\n'])
def test_an_expression_knows_the_variables_of_every_procedure(rest):
    project = ap.Project()
    project.program = f"def first():\n    print('total')\ndef second():\n    total = 1\n{rest}"
    with pytest.raises(ap.ProgramError, match="no value here"):
        ap.Simulation(project).evaluate("total")


def test_running_to_a_condition_both_ways(sim):
    wanted = 'overlap(AF, "a") > 0.9'
    assert [(sim.run_until(wanted), sim.clock) for _ in range(2)] == [(True, 1), (True, 5)]
    assert (sim.run_until("len(SEEN) == 4"), sim.clock) == (True, 8)
    assert [(sim.run_until(wanted, backwards=True), sim.clock) for _ in range(3)] == [
        (True, 5),
        (True, 1),
        (False, 1),
    ]
    with pytest.raises(ap.ActionError, match="“limit” must be a whole number"):
        sim.run_until(wanted, limit="many")


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.sampled_from(["proceed", "step", "seek", "look"]), st.integers(0, 11)), max_size=25)
)
def test_any_mix_of_debugging_equals_a_straight_run(moves):
    straight, sim = (ap.Simulation(small_project(), on_print=None) for _ in range(2))
    for each in (straight, sim):
        each.start()
    for move, number in moves:
        if move == "proceed":
            sim.proceed(min(number, 11 - sim.clock))
        elif move == "step" and sim.clock < 8:
            sim.step("into" if number % 2 else "over")
        elif move == "seek":
            sim.seek(number % (sim.latest + 1))
        elif move == "look":
            place = picture(sim), sim.stack()
            with sim.scheduler.preserving_position():
                sim.seek(number % (sim.latest + 1))
            assert (picture(sim), sim.stack()) == place
    for each in (straight, sim):
        each.proceed(11 - each.clock)
    assert (picture(sim), sim.stack(), sim.global_variables()) == (
        picture(straight),
        straight.stack(),
        straight.global_variables(),
    )


@pytest.fixture
def runner(project):
    project.set_watches(
        [Watch('best(AF) == "b"', stops=True), Watch("len(SEEN)", plotted=True), Watch("turn +")]
    )
    runner = SimulationThread()
    runner.open(project)
    runner.set_trace_request(TraceRequest(signals=True))
    yield runner
    runner.close()


def test_a_watch_stops_the_run_and_has_a_curve_and_signals_a_diagram(runner):
    runner.start("main", clocks=None)
    seen = settled(runner)
    assert [message.text for message in runner.take_messages()] == ['best(AF) == "b" turned true at clock 3.']
    assert [(reading.text[:6], reading.failed) for reading in seen.watches] == [
        ("True", False),
        ("1", False),
        ("Syntax", True),
    ]
    assert seen.trace.watches[0].values.tolist() == [0, 0, 1, 1]
    assert [(row.name, np.flatnonzero(row.raised).tolist(), row.details) for row in seen.trace.signals] == [
        ("learn(AF)", [2], {2: "+0.7"}),
        ("present(CU)", [1, 3], {1: "a", 3: "b"}),
    ]


def test_the_runner_steps_lines_and_searches(runner):
    runner.start("main")
    runner.step_line("into")
    assert settled(runner).line == 9
    runner.run_to_line(6)
    assert (settled(runner).line, runner.snapshot.clock) == (6, 2)
    runner.run_until("clock() == 9")
    assert settled(runner).clock == 9
    runner.run_until("name == 'b'", backwards=True)
    assert settled(runner).clock == 2
    runner.set_breakpoints([11])
    runner.advance()
    settled(runner)
    runner.advance()
    assert (settled(runner).line, runner.snapshot.clock, runner.snapshot.latest) == (11, 4, 9)


def test_a_passed_deadline_leaves_it_before_the_next_clock(sim):
    places = [(sim.proceed(deadline=0), sim.clock, sim.line) for _ in range(2)]
    assert places == [(False, 1, 5), (False, 2, 4)]
