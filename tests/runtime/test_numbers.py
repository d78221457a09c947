import pytest

import apstudio as ap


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
