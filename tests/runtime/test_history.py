import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import apstudio as ap
from tests.runtime.random_runs import as_actions, picture, random_clock, random_project
from tests.structures import coder_and_field

SMALL_PAGES = 2**21


@settings(max_examples=60)
@given(st.integers(0, 2**32))
def test_any_mix_of_steps_equals_a_straight_run(seed):
    rng = np.random.default_rng(seed)
    project = random_project(rng)
    sim = ap.Simulation(project, on_warning=None, history_bytes=SMALL_PAGES)
    clocks, pictures = [], [picture(sim)]
    for _ in range(50):
        if rng.random() < 0.25:
            sim.seek(int(rng.integers(sim.earliest, sim.latest + 1)))
            assert picture(sim) == pictures[sim.clock]
        else:
            del clocks[sim.clock :], pictures[sim.clock + 1 :]
            clocks.append(as_actions(random_clock(rng, project)))
            sim.tick(*clocks[-1])
            pictures.append(picture(sim))
    straight = ap.Simulation(project, on_warning=None)
    for clock, expected in zip(clocks, pictures[1:], strict=True):
        straight.tick(*clock)
        assert picture(straight) == expected


@pytest.fixture
def project():
    return coder_and_field(neurons=1024, assembly=16)


def test_back_takes_away_labels_and_known_names(project):
    sim = ap.Simulation(project)
    sim.tick(ap.present("CU", "round"))
    sim.tick(ap.learn("AF", label="ball"))
    assert sim.names("AF") == ["ball", "round"]
    sim.back()
    assert sim.names("AF") == ["round"]
    sim.back()
    assert sim.names("AF", at_least=0) == []


def test_the_oldest_clocks_leave_a_full_history(project):
    sim = ap.Simulation(project, history_bytes=SMALL_PAGES)
    for number in range(20_000):
        sim.tick(ap.present("CU", number % 50))
    assert 0 < sim.earliest < 19_000
    assert sim.engine.history.size < 1.1 * SMALL_PAGES
    with pytest.raises(ap.Error, match=f"reaches from clock {sim.earliest} to 20000"):
        sim.back(20_000)
    sim.seek(sim.earliest)
    assert sim.best("AF") == str((sim.clock - 1) % 50)


def test_a_refused_clock_leaves_the_future_alone(project):
    sim = ap.Simulation(project)
    sim.tick(ap.present("CU", "round"))
    sim.back()
    with pytest.raises(ap.Error):
        sim.tick(ap.learn("CU"))
    sim.forward()
    assert sim.best("AF") == "round"


def test_store_starts_the_history_anew(project):
    sim = ap.Simulation(project)
    sim.tick(ap.present("CU", "round", part=0.5))
    sim.store("AF", [sim.mask("round")])
    assert sim.earliest == sim.clock == 1
    sim.tick()
    assert sim.overlap("AF", "round") == 1
