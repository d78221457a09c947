import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import apstudio as ap
from apstudio.simulation.recording import as_procedure, as_test, record
from apstudio.simulation.testing import Suite

pytestmark = pytest.mark.filterwarnings("ignore::apstudio.errors.RunWarning")

ACTIONS = [
    ap.present("CU", "round"),
    ap.present("CU", 'say "да"\\', "line\nbreak", part=0.5),
    ap.present("CU", "oval", noise=0.25),
    ap.learn("AF", 0.5, label="<b>ball</b>"),
    ap.force("AF", [3, 5, 8]),
    ap.suppress("BF", range(100)),
    ap.send("AF", "BF", shift=0),
    ap.send("AF", "BF", shift="cross"),
    ap.inhibit("BF", "AF"),
    ap.normalize("BF"),
    ap.hold("AF"),
    ap.reset("AF"),
]


def tiny(program=""):
    project = ap.Project(neurons=512, assembly=16, program=program)
    for node, kind in (("CU", "coder"), ("AF", "associative"), ("BF", "buffer")):
        project.add(node, kind)
    project.link("CU", "AF")
    project.link("AF", "BF")
    project.link("AF", "BF", shift="cross")
    project.link("BF", "AF", effect="inhibit")
    return project


def taught(project):
    run = ap.Simulation(project)
    run.tick(ap.present("CU", "round"))
    run.tick(ap.learn("AF"))
    return run


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sets(st.sampled_from(ACTIONS), max_size=3), st.integers(1, 3)), min_size=1))
def test_a_recorded_procedure_repeats_the_run_and_its_test_passes(clocks):
    run = ap.Simulation(tiny())
    for actions, times in clocks:
        run.tick(*sorted(actions, key=repr), clocks=times)
    procedure = as_procedure(tiny(), record(run))
    again = ap.Simulation(tiny(procedure.program))
    again.run(procedure.name)
    assert record(again).outcome == record(run).outcome
    assert [again.clock, *again.active("AF"), *again.active("BF")] == [
        run.clock,
        *run.active("AF"),
        *run.active("BF"),
    ]
    test = as_test(tiny(procedure.program), record(run))
    assert [verdict.error for verdict in Suite(tiny(test.program)).verdicts()] == [None]


def test_clocks_read_as_a_person_would_write_them():
    project = tiny("def recorded_1():\n    pass")
    run = taught(project)
    run.tick(clocks=3)
    run.tick(ap.send("AF", "BF", "cross"), ap.hold("AF"), clocks=2)
    run.tick(ap.inhibit("BF", "AF"))
    addition = as_procedure(project, record(run, since=1))
    assert addition.program.splitlines()[addition.line - 1 :] == [
        "def recorded_2():",
        "    learn(AF)",
        "    idle(3)",
        '    with hold(AF), send(AF, BF, shift="cross"):',
        "        idle(2)",
        "    inhibit(BF, AF)",
    ]


def test_a_node_that_a_variable_hides_is_named_in_quotes():
    project = tiny("AF = 3\n")
    assert 'learn("AF")' in as_test(project, record(taught(project))).program


def test_a_call_stands_for_the_clocks_only_if_it_leads_to_the_same_outcome(football_path):
    project = ap.load(football_path)
    run = ap.Simulation(project, on_print=None)
    run.run()
    test = as_test(project, record(run), ["teach()", "nothing()", "main()"])
    assert test.program.splitlines()[test.line] == "    main()"
    run.back(5)
    test = as_test(project, record(run), ["main()"])
    assert test.program.splitlines()[test.line] == '    present(FeatureCoder, "round")'


def test_an_outcome_that_rests_on_lost_clocks_is_refused_with_the_reason():
    run = ap.Simulation(tiny(), taught(tiny()).state())
    run.tick(ap.reset("AF"))
    run.tick(ap.present("CU", "round", part=0.5))
    run.tick()
    with pytest.raises(ap.Error, match=r"a new run ends differently.*only to clock 2"):
        as_test(tiny(), record(run))


@pytest.mark.parametrize(
    ("program", "reason"),
    [("def main(:", "Fix the program first"), ("def learn(x):\n    pass", "“learn” hides")],
)
def test_a_program_that_cannot_take_the_clocks_says_why(program, reason):
    with pytest.raises(ap.Error, match=reason):
        as_procedure(tiny(program), record(taught(tiny())))


def test_no_clocks_make_no_procedure():
    with pytest.raises(ap.Error, match="no clock"):
        as_procedure(tiny(), record(ap.Simulation(tiny())))
