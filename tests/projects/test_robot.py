"""The robot keeps needs, things and places apart, and seeks the nearest good situation."""

import random
from itertools import product
from pathlib import Path

import pytest

import apstudio as ap

ROBOT = Path(__file__).parents[2] / "projects" / "robot.aps"
WASH = ("yard", "tap", "dusty", "wash", "clean")
DRINK = ("yard", "tap", "thirsty", "drink", "quenched")


def taught(episodes, seed=1):
    project = ap.load(ROBOT)
    project.seed = seed
    robot = ap.Simulation(project)
    for episode in episodes:
        robot.run("experience", *episode)
    return robot


@pytest.mark.parametrize("seed", range(1, 6))
@pytest.mark.parametrize("order", [1, -1])
def test_needs_at_one_thing_are_told_apart(seed, order):
    episodes = [WASH, DRINK, ("yard", "tap", "muddy", "scrub", "clean")][::order]
    robot = taught(episodes, seed)
    for place, thing, need, action, outcome in episodes:
        assert robot.run("act", place, thing, need) == action
        assert robot.run("act", place, thing, outcome) == "stay"
    assert robot.run("act", "yard", "tap", "cold") == "unknown"
    assert robot.run("act", "yard", "shed", "dusty") == "unknown"


@pytest.mark.parametrize("seed", range(1, 6))
def test_situations_that_share_every_feature_keep_their_own_actions(seed):
    chance = random.Random(seed)
    grid = list(product(["hall", "yard", "loft"], ["tap", "shed", "stove"], ["dusty", "wet", "cold"]))
    remedies = {situation: f"action {chance.randrange(4)}" for situation in chance.sample(grid, 16)}
    episodes = [(*situation, action, "well") for situation, action in remedies.items()]
    episodes += [(*situation, "kick", "hurt", "bad") for situation in list(remedies)[::3]]
    chance.shuffle(episodes)
    robot = taught(episodes, seed)
    for situation in grid:
        elsewhere = {action for known, action in remedies.items() if known[1:] == situation[1:]}
        right = {remedies[situation]} if situation in remedies else elsewhere | {"unknown"}
        assert robot.run("act", *situation) in right


@pytest.mark.parametrize("seed", range(1, 6))
def test_the_nearest_goal_is_in_this_place_or_else_in_another(seed):
    robot = taught([WASH, DRINK, ("hall", "tap", "dusty", "rinse", "clean")], seed)
    assert robot.run("act", "yard", "tap", "dusty") == "wash"
    assert robot.run("act", "hall", "tap", "dusty") == "rinse"
    assert robot.run("act", "hall", "tap", "thirsty") == "drink"


def test_a_remedy_that_did_harm_here_is_not_borrowed():
    robot = taught([DRINK, ("garage", "tap", "thirsty", "drink", "sick", "bad")])
    assert robot.run("act", "garage", "tap", "thirsty") == "unknown"


def test_an_outcome_can_be_the_next_need():
    robot = taught([("yard", "tap", "dusty", "wash", "wet"), ("yard", "tap", "wet", "wipe", "dry")])
    answers = [robot.run("act", "yard", "tap", state) for state in ["dusty", "wet", "dry"]]
    assert answers == ["wash", "wipe", "stay"]


@pytest.mark.parametrize("field", ["Situations", "Effects", "Actions"])
def test_the_answer_comes_from_the_synapses(field):
    robot = taught([WASH])
    robot.tick(ap.forget(field))
    assert robot.run("act", *WASH[:3]) == "unknown"


@pytest.mark.parametrize("seed", range(1, 6))
@pytest.mark.parametrize("outcome", ["clean", "shiny"])
def test_either_of_two_remedies_will_do(seed, outcome):
    robot = taught([WASH, DRINK, ("yard", "tap", "dusty", "wipe", outcome)], seed)
    assert robot.run("act", "yard", "tap", "dusty") in ("wash", "wipe")
