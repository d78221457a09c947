import numpy as np
import pytest

import apstudio as ap


def test_football_gives_the_check_values(football_path):
    simulation = ap.Simulation(ap.load(football_path), on_print=None)
    simulation.run()
    assert simulation.clock == 118
    assert simulation.output == [
        "round, leather outside: football",
        "football: ['leather outside', 'round', 'rubber inside']",
    ]


def test_actions_on_one_line_share_a_clock(simulation_of, as_main):
    program = as_main("""
        force(BF, [1]), force(BF, range(2, 4)), force(DF, {7})
        return clock(), active(BF), active(DF)
    """)
    assert simulation_of(program).run() == (1, [1, 2, 3], [7])


def test_with_reaches_into_calls_and_ends_however_the_block_is_left(simulation_of):
    program = """
        seen = []
        def look():
            idle()
            seen.append(active(DF))
        def returns():
            with force(DF, [4]):
                return look()
        def main():
            with force(DF, [1]):
                for n in [2, 3]:
                    with force(DF, [n]), force(DF, [9]):
                        look()
                        if n == 2:
                            continue
                        break
                look()
                returns()
                look()
            look()
            return seen
    """
    assert simulation_of(program).run() == [[1, 2, 9], [1, 3, 9], [1], [1, 4], [1], []]


@pytest.mark.parametrize(
    ("action", "limit", "outcome", "clocks"),
    [
        ("hold(DF)", 50, "stable", 2),
        ('send(DF, DF, shift="cross")', 50, "cycle", 3),
        ("send(DF.out, DF, 1)", 50, "limit", 50),
        ("send(DF, DF, 1)", 600, "cycle", 513),
        ("hold(DF)", 1, "limit", 1),
    ],
)
def test_settle_counts_only_its_own_states(simulation_of, as_main, action, limit, outcome, clocks):
    program = as_main(f"""
        force(DF, [0])
        with {action}:
            return settle(DF, limit={limit}), clock() - 1
    """)
    assert simulation_of(program).run() == (outcome, clocks)


@pytest.mark.parametrize("pause", range(1, 6))
def test_settle_ends_alike_when_paused_or_stepped_back(simulation_of, as_main, pause):
    program = as_main("""
        force(DF, [0])
        with send(DF, DF, shift="cross"):
            return settle(DF), settle(DF, limit=2), clock()
    """)
    simulation = simulation_of(program)
    simulation.start()
    simulation.proceed(pause)
    simulation.proceed()
    assert simulation.result == ("cycle", "limit", 6)
    simulation.seek(pause)
    simulation.proceed()
    assert simulation.result == ("cycle", "limit", 6)


def test_settle_refuses_an_unknown_node_before_any_clock(simulation_of):
    simulation = simulation_of("def main(node):\n    settle(node)")
    with pytest.raises(ap.ProgramError, match="line 2: There is no node “AFF”"):
        simulation.run("main", "AFF")
    assert simulation.clock == 0


def test_idle_can_be_paused_part_way(simulation_of, as_main):
    simulation = simulation_of(as_main("idle(0)\nidle(1000)\nreturn clock()"))
    simulation.start()
    simulation.proceed(300)
    assert (simulation.clock, simulation.line) == (300, 3)
    simulation.proceed()
    assert simulation.result == 1000


def test_variables_hide_nodes_and_functions_have_their_own_names(simulation_of):
    program = """
        def names(AF):
            return AF + 1
        def main():
            count = [BF for BF in "x"]
            force(BF, [5])
            return names(1), count, count(BF), BF
    """
    result = simulation_of(program).run()
    assert result == (2, ["x"], 1, "BF")
    assert type(result[3]) is str


def test_the_top_level_runs_once_and_globals_last(simulation_of):
    simulation = simulation_of("""
        print("top")
        calls = []
        def main(x):
            calls.append(x)
            return calls
    """)
    simulation.run("main", 1).append("a copy")
    assert simulation.run("main", x=2) == [1, 2]
    assert simulation.output == ["top"]


def test_python_arguments_are_copied_in(simulation_of):
    simulation = simulation_of(
        "def main(items, array, names):\n    items.clear()\n    return array * 2, list(names)"
    )
    items = [1]
    assert simulation.run("main", items, np.arange(2), {"b", "a", "c"}) == ([0, 1, 0, 1], ["a", "b", "c"])
    assert items == [1]
    with pytest.raises(ap.ProgramError, match="cannot take a module"):
        simulation.run("main", np, 1, 2)


def test_sets_keep_the_order_of_insertion(simulation_of, as_main):
    program = as_main('return list({"z", "a", "m"} | {"b"}), str({30, 1, 20})')
    assert simulation_of(program).run() == (["z", "a", "m", "b"], "{30, 1, 20}")


def test_sample_gives_the_programs_own_items(simulation_of, as_main):
    program = as_main("pool = [[], []]\nsample(pool, 1)[0].append(1)\nreturn sorted(pool)")
    assert simulation_of(program).run() == [[], [1]]
