"""The language against Python itself, and against itself when frozen and thawed at every clock."""

# ruff: noqa: E501

from contextlib import redirect_stdout
from io import StringIO
from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import apstudio as ap
from apstudio.program.compiler import compile_program
from apstudio.program.running.interpreter import Interpreter, StopReason

# t(x) takes a clock and leaves a trace, so it shows both the order of evaluation and every place to pause.
TRACE = """
def t(x):
    print("t", x)
    idle()
    return x
"""

EXPRESSIONS = r"""
7 // 2, 7 % -3, 2 ** -1, 2 ** 100, 1 << 70, -5 >> 1, ~5, 6 & 3, 6 | 3, 6 ^ 3, 1 / 4, +True, not []
t(1) + t(2) * t(3), t(0) and t(1), t(0) or t([]) or t("x"), t(1) if t(0) else t(2)
t(1) < t(2) <= t(2) > t(5) < t(9), 1 < 2 < 3, None is None, [] is not None, 3 in range(5), 2.0 in range(5)
[t(1), *t([2, 3]), t(4)], (*"ab", t(1)), {t("a"): t(1), **t({"b": 2}), "a": t(3)}, {1, 2, *[2, 3]}
"abcdef"[t(1):t(-1):2], [1, 2, 3][::-1], (1, 2, 3)[-1], range(10)[2:5], {(1, 2): 3}[1, 2]
[(x, y) for x in t([1, 2, 3]) if t(x) != 2 for y in range(t(x)) if y or x == 1]
{k: t(v) for k, v in zip("abc", range(10**12))}, {x % 3 for x in range(9)}, [[t(y) for y in range(x)] for x in (1, 2)]
any(t(x) > 1 for x in [1, 2, 3]), all(t(x) < 2 for x in [1, 2, 3]), any([]), all([0]), sum(t(x) for x in [1, 2])
next(x for x in [1, 2, 3] if t(x) > 1), next((x for x in []), "none"), next(iter({"a": 1}))
sorted(["bb", "a", "ccc"], key=len, reverse=True), sorted([3, 1, 2], key=lambda x: -t(x)), sorted("bA", key=str.lower)
max({"a": 1, "b": 2}, key={"a": 5, "b": 2}.get), min(3, 1, 2, key=t), max([], default=7), min([2, 1]), max(1, 5, 2)
sorted([(1, "b"), (0, "c"), (1, "a")], key=lambda pair: pair[0], reverse=True), sorted([2, 1], key=None)
list(map(str, [1, 2])), list(filter(None, [0, 1])), list(filter(lambda x: t(x) % 2, range(4))), sum(map(t, [1, 2]))
abs(-2), round(2.567, 1), round(2.5), round(1234, -2), int("12"), int("ff", 16), int(2.9), float("1.5"), bool("")
divmod(7, 2), pow(2, 5), chr(1103), ord("я"), bin(5), hex(255), repr("a"), str([1, "a", None]), len(range(3, 20, 4))
list(enumerate("ab", 1)), list(reversed([1, 2])), tuple("ab"), dict([(1, 2)], a=3), dict.fromkeys("ab", 0)
sum([[1], [2]], []), sum([0.5, 1], 1), isinstance(1, int), isinstance("a", (list, dict)), isinstance(True, int)
f"{t(1.5):>8.2f}|{'я'!r}|{t(3):{t('0')}3}|{0.256:.1%}|{[1, 'a']}|{{}}|{1 + 1 = }", format(1234567, ",")
"{} {x:>3} {!r}".format(1, "a", x=2), "%5.1f %s %%" % (1.25, "a"), "%(a)s" % {"a": [1]}, "%d" % 3
" a,b ".strip().split(","), "-".join(["a", "b"]), "aXb".lower().replace("x", "yy"), "a=b".partition("="), "7".zfill(3)
"ab".startswith(("x", "a")), "a b c".rsplit(maxsplit=1), "ab" * 2, 2 * [0], "a" in "cat", "abc".index("c")
{1, 2} | {3}, {1, 2} & {2}, {1, 2} - {2}, {1, 2} ^ {2, 3}, {1} < {1, 2}, {1, 2} >= {2}, {2, 1} == {1, 2}, {1} != [1]
{1}.union([2], [3]), {1, 2}.intersection([2]), {1}.issubset([1, 2]), {1}.isdisjoint([2]), {1, 2}.issuperset([3])
{"a": 1, "b": 2}.keys() & {"b"}, "a" in {"a": 1}.keys(), list({"a": 1}.items()), {"a": 1} | {"b": 2}, {}.get(1, 2)
{frozenset([1, 2]): "x"}[frozenset([2, 1])], str(set()), str({1}), (n := t(3)) + n, [1, 2] < [1, 3], (2.0).is_integer()
""".strip().splitlines()

