"""The animals project gives whole, right answers, or says what size of memory it needs."""

import random
import re
from pathlib import Path

import pytest

import apstudio as ap
from apstudio.model.tables import Table

ANIMALS = Path(__file__).parents[2] / "projects" / "animals.aps"
PERFECT = {"decoded": 1.0, "named": 1.0}
OTTER = ["coat=fur", "food=fish", "home=river", "legs=4", "nocturnal", "size=small", "swims"]


def simulation(table=None, **settings):
    project = ap.load(ANIMALS)
    project.configure(**settings)
    if table is not None:
        project.set_table("animals", table)
    return ap.Simulation(project)


def taught(*rows):
    sim = simulation(Table(("name", "coat", "home"), rows) if rows else None)
    sim.run("teach")
    return sim


def random_table(rows, columns, values):
    rng = random.Random(1)
    cells = tuple(
        (f"row {row}", *(f"v{rng.randrange(values)}" for _ in range(columns))) for row in range(rows)
    )
    return Table(("name", *(f"c{column}" for column in range(columns))), cells)


@pytest.mark.parametrize(
    ("seed", "table"),
    list(
        enumerate(
            ["zoo", *(f"tables/named/{name}" for name in ("soybean", "vote", "audiology", "mushroom"))], 1
        )
    ),
)
def test_every_row_of_a_public_table_is_decoded_and_named(public_data, table, seed):
    assert simulation(ap.read_table(public_data / f"{table}.csv"), seed=seed).run("score") == PERFECT


@pytest.mark.parametrize(
    "shape", [(600, 8, 3), (30, 100, 4), (100, 12, 1000)], ids=["long", "wide", "varied"]
)
def test_a_small_memory_gives_no_answers_and_names_a_size_that_works(shape):
    table = random_table(*shape)
    sim = simulation(table, neurons=1024)
    with pytest.raises(ap.Error, match="too small") as refusal:
        sim.run("score")
    assert sim.run("features_of", name="row 0") == "unknown"
    assert sim.run("name_of", features=table.objects()[0][1]) == "unknown"
    needed = int(re.search(r"neurons = (\d+)", str(refusal.value))[1])
    assert simulation(table, neurons=needed).run("score") == PERFECT


def test_larger_masks_work_too():
    assert simulation(neurons=4096, assembly=64).run("score") == PERFECT


def test_answers_come_from_the_synapses():
    sim = simulation()
    assert sim.run("features_of", name="otter") == "unknown"
    assert sim.run("name_of", features=OTTER) == "unknown"
    sim.run("teach")
    assert sim.run("features_of", name="otter") == OTTER
    assert sim.run("name_of", features=OTTER) == "otter"


@pytest.mark.parametrize(
    ("features", "name"),
    [
        (["coat=fur", "home=river", "food=fish"], "otter"),
        ([*OTTER, "wheels"], "otter"),
        ([*OTTER[1:], "coat=shell"], "otter"),
        (["coat=fur", "wheels", "engine"], "unknown"),
        (["otter"], "unknown"),
    ],
)
def test_an_inexact_cue_names_the_nearest_row_if_that_has_most_of_it(features, name):
    assert taught().run("name_of", features=features) == name


def test_rows_that_share_a_name_are_not_mixed():
    sim = taught(("frog", "skin", "pond"), ("frog", "slime", "tree"))
    assert sim.run("features_of", name="frog") == ["coat=skin", "home=pond"]
    assert sim.run("name_of", features=["coat=slime", "home=tree"]) == "frog"


def test_a_row_is_told_from_one_that_has_more():
    sim = taught(("ape", "fur", "tree"), ("bear", "fur", ""))
    assert sim.run("features_of", name="bear") == ["coat=fur"]
    assert sim.run("name_of", features=["coat=fur"]) == "bear"


def test_odd_spellings_are_recalled():
    sim = taught(("coat=fur", "fur", "tree"), ("e\u0308ж #2", "spines", "cafe\u0301"))
    assert sim.run("features_of", name="coat=fur") == ["coat=fur", "home=tree"]
    assert sim.run("score") == PERFECT
