import numpy as np
import pytest

import apstudio as ap

N, M = 200, 10
PATTERNS = [list(range(start, N, N // M)) for start in (0, 1, 19)]
ROWS = np.array([np.isin(range(N), pattern) for pattern in PATTERNS])


def simulation(**options):
    project = ap.Project(neurons=N, assembly=M)
    project.add("AF", "associative", **options)
    return ap.Simulation(project, on_warning=None)


@pytest.mark.parametrize("form", [np.asarray, list, np.ndarray.tolist])
@pytest.mark.parametrize("kind", [int, np.uint8, float, bool])
def test_a_row_of_zeros_and_ones_is_a_pattern(kind, form):
    sim, rows = simulation(), form(ROWS.astype(kind))
    sim.store("AF", rows)
    halves = form((ROWS & (np.arange(N) < N / 2)).astype(kind))
    assert [answer.tolist() for answer in sim.recall("AF", halves)] == PATTERNS
    assert sim.noisy(rows[1], 0).tolist() == PATTERNS[1]
    sim.tick(ap.force("AF", rows[0]), ap.force("AF", rows[2]), ap.suppress("AF", rows[0]))
    assert sim.active("AF").tolist() == PATTERNS[2]


@pytest.mark.parametrize("kind", [int, float])
def test_a_row_of_another_length_is_refused(kind):
    sim, rows = simulation(), ROWS[:, 1:].astype(kind)
    with pytest.raises(ap.Error, match="200 neurons, not 199"):
        sim.store("AF", rows)
    with pytest.raises(ap.Error, match="200 neurons, not 199"):
        sim.tick(ap.force("AF", rows[0]))


def test_neurons_zero_and_one_can_be_named():
    sim = simulation()
    sim.store("AF", np.array([[0, 1]] * (N // 2)))
    assert [answer.tolist() for answer in sim.recall("AF", [[0], [1, 0], ROWS[0]])] == [[0, 1]] * 3


@pytest.mark.parametrize(
    ("size", "options", "warns"),
    [(30, {}, True), (20, {}, False), (30, {"assembly": 30}, False), (30, {"regulator": "fixed"}, False)],
)
def test_learning_a_pattern_too_large_to_recall_warns(size, options, warns):
    sim = simulation(**options)
    sim.tick(ap.force("AF", range(size)))
    sim.tick(ap.learn("AF"))
    assert ["twice its m" in each.message for each in sim.warnings] == [True] * warns
