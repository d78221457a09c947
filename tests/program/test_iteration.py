"""Loops, iterators and views against CPython, in programs that change and alias what they go through."""

import random
from textwrap import indent

import pytest

import apstudio as ap
from tests.program.test_like_python import TRACE, assert_like_python, by_python, thawed_at_every_clock

START = f"""{TRACE}
def grow(items, item):
    if len(items) < 7:
        items.append(item)
    return item

def number(item):
    return sum(map(number, item)) if isinstance(item, tuple) else item

def main():
    a, b, d, e, s, n = [3, 1, 2, 1], [5, 0, 4], {{1: 2, 0: 1, 4: 4}}, {{4: 4, 0: 1, 1: 2}}, {{1}}, 1
    alias, same, pairs, values, keys = a, d, d.items(), d.values(), d.keys()
"""

# In these, {name} stands for a random choice from the entry of that name.
GRAMMAR = {
    "list": ["a", "a", "b", "alias"],
    "dict": ["d", "same", "e"],
    "view": ["{dict}.items()", "{dict}.keys()", "pairs", "keys"],
    "int": ["n", "1", "2", "len({list})", "{list}[-1]", "{dict}[4]", "t(n)", "grow({list}, n)"],
    "item": ["number(x)", "number(x) + {int}", "t(number(x))", "grow({list}, number(x))"],
    "test": ["x not in {list}", "number(x) not in s", "number(x) not in {dict}", "{item} > 1", "{item} % 2"],
    "plain": [
        *("{list}", "{list}", "{view}", "{dict}.values()", "values", "range(4)", "reversed({list})"),
        *("enumerate({plain})", "zip({plain}, {plain})", "reversed({dict}.items())"),
    ],
    "items": [
        *("{plain}", "{plain}", "enumerate({items}, {int})", "zip({items}, {items})", "{numbers}"),
        *("(x for x in {items} if {test})", "filter(lambda x: {test}, {items})"),
    ],
    "numbers": [
        *("({item} for x in {items})", "map(lambda x: {item}, {items})", "map(number, {items})"),
        *(
            "({item} + y for y in (0, 1) for x in {items} if {test})",
            "(number(x) for x in {items} if {test})",
        ),
    ],
    "change": [
        *("grow({list}, {int})", "{list}[-1] = {int}", "{list}.reverse()", "{list}.sort()", "n += 1"),
        *("del {list}[1:2]", "{dict}[4] = {int}", "{dict}[0] += 1", "s.add(n)", "alias = {list}", "b = b[:]"),
    ],
    "line": [
        "{change}",
        "for x in {items}:\n    print(x)\n    {change}",
        "for x in {items}:\n    {change}\n    if {test}:\n        break\nelse:\n    print('all')",
        "print([{item} for x in {items}], list({items}))",
        "print(any({numbers}), all({numbers}), {int} in {numbers}, next(iter({items}), None))",
        "print(sum({numbers}), max({numbers}, key=t, default=0), sorted({numbers}, key=t))",
        "{list}.extend(x for _, x in zip(range(4), {numbers}))",
        "b += (x for _, x in zip(range(4), {numbers}) if {test})",
        "s.update({numbers})",
        "e.update((4, e[4] + x) for x in {numbers})",
        "print({view} == {view}, {view} <= {view}, {view} > {view}, {view} != s, (4, 4) in {view})",
        "kept = {plain}\n{change}\nfor x in kept:\n    print(x)\n    {change}",
    ],
}
STORED = [
    "kept = (number(x) + n for x in {plain} if x not in {list})\n{change}\nprint(list(kept))",
    "kept = map(number, {plain})\nfor x in kept:\n    print(x)\n    {change}",
    "kept = {plain}\nprint(list(kept), list(kept))",
]


class Choices(dict):
    def __init__(self, seed):
        self.random = random.Random(seed)

    def __missing__(self, name):
        return self.random.choice(GRAMMAR[name]).format_map(self)


def program_of(lines):
    return START + indent("\n".join([*lines, "return a, b, alias, d, e, s, n"]), "    ") + "\n"


@pytest.mark.parametrize("seed", range(150))
def test_random_programs_give_pythons_result(simulation_of, seed):
    choices = Choices(seed)
    assert_like_python(program_of([choices["line"] for _ in range(4)]), simulation_of)


def test_stored_iterators_give_pythons_result_or_say_why_not(simulation_of):
    refusals = []
    for seed in range(90):
        program = program_of([STORED[seed % len(STORED)].format_map(Choices(seed))])
        try:
            assert_like_python(program, simulation_of)
        except ap.ProgramError as error:
            refusals.append(error.message)
    assert 10 < len(refusals) < 60
    assert all("put it in list(…)" in message for message in refusals)


