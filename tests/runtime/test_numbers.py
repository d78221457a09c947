import shutil
from pathlib import Path

import pytest

import apstudio as ap
from apstudio.formats.projects.storage import load_state

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1.aps"


@pytest.fixture
def project():
    project = ap.Project(neurons=4096, assembly=64)
    project.add("Heat", "number", lowest=-20, highest=40, spans=6)
    project.add("AF", "associative")
    project.link("Heat", "AF")
    return project


def test_near_values_share_neurons_in_proportion(project):
    sim = ap.Simulation(project)
    sim.tick(ap.present("Heat", 0))
    assert [sim.overlap("AF", f"Heat={other}") for other in (0, 2.5, -5, 10, 40)] == [1, 0.75, 0.5, 0, 0]
    assert sim.best("AF") == "Heat=0"


@pytest.mark.parametrize(("given", "number"), [(-20, -20), (40, 40), (36.6, 36.6), ("−3,5", -3.5)])
def test_a_value_is_read_back(project, given, number):
    sim = ap.Simulation(project)
    assert sim.value("AF", "Heat") is None
    sim.tick(ap.present("Heat", given))
    assert sim.value("AF", "Heat") == pytest.approx(number, abs=10 / 64 / 2)
    sim.tick(ap.present("Heat", given, part=0.4, noise=0.2))
    assert sim.value("AF", "Heat") is None
    assert sim.value("AF", "Heat", at_least=0.2) == pytest.approx(number, abs=1)


@pytest.mark.parametrize("given", [41, "warm", "nan", "1 2"])
def test_what_is_out_of_range_is_refused(project, given):
    with pytest.raises(ap.Error, match="takes numbers from -20 to 40"):
        ap.Simulation(project).tick(ap.present("Heat", given))


@pytest.mark.parametrize(
    ("node", "options", "message"),
    [
        ("Heat", {"highest": -20}, "must be below"),
        ("Heat", {"spans": 64}, "need 4,160 neurons"),
        ("AF", {"assembly": 5000}, "cannot be larger"),
    ],
)
def test_options_that_cannot_work_are_errors_of_their_node(project, node, options, message):
    project.edit(node, **options)
    [problem] = ap.validate(project)
    assert (problem.node, message in problem.message) == (node, True)


def teach(sim, number):
    sim.tick(ap.present("Heat", number))
    sim.tick(ap.learn("AF"), ap.reset("AF"))


def recalled(sim, number):
    sim.tick(ap.reset("AF"))
    sim.tick(ap.present("Heat", number, part=0.5))
    sim.tick()
    return sim.value("AF", "Heat")


def edit(sim, **options):
    project = sim.project.copy()
    project.edit("Heat", **options)
    sim.edit(project)


def near(number):
    return pytest.approx(number, abs=0.1)


@pytest.fixture
def taught(project):
    sim = ap.Simulation(project, on_warning=None)
    teach(sim, 36.6)
    return sim


@pytest.mark.parametrize(
    "options", [{"highest": 200}, {"lowest": -200}, {"lowest": 30, "highest": 1e9}, {"spans": 20}]
)
def test_a_taught_number_keeps_its_meaning_under_another_range(taught, options, tmp_path):
    ap.save(taught, tmp_path / "design.aps")
    edit(taught, **options)
    ap.save(taught.project, tmp_path / "design.aps")
    ap.save(taught, tmp_path / "run.aps")
    for sim in (taught, *(ap.resume(tmp_path / name, on_warning=None) for name in ("design.aps", "run.aps"))):
        assert (recalled(sim, 36.6), sim.best("AF")) == (near(36.6), "Heat=36.6")
        assert ["“spans” applies once" in each.message for each in sim.warnings] == [True] * (
            "spans" in options
        )


def test_numbers_taught_in_a_wider_range_outlast_it(taught):
    for number, options in ((150, {"highest": 200}), (-90, {"lowest": -100})):
        edit(taught, **options)
        teach(taught, number)
    assert [recalled(taught, number) for number in (-90, 36.6, 150)] == near([-90, 36.6, 150])
    edit(taught, lowest=0, highest=10)
    assert (taught.value("AF", "Heat"), taught.overlap("AF", "Heat=150")) == (near(150), 1)


def test_a_number_beyond_the_longest_ribbon_is_refused(taught):
    edit(taught, highest=1000)
    with pytest.raises(ap.Error, match="reaches from -20 to 325"):
        taught.tick(ap.present("Heat", 326))


def test_the_scale_comes_back_with_the_learning(taught):
    edit(taught, highest=200)
    before, other = taught.project, taught.project.copy()
    other.seed = 2
    taught.edit(other)
    taught.edit(before)
    assert recalled(taught, 36.6) == near(36.6)


def test_with_nothing_learned_a_new_range_applies_at_once(taught):
    taught.tick(ap.present("Heat", 10), ap.forget("AF"))
    edit(taught, highest=1000)
    assert taught.value("AF", "Heat") is None
    assert taught.mask("Heat=900").tolist() == ap.Simulation(taught.project).mask("Heat=900").tolist()


def test_a_state_that_records_no_scales_keeps_those_it_is_opened_with():
    sim = ap.resume(FORMAT_1)
    before, project = sim.mask("Scale=3.8").tolist(), sim.project.copy()
    project.edit("Scale", highest=11)
    sim.edit(project)
    for run in (sim, ap.Simulation(project, load_state(FORMAT_1))):
        assert (run.mask("Scale=3.8").tolist(), run.run("measure", 3.8)) == (before, 1)


@pytest.mark.parametrize(("highest", "left_out"), [(10, []), (20, ["Counts"])])
def test_such_a_state_is_left_out_if_the_range_changed_without_it(highest, left_out, tmp_path):
    project = ap.load(FORMAT_1)
    project.edit("Scale", highest=highest, label="Edited")
    ap.save(project, tmp_path / "edited.aps")
    shutil.copy(FORMAT_1.with_suffix(".apstate"), tmp_path / "edited.apstate")
    sim = ap.Simulation(project, load_state(tmp_path / "edited.aps"))
    assert [saved.id for saved in sim.engine.incompatible] == left_out


def test_numbers_follow_a_renamed_coder(taught):
    recalled(taught, 36.6)
    project = taught.project.copy()
    project.program = 'def ask(x):\n    return overlap(AF, "Heat=36.6"), overlap(AF, f"Heat={x}"), "Heat"\n'
    project.rename("Heat", "Жар")
    taught.edit(project)
    assert (taught.best("AF"), taught.run("ask", 36.6)) == ("Жар=36.6", (1, 1, "Heat"))


def test_the_range_holds_for_any_coder(project):
    project.add("CU", "coder")
    sim = ap.Simulation(project)
    with pytest.raises(ap.Error, match="takes numbers from -20 to 40, not “40"):
        sim.tick(ap.present("CU", "Heat=40.1"))
    sim.tick(ap.present("CU", "Heat=unknown"))
    assert (sim.clock, sim.best("CU")) == (1, "Heat=unknown")
