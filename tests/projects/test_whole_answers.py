"""The examples and the ready blocks give a whole list or none, however wide and alike the objects are."""

import random
from pathlib import Path

import pytest

import apstudio as ap
from apstudio.formats.projects.block_files import BUILT_IN_FOLDER

PROJECTS = Path(__file__).parents[2] / "projects"
BLOCK_PROCEDURES = """
def teach_whole(name, parts):
    teach_names1(parts)
    begin_whole1()
    for part in parts:
        show_name1(part)
        add_part1()
    learn_whole1(name)
"""


def example(name, more=""):
    project = ap.load(PROJECTS / f"{name}.aps")
    project.program += more
    return ap.Simulation(project)


def block(name, more):
    project = ap.load(BUILT_IN_FOLDER / f"{name}.aps")
    project.program += more
    return ap.Simulation(project)


def alike(count, width):
    """Objects that each have a third of all the features."""
    chance, pool = random.Random(1), [f"feature {number}" for number in range(3 * width)]
    return {f"thing {number}": sorted(chance.sample(pool, width)) for number in range(count)}


@pytest.mark.parametrize(("width", "fits"), [(1, True), (12, True), (36, False)])
def test_an_object_is_decoded_whole_or_not_at_all(width, fits):
    things, sim = alike(8, width), example("objects")
    sim.run("teach", things)
    for features in things.values():
        sim.run("recognize", features)
        assert sim.run("decode") in ([features] if fits else [features, "unknown"])


@pytest.mark.parametrize(
    ("members", "width", "fits"), [(3, 4, True), (2, 12, True), (12, 4, False), (3, 36, False)]
)
def test_a_scene_is_described_whole_or_not_at_all(members, width, fits):
    things = alike(members + 1, width)
    scenes = {"first": list(things)[1:], "second": list(things)[:-1]}
    sim = example("scenes", f"\nTHINGS = {things}\nSCENES = {scenes}\n")
    sim.run("teach")
    for scene, names in scenes.items():
        whole = {name: things[name] for name in names}
        assert sim.run("describe", scene) in ([whole] if fits else [whole, "unknown"])


def test_a_short_sequence_is_not_padded():
    sim = example("sequences")
    sim.run("teach_sequences", ["stop", "cat", "ox", "noon"])
    answers = [sim.run("complete", start) for start in ["ca", "cat", "o", "noo", "cats", "stops"]]
    assert answers == ["cat", "cat", "ox", "noon", "unknown", "unknown"]


def test_a_long_sequence_is_refused_and_not_cut():
    with pytest.raises(ap.Error, match="store needs 5 positions"):
        example("sequences").run("teach_sequences", ["stop", "store"])


@pytest.mark.parametrize(("width", "fits"), [(1, True), (12, True), (36, False)])
def test_a_level_gives_all_the_parts_or_none(width, fits):
    sim = block("level", BLOCK_PROCEDURES)
    for name, parts in alike(8, width).items():
        sim.run("teach_whole", name, parts)
        found = sim.run("parts_of_whole1")
        assert (found and sorted(found)) in ([parts] if fits else [parts, None])


def test_an_empty_place_of_a_sequence_has_no_item():
    sim = block("sequences", "")
    sim.run("teach_names1", [f"item {number}" for number in range(200)])
    sim.run("begin_sequence1")
    for place in (1, 2):
        sim.run("show_name1", f"item {place}")
        sim.run("add_item1", place)
    sim.run("learn_sequence1", "pair")
    assert [sim.run("item_at1", place) for place in (1, 2, 3)] == ["item 1", "item 2", None]