@pytest.mark.parametrize(
    "line",
    [
        "for i, x in enumerate(a):\n    print(i, grow(a, x))",
        "for x, y in zip(a, a[1:] + b):\n    a[2] = t(x + y)",
        "b.extend(x for x in a if x not in b)",
        "a.extend(zip(a, range(6)))",
        "d |= ((x, len(d)) for x in range(6, 9))",
        "s.difference_update(x for x in (1, 2) if t(len(s)))",
        "print(d.items() == e.items(), d.items() == {(1, 2), (0, 1), (4, 4)}, [pairs] == [e.items()])",
        "other = s\ns |= d.keys()\nprint(other, isinstance(frozenset(a) & d.keys(), set))",
        "d[9] = 9\nprint(len(pairs), sum(values), 9 in values)",
        "print(s.isdisjoint(t(x) for x in a), s.issuperset(map(t, b)), max(b, key=lambda x: grow(b, x + 1)))",
        "x = float('nan')\nprint(t(x) is x)",
        "assert 1 in (t(x) for x in a)",
        "kept = (sum(x for x in row) for row in [a, b])\nfor x in kept:\n    t(x)",
        "print(list(zip()), list(zip(a, a, strict=True)), dict(zip(a, map(t, b))))",
    ],
)
def test_known_cases_give_pythons_result(simulation_of, line):
    assert_like_python(program_of([line]), simulation_of)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("kept = zip(a, b)\nlist(kept), list(kept)", "zip can be gone through only once"),
        ("kept = (x for x in a if x not in b)\nb.extend(kept)", "has changed since it was made"),
        ("kept = map(d.get, a)\nd[1] = 7\nlist(kept)", "has changed since it was made"),
        ("[list(row) for row in [(x * y for x in a) for y in b]]", "has changed since it was made"),
        ("a = [0] * 900\nkept = map(abs, a)\na[-1] = 1\nsum(kept)", "has changed since it was made"),
        ("d.values() == [2, 1, 4]", "are not lists"),
        ("list(d.items()) != d.items()", "are not lists"),
        ("for x in zip(a, b, strict=True): pass", "differ in length"),
        ("list(zip(range(10**12)))", "too large"),
        ("print(enumerate(range(10**12)))", "too large"),
        ("a.extend(x for x in a)", "too large|without taking a clock"),
    ],
)
def test_refusals(simulation_of, monkeypatch, line, message):
    monkeypatch.setattr("apstudio.program.library.limits.MAX_ITEMS", 1000)
    with pytest.raises(ap.ProgramError, match=message):
        simulation_of(program_of([line])).run()


@pytest.mark.parametrize(
    "line",
    [
        "print(len(kept), kept[0], kept[1:], list(kept), list(kept))",
        "kept.sort(key=str)\nkept.append(1)\nkept[0] = 2\ndel kept[1]\nprint(kept, list(kept), list(kept))",
        "other = kept\nkept += [1]\nprint(other, [0] + kept + kept, 2 * kept, list(reversed(kept)))",
        "print(kept, bool(kept), isinstance(kept, list), f'{kept}', sum([kept], []))\nreturn kept",
    ],
)
@pytest.mark.parametrize("made", ["zip(a, b)", "reversed(a)", "d.items()", "map(t, a)", "(x for x in b)"])
def test_an_iterator_can_be_used_as_a_list(simulation_of, made, line):
    expected = by_python(program_of([f"kept = list({made})", line]))
    assert thawed_at_every_clock(simulation_of(program_of([f"kept = {made}", line]))) == expected


def test_a_loop_may_delete_from_its_dict(simulation_of):
    program = program_of(["for key, value in d.items():\n    del d[key]"])
    assert simulation_of(program).run()[3] == {}


def test_words_take_iterators(simulation_of, as_main):
    program = as_main("force(BF, map(abs, [-1, 2]))\nreturn active(BF), sample({1: 5}.values(), 1)")
    assert simulation_of(program).run() == ([1, 2], [5])


def test_a_watch_can_read_a_variable_that_its_comprehension_shadows(simulation_of, as_main):
    simulation = simulation_of(as_main("for n in [3]:\n    idle(2)"))
    simulation.start()
    simulation.run_until("clock() == 1")
    assert simulation.evaluate("n + sum(n for n in range(n))") == 6


def test_a_watched_iterator_is_not_used_up(simulation_of, as_main):
    simulation = simulation_of(as_main("pairs = zip('ab', 'cd')\nidle(2)\nreturn dict(pairs)"))
    simulation.start()
    simulation.run_until("clock() == 1")
    watched = simulation.evaluate("list(pairs)")
    simulation.proceed()
    assert dict(watched) == simulation.result == {"a": "c", "b": "d"}


def test_iterators_survive_a_pause_beside_a_value_too_deep_for_pickle(simulation_of):
    chain = "chain = None\nfor i in range(3000):\n    chain = [chain]"
    loop = "kept = map(abs, b)\nfor x in zip(enumerate(a), pairs, kept):\n    a[1] = d[0] = t(x)"
    assert_like_python(program_of([chain, loop]), simulation_of)
