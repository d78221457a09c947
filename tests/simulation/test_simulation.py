import gc
import subprocess
import sys
import weakref

import numpy as np
import pytest

import apstudio as ap
from apstudio.model.builtins import BUILTINS
from tests.runtime.random_runs import picture
from tests.structures import coder_and_field

WANDERER = """
SEEN = []

def main():
    for round in range(60):
        name = sample(["a", "b", "c", "d"], 1)[0]
        SEEN.append(name)
        force(AF, noisy(mask(name), 0.2))
        learn(AF, 0.6, label=name)
        print(round, settle(AF), best(AF), len(SEEN))
        plot("count", round, count(AF))
        idle(3)
    return SEEN
"""


@pytest.fixture
def project():
    return coder_and_field(neurons=500, assembly=20, program=WANDERER)


@pytest.fixture
def taught(project):
    sim = ap.Simulation(project, on_print=None)
    sim.tick(ap.present("CU", "round"))
    sim.tick(ap.learn("AF", label="ball"))
    return sim


def recalls(sim, node="AF"):
    whole = sim.mask("round")
    return sim.recall(node, [whole[:10]])[0].tolist() == whole.tolist()


def test_football_gives_the_check_values(football_path, capsys):
    sim = ap.Simulation(ap.load(football_path))
    sim.run("main")
    assert (sim.clock, sim.warnings) == (118, [])
    assert (
        capsys.readouterr().out.splitlines()
        == sim.output
        == [
            "round, leather outside: football",
            "football: ['leather outside', 'round', 'rubber inside']",
        ]
    )


def test_importing_loads_neither_qt_nor_numba():
    code = "import apstudio, sys; print({'PySide6', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("history_bytes", [2**29, 2**17])
def test_stepping_back_restores_the_program(project, history_bytes):
    sim = ap.Simulation(project, on_print=None, history_bytes=history_bytes)
    sim.start()
    pictures = []
    while sim.procedure:
        sim.proceed(1 if pictures else 0)
        pictures.append(picture(sim))
    result = sim.result
    for clock in np.random.default_rng(0).integers(sim.earliest, sim.latest + 1, 30):
        sim.seek(clock)
        assert picture(sim) == pictures[clock]
    sim.seek(sim.earliest)
    sim.proceed()
    assert (picture(sim), sim.result) == (pictures[-1], result)


def test_a_clock_by_hand_inside_a_procedure_is_a_part_of_the_history(project):
    sim = ap.Simulation(project, on_print=None)
    sim.start()
    sim.proceed(10)
    sim.tick(ap.present("CU", "round"))
    interrupted = picture(sim)
    sim.proceed(20)
    later = picture(sim)
    sim.back(20)
    assert picture(sim) == interrupted
    sim.back(5)
    sim.forward(25)
    assert picture(sim) == later


def test_a_fault_at_a_clock_names_its_line_and_ends_the_procedure(project):
    project.program = "def main(field):\n    idle()\n    normalize(field)\n"
    sim = ap.Simulation(project)
    with pytest.raises(ap.ProgramError, match=r"line 3: normalize does not suit"):
        sim.run("main", "AF")
    assert (sim.clock, sim.procedure) == (1, None)


def test_a_saved_run_carries_on_as_the_unsaved_one_does(taught, tmp_path):
    ap.save(taught, tmp_path / "run.aps")
    resumed = ap.resume(tmp_path / "run.aps", on_print=None)
    assert resumed.run() == taught.run()
    assert picture(resumed) == picture(taught)


def test_renaming_changes_no_chance(project):
    before = ap.Simulation(project, on_print=None)
    project.rename("AF", "Memory")
    after = ap.Simulation(project, on_print=None)
    before.run()
    after.run()
    assert picture(after)["Memory"] == picture(before)["AF"]


def test_edits_keep_learning_and_undoing_a_deletion_brings_it_back(project, taught):
    project.rename("AF", "Memory")
    project.add("BF", "buffer")
    taught.edit(project)
    assert recalls(taught, "Memory")
    assert (taught.earliest, taught.best("Memory")) == (2, "ball")
    with project.transaction() as deletion:
        project.remove("Memory")
    taught.edit(project)
    project.revert(deletion)
    taught.edit(project)
    assert recalls(taught, "Memory")


def test_a_new_node_does_not_inherit_from_a_deleted_namesake(project, taught):
    project.remove("AF")
    project.add("AF", "associative")
    taught.edit(project)
    assert not recalls(taught)


def test_a_paused_procedure_outlives_an_edit_and_keeps_its_program(project):
    expected = ap.Simulation(project, on_print=None).run()
    sim = ap.Simulation(project, on_print=None)
    sim.start()
    sim.proceed(7)
    project.add("BF", "buffer")
    project.program = "def main():\n    return 'new'\n"
    sim.edit(project)
    sim.proceed()
    assert (sim.result, sim.run()) == (expected, "new")


