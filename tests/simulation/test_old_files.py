import shutil
import warnings
from pathlib import Path

import pytest

import apstudio as ap


@pytest.fixture
def design():
    project = ap.Project(neurons=256, assembly=8)
    project.add("CU", "coder")
    project.add("AF", "associative")
    project.link("CU", "AF")
    return project


@pytest.fixture
def path(design, tmp_path):
    ap.save(teach(ap.Simulation(design), "round"), tmp_path / "a.aps")
    return tmp_path / "a.aps"


def teach(sim, name):
    sim.tick(ap.present("CU", name), ap.reset("AF"))
    sim.tick(ap.present("CU", name))
    sim.tick(ap.learn("AF", label=name))
    return sim


def lessons(path):
    return {stored.name for stored in ap.resume(path).assemblies("AF")}


def save_keeping_old(sim, path, number=1):
    with pytest.warns(ap.RunWarning, match=f"AF.*a.old-{number}.apstate"):
        ap.save(sim, path)
    return path.with_name(f"a.old-{number}.aps")


def save_dropping_nothing(sim, path):
    with warnings.catch_warnings(action="error"):
        ap.save(sim, path)
    assert not list(path.parent.glob("*.old-*"))


@pytest.mark.parametrize("setting", [{"seed": 2}, {"neurons": 512}, {"assembly": 9}])
def test_learning_that_an_edit_displaced_opens_from_the_old_file(path, design, setting):
    sim = ap.resume(path)
    design.configure(**setting)
    sim.edit(design)
    assert lessons(save_keeping_old(sim, path)) == {"round"}
    assert lessons(path) == set()


def test_a_run_that_does_not_descend_from_the_file_keeps_it(path, design):
    assert lessons(save_keeping_old(teach(ap.Simulation(design), "red"), path)) == {"round"}


def test_more_teaching_drops_nothing(path):
    for name in ("red", "sweet"):
        save_dropping_nothing(teach(ap.resume(path), name), path)
    assert lessons(path) == {"round", "red", "sweet"}


def test_a_new_run_that_learns_the_same_drops_nothing(path, design):
    save_dropping_nothing(teach(ap.Simulation(design), "round"), path)


def test_forgetting_keeps_the_old_file(path):
    sim = ap.resume(path)
    sim.tick(ap.forget("AF"))
    assert lessons(save_keeping_old(teach(sim, "red"), path)) == {"round"}


@pytest.mark.parametrize("forgets", [False, True])
def test_another_lesson_in_place_of_a_saved_one_keeps_the_old_file(path, forgets):
    sim = teach(ap.resume(path), "red")
    fork = sim.clock
    ap.save(teach(sim, "sweet"), path)
    if forgets:
        sim.tick(ap.forget("AF"))
    sim.seek(fork)
    assert lessons(save_keeping_old(teach(sim, "sour"), path)) == {"round", "red", "sweet"}


def test_stored_patterns_count_as_lessons(path):
    sim = ap.resume(path)
    sim.store("AF", [sim.mask("red")])
    earlier = ap.resume(path)
    save_dropping_nothing(sim, path)
    with pytest.warns(ap.RunWarning, match="a.old-1.apstate"):
        ap.save(earlier, path, overwrite=True)


def test_a_state_without_revisions_is_continued_and_kept_like_any_other(tmp_path):
    for file in (Path(__file__).parents[1] / "fixtures").glob("format-1.*"):
        shutil.copy(file, tmp_path)
    path = tmp_path / "format-1.aps"
    sim = ap.resume(path)
    field = next(node.id for node in sim.state().nodes if "synapses" in node.arrays)
    sim.store(field, [sim.mask("something new")])
    save_dropping_nothing(sim, path)
    with pytest.warns(ap.RunWarning, match="format-1.old-1.apstate"):
        ap.save(ap.Simulation(ap.load(path)), path)
