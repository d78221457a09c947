import pytest

import apstudio as ap
from apstudio.examples import examples
from apstudio.formats.table_file import read_table
from apstudio.program.compiler import compile_program

EXAMPLES = {path.stem: path for path in examples()}


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_shipped_project_is_clean_stable_and_passes_its_tests(name, tmp_path):
    project = ap.load(EXAMPLES[name])
    assert ap.validate(project) == []
    ap.save(project, tmp_path / "copy.aps")
    assert (tmp_path / "copy.aps").read_bytes() == EXAMPLES[name].read_bytes()
    tests = compile_program(project).tests
    assert tests
    for procedure in ("main", *tests):
        sim = ap.Simulation(project)
        sim.run(procedure)
        assert sim.warnings == []


def test_animals_on_the_zoo_table(public_data):
    project = ap.load(EXAMPLES["animals"])
    project.set_table("animals", read_table(public_data / "zoo.csv"))
    score = ap.Simulation(project).run("score")
    assert score["decoded"] >= 0.98
    assert score["named"] >= 0.93
