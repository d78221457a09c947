"""The figures of docs/capacity.md, through the shipped projects' own procedures."""

import math
from pathlib import Path
from statistics import mean

import pytest

import apstudio as ap
from benchmarks.similar_objects import compare

ROOT = Path(__file__).parents[2]


def example(name, **settings):
    project = ap.load(ROOT / "projects" / f"{name}.aps")
    project.configure(**settings)
    return project


def small_run(name, seed=1):
    return ap.Simulation(example(name, neurons=4096, assembly=64, seed=seed))


def test_a_thousand_objects_are_recognized_and_decoded():
    score = small_run("objects").run("score", load=1000, features=500)
    assert score["recognized"] >= 0.99
    assert score["decoded"] >= 0.99


def test_sequences_are_completed():
    assert small_run("sequences").run("score", load=300) >= 0.99


@pytest.mark.parametrize("seed", range(1, 5))
def test_the_robot_picks_the_right_action(seed):
    assert small_run("robot", seed).run("score", load=20, actions=4) >= 0.95


def test_false_firing_agrees_with_the_formula():
    measured = []
    for seed in range(1, 7):
        project = example("capacity", neurons=1000, assembly=10, seed=seed)
        project.edit("Fixed", threshold=5)
        score = ap.Simulation(project).run("score", load=1769)
        measured.append(score["measured"])
    # Strays are rare events, so the variance of their count is close to its mean.
    standard_error = math.sqrt(score["formula"] / (1769 * len(measured)))
    assert mean(measured) == pytest.approx(score["formula"], abs=3 * standard_error)


def test_like_objects_are_told_apart_as_well_as_by_a_search():
    shares = compare(seed=1)
    assert shares["identify"] >= shares["search"] - 0.04