PROGRAMS = [
    '''
    """A docstring."""
    total = 0
    SIZES = [n * n for n in range(3)]

    def add(x, by=SIZES[-1], *more, scale: int = 1, **named) -> int:
        """Another."""
        global total
        total += (x + by + sum(more) + len(named)) * scale
        return total

    def main():
        return [total, add(t(1)), total, add(1, 2, 3, scale=t(2)), add(*[1, 2], **{"z": 0}), add(by=0, x=t(5))]
    ''',
    """
    def remember(x, seen=[]):
        seen.append(t(x))
        return list(seen)

    def fib(n):
        return t(n) if n < 2 else fib(n - 1) + fib(n - 2)

    def main():
        return remember(1), remember(2), fib(4)
    """,
    """
    def main():
        a, (b, *c), [d] = 1, t([2, 3, 4]), "x"
        *e, f = range(3)
        a, b = b, a
        g = h = []
        g.append(1)
        c[t(0)], c[t(1)] = c[1], c[0]
        c[t(0)] = t(9)
        i: int = 5
        return a, b, c, d, e, f, h, g is h, i
    """,
    """
    def main():
        n, items, table, members = 7, [1], {"k": 1}, {1, 2}
        alias, same = items, members
        n += t(1); n -= 1; n *= 4; n //= 3; n %= 7; n **= 3; n <<= 2; n >>= 1; n |= 1; n &= 13; n ^= 6; n /= 2
        items += t((2, 3)); items *= 2; items[t(0)] += t(10); items[1:3] += [0]; items[:1] = "ab"
        table[t("k")] *= 5; table |= {"j": 0}
        members |= {3, 4}; members -= {1}; members &= {2, 3, 9}; members ^= {3, 5}
        del items[0], items[-2:], table["j"]
        return n, alias, table, same
    """,
    """
    def main():
        found = []
        for x in range(6):
            if x == 1:
                continue
            elif x == 2:
                pass
            elif t(x) == 4:
                break
            else:
                found.append(x)
        else:
            found.append("never")
        while t(len(found)) < 4 and True:
            found.append(x)
        else:
            found.append("done")
        for y in []:
            pass
        else:
            found.append([x for x in "ab"] + [x])
        return found
    """,
    """
    def main():
        queue, seen = [1], {}
        view = seen.keys()
        for x in queue:
            if t(x) < 4:
                queue.append(x + 1)
            seen.setdefault(x % 2, []).append(x)
        for key in seen:
            seen[key] = t(seen[key])
        for x in queue:
            del queue[:3]
            t(x)
            queue += [7, 8] if x == 1 else []
        return queue, seen, len(view)
    """,
    """
    def main():
        items, table, members = [3, 1, 2], dict(a=1), set()
        items.insert(0, 5); items.extend(range(2)); items.remove(1); items.reverse()
        popped = items.pop(), items.pop(0), items.count(2), items.index(2)
        items.sort(key=lambda x: t(-x)); first = items.copy(); items.sort()
        table.update({"b": 2}, c=3); table.update([("d", 4)])
        popped += table.pop("a"), table.pop("z", None), table.popitem(), list(table.values())
        members.add(1); members.update([2, 3]); members.discard(9); members.remove(2)
        print("a", 1, sep="-", end=""); t(0); print("b\\nc"); print(); print("unfinished", end="")
        return items, first, table, members, popped
    """,
]