def test_state_that_does_not_fit_is_named_and_never_overwritten(project, taught, tmp_path):
    path = tmp_path / "run.aps"
    ap.save(taught, path)
    learned = path.with_suffix(".apstate").read_bytes()
    project.seed = 2
    ap.save(project, path)
    with pytest.warns(ap.RunWarning) as caught:
        resumed = ap.resume(path)
    assert "“AF” was left out: it was learned with seed = 1" in str(caught[-1].message)
    with pytest.warns(ap.RunWarning, match="run.old-1.apstate"):
        ap.save(resumed, path)
    assert learned in [file.read_bytes() for file in tmp_path.iterdir()]


def test_python_has_the_words_that_take_several_clocks(taught):
    taught.tick(ap.reset("AF"))
    taught.tick(ap.present("CU", "round", part=0.5))
    assert (taught.settle("AF"), taught.count("AF"), taught.clock) == ("stable", 20, 6)
    taught.idle(3)
    assert taught.clock == 9


def test_slips_in_calling_the_api_are_errors_with_the_remedy(project, taught):
    with pytest.raises(ap.Error, match=r"apstudio\.load"):
        ap.Simulation("run.aps")
    with pytest.raises(ap.Error, match="path second"):
        ap.save("run.aps", project)
    with pytest.raises(ap.Error, match="Did you mean “AF”"):
        taught.count("\N{CYRILLIC CAPITAL LETTER A}F")


def test_every_action_is_exported():
    assert {word.name for word in BUILTINS.values() if word.role == "action"} <= set(ap.__all__)
    assert all(hasattr(ap, name) for name in ap.__all__)


def test_a_dropped_run_frees_its_synapses_at_once(project):
    sim = ap.Simulation(project, on_print=None)
    sim.run()
    sim.back(3)
    sim.evaluate("count(AF)")
    synapses = weakref.ref(sim.state().nodes[1].arrays["synapses"])
    del sim
    assert (synapses(), gc.isenabled()) == (None, False)


def test_saving_spares_what_someone_else_wrote_meanwhile(project, tmp_path):
    path = tmp_path / "run.aps"
    ap.save(project, path)
    mine, theirs = ap.resume(path), ap.load(path)
    theirs.title = "Theirs"
    ap.save(theirs, path)
    mine.store("AF", [mine.mask("round")])
    with pytest.raises(ap.FileError, match=r"saved as “run\.run-1\.aps”"):
        ap.save(mine, path)
    assert (ap.load(path).title, recalls(ap.resume(tmp_path / "run.run-1.aps"))) == ("Theirs", True)
    ap.save(mine, path, overwrite=True)
    ap.save(mine, path)
    assert (ap.load(path).title, recalls(ap.resume(path))) == ("", True)


def test_saving_a_design_leaves_anothers_learning_guarded(project, tmp_path):
    path = tmp_path / "run.aps"
    ap.save(project, path)
    theirs = ap.resume(path)
    theirs.store("AF", [theirs.mask("round")])
    ap.save(theirs, path)
    ap.save(project, path)
    with pytest.raises(ap.FileError, match="changed on disk"):
        ap.save(ap.Simulation(project), path)
    assert recalls(ap.resume(path))


def test_every_query_is_a_documented_method():
    queries = {name: each.function for name, each in BUILTINS.items() if each.role == "query"}
    del queries["clock"]  # A property in Python.
    assert {name: getattr(ap.Simulation, name, None) for name in queries} == queries
    assert all(method.__doc__ for method in queries.values())


@pytest.mark.parametrize("wrong", [None, 3, ["main"]])
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (ap.Simulation.evaluate, "An expression is text"),
        (ap.Simulation.run_until, "An expression is text"),
        (ap.Simulation.run, "no procedure"),
        (ap.Simulation.step, "A step goes"),
        (ap.Simulation.edit, "A project is needed"),
        (lambda sim, wrong: ap.Simulation(wrong), "A project is needed"),
        (lambda sim, wrong: ap.validate(wrong), "A project is needed"),
        (lambda sim, wrong: sim.synapses(wrong, [0], [0]), "no node"),
        (lambda sim, wrong: sim.sample(wrong, 2), "list of items|from 0 to 1"),
        (lambda sim, wrong: sim.project.set_table("pets", wrong or "pets.csv"), "read_table"),
        (ap.Simulation.set_memories, "takes a dict"),
        (lambda sim, wrong: sim.set_memories({sim.project.nodes[0].id: wrong}), "takes a dict"),
        (lambda sim, wrong: ap.load(wrong), "path of a file"),
        (lambda sim, wrong: ap.resume(wrong), "path of a file"),
        (lambda sim, wrong: ap.save(sim, wrong), "path of a file"),
        (lambda sim, wrong: ap.save(sim, wrong, overwrite=True), "path of a file"),
        (lambda sim, wrong: ap.read_table(wrong), "path of a file"),
        (lambda sim, wrong: ap.read_maps(wrong), "path of a file"),
        (lambda sim, wrong: ap.write_map(ap.CognitiveMap(["A"]), wrong), "path of a file"),
        (lambda sim, wrong: ap.write_map(wrong, "a.csv"), "the map first"),
    ],
)
def test_an_argument_of_the_wrong_type_gets_a_clear_error(project, call, message, wrong):
    with pytest.raises(ap.Error, match=message):
        call(ap.Simulation(project), wrong)
