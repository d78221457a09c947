from itertools import combinations, islice, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import apstudio as ap
from apstudio.model.arranging.layout import free_positions, lay_out, offset_to_free_space
from apstudio.model.project import Project


def buffers(count, pairs):
    project = Project()
    for number in range(count):
        project.add(f"B{number}", "buffer")
    for source, target in pairs:
        project.link(f"B{source}", f"B{target}")
    return project, [node.id for node in project.nodes]


def apart(places):
    return all(abs(a[0] - b[0]) >= 200 or abs(a[1] - b[1]) >= 120 for a, b in combinations(places, 2))


def test_signals_flow_from_left_to_right():
    project, ids = buffers(4, [(2, 0), (0, 1), (3, 0)])
    x = {name: place[0] for name, place in lay_out(project, ids).items()}
    assert x["B2"] == x["B3"] < x["B0"] < x["B1"]


@given(st.sets(st.tuples(st.integers(0, 19), st.integers(0, 19)), max_size=45))
def test_any_graph_is_placed_clear_of_itself_and_of_what_is_there_and_the_same_each_time(pairs):
    project, ids = buffers(20, sorted(pairs))
    taken = [(0, 0), (300, 500)]
    places = lay_out(project, ids[2:], taken)
    assert places.keys() == set(ids[2:])
    assert apart([*taken, *places.values()])
    assert lay_out(project, ids[2:], taken) == places
    assert all(node.at is None for node in project.nodes)


def test_many_loose_nodes_make_a_block_and_not_a_line():
    project, ids = buffers(400, [])
    xs, ys = zip(*lay_out(project, ids).values(), strict=True)
    assert 0.5 < max(xs) / max(ys) < 2


def test_free_spots_start_at_the_wish_and_avoid_what_is_taken():
    assert next(free_positions(Project(), (5, 7), [])) == (5, 7)
    taken = [(0, 0), (290, 10)]
    assert apart([*taken, *islice(free_positions(Project(), (5, 7), taken), 12)])


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_feedback_runs_leftward(order):
    first, second, third = order
    project, ids = buffers(4, [(3, first), (first, second), (second, third), (third, second), (third, first)])
    places = lay_out(project, ids)
    assert sorted(ids, key=places.get) == [f"B{number}" for number in (3, *order)]


POINTS = st.lists(st.tuples(st.integers(-900, 900), st.integers(-900, 900)), max_size=12)


@given(POINTS, POINTS)
def test_a_piece_is_shifted_clear_and_then_left_alone(piece, taken):
    across, down = offset_to_free_space(Project(), piece, taken)
    moved = [(x + across, y + down) for x, y in piece]
    assert all(apart([one, other]) for one in moved for other in taken)
    assert offset_to_free_space(Project(), moved, taken) == (0, 0)


def test_a_hierarchy_reads_from_its_coders_to_its_top(football_path):
    project = ap.load(football_path.with_name("scenes.aps"))
    x = {name: place[0] for name, place in lay_out(project, project.graph).items()}
    assert x["Features"] == x["Names"] < x["Parts"] < x["Objects"] < x["Members"] < x["Scenes"]


def test_a_graph_with_many_cycles_gets_the_force_layout():
    project, ids = buffers(12, [(a, (a + step) % 12) for a in range(12) for step in (1, 5, 11)])
    assert (
        lay_out(project, ids)
        == lay_out(project, ids, method="force")
        != lay_out(project, ids, method="layers")
    )
    assert apart(lay_out(project, ids).values())