def by_python(program):
    namespace = {"idle": lambda: None}
    with redirect_stdout(StringIO()) as printed:
        exec(program, namespace)
        result = namespace["main"]()
    return result, printed.getvalue().splitlines()


def thawed_at_every_clock(simulation):
    """Each clock is taken by a new machine, which has only the bytes of the last."""
    program = compile_program(simulation.project)
    machine = Interpreter(program, simulation)
    machine.call("main", (), {})
    while True:
        frozen, machine = machine.freeze(), Interpreter(program, simulation)
        machine.thaw(frozen)
        wait = machine.run()
        if wait is StopReason.DONE:
            return machine.result, simulation.output
        if wait is StopReason.CLOCK:
            frozen, machine = machine.freeze(), Interpreter(program, simulation)
            machine.thaw(frozen)
            simulation.tick(*machine.actions)
            machine.complete_clocks(1)


def assert_like_python(program, simulation_of):
    expected = by_python(program)
    simulation = simulation_of(program)
    assert (simulation.run(), simulation.output) == expected
    assert thawed_at_every_clock(simulation_of(program)) == expected


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_expressions(expression, simulation_of):
    assert_like_python(f"{TRACE}\ndef main():\n    return {expression}\n", simulation_of)


@pytest.mark.parametrize("program", PROGRAMS, ids=range(len(PROGRAMS)))
def test_programs(program, simulation_of):
    assert_like_python(dedent(program) + TRACE, simulation_of)


SHAPES = [
    *("t({})", "bump({})", "(-{})", "(not {})", "({} + {})", "({} * {})", "({} // {})", "({} - {})"),
    *("({} and {})", "({} or {} or {})", "({} if {} else {})", "({} < {} <= {})", "({} == {})"),
    *(
        "[{}, {}, {}][{} % 3]",
        "max({}, {})",
        "sum([{}, *[{}], {}])",
        "({} in ({}, {}))",
        "{{1: {}}}.get({}, {})",
    ),
    *("sum([{} for x in [{}, {}] if {}])", "any({} for x in ({}, {}))", "min([{}, {}], key=lambda x: {})"),
    *("len(str({}) + str({}))", "second(b={}, a={})"),
]
HELPERS = """
g = 0
def bump(x):
    global g
    g += 1
    return t(x)
def second(a, b):
    return b
"""


def _compound(parts):
    def filled(shape):
        return st.tuples(*[parts] * shape.count("{}")).map(lambda chosen: shape.format(*chosen))

    return st.sampled_from(SHAPES).flatmap(filled)


@settings(max_examples=250)
@given(st.recursive(st.sampled_from(["0", "1", "2", "x", "g", "t(3)", "bump(0)"]), _compound, max_leaves=25))
def test_random_expressions(simulation_of, expression):
    program = f"{TRACE}{HELPERS}\ndef main():\n    x = 5\n    return {expression}, g, x\n"
    try:
        assert_like_python(program, simulation_of)
    except ZeroDivisionError:
        with pytest.raises(ap.ProgramError, match="Division by zero"):
            simulation_of(program).run()


def test_stepping_back_into_an_expression_repeats_the_rest(simulation_of):
    simulation = simulation_of(dedent(PROGRAMS[5]) + TRACE)
    result, output, end = simulation.run(), list(simulation.output), simulation.clock
    for clock in reversed(range(end)):
        simulation.seek(clock)
        simulation.proceed()
        assert (simulation.result, simulation.output, simulation.clock) == (result, output, end)


def test_values_too_deep_for_pickle_survive_a_pause(simulation_of, as_main):
    program = as_main("""
        shared = {"set": {1}}
        chain, ring = None, [shared, shared.keys()]
        ring.append(ring)
        for n in range(3000):
            chain = (n, chain) if n % 100 else [n, chain, shared]
        idle()
        total = 0
        while chain:
            last, total, chain = chain, total + chain[0], chain[1]
        last[2]["new"] = 1
        return total, ring[2][2][0], list(ring[1])
    """)
    assert thawed_at_every_clock(simulation_of(program)) == by_python(program)
