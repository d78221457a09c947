import pytest

import apstudio as ap
from apstudio.program.running import interpreter

DOUBLED = "a = b = ()\nfor n in range(90):\n    a, b = (a, a), (b, b)\n"
DEEP = "a = ()\nfor n in range(5000):\n    a = (a,)\n"

REFUSED = [
    ("10 ** 10 ** 10", "number is too large"),
    ("1 << 10 ** 10", "number is too large"),
    ("x = 3\nwhile True: x *= x", "number is too large"),
    ("'x' * 10 ** 10", "text is too long"),
    ("x = 'x'\nwhile True: x += x", "text is too long"),
    ("x = [0]\nwhile True: x.extend(x)", "value is too large"),
    ("[0] * 10 ** 10", "value is too large"),
    ("list(range(10 ** 15))", "value is too large"),
    ("range(9)[:: 10 ** 3000]", "numbers of a range"),
    ("sum(range(10 ** 12))", "value is too large"),
    ("force(AF, range(10 ** 12))", "value is too large"),
    ("sample(range(10 ** 12), 1)", "value is too large"),
    ("sum([[0] * 1000] * 10000, [])", "value is too large"),
    ("f'{1:10000000000}'", "too wide"),
    ("'%.999999999f' % 1", "too wide"),
    ("'{:{}}'.format(1, 10 ** 10)", "too wide"),
    ("'%*d' % (10 ** 10, 1)", "not supported"),
    ("('%(a)s' * 100000) % {'a': 'x' * 100000}", "too large"),
    ("('{0}' * 100000).format('x' * 100000)", "text is too long"),
    ("'x'.ljust(10 ** 10)", "text is too long"),
    ("x = 'x' * 10 ** 6\nx.replace('x', x)", "text is too long"),
    ("x = 'x' * 10 ** 6\nx.join(x)", "text is too long"),
    ("x = 'x' * 10 ** 6\nx.rfind('xy' + x[:500000])", "too much data"),
    ("x = [0] * 10 ** 6\n[" + "x[:], " * 100 + "]", "too much data"),
    ("main()", "call itself without end"),
    ("x = []\nwhile True:\n    x.append('x' * 10 ** 6 + str(clock()))\n    idle()", "grown too large"),
    ("while True:\n    print('x' * 10 ** 6)\n    idle()", "printed more than"),
    ("x = []\nx.append(x)\nprint(x)", "contains itself"),
    *((DOUBLED + use, "too large to compare") for use in ("print(a)", "a == b", "{a}", "sorted([a, b])")),
    *(
        (DOUBLED + use, "too large to compare")
        for use in ("a in [b]", "return a", "names(AF, a)", "{}.get(a)")
    ),
    *((DEEP + use, "nested more than") for use in ("str(a)", "{a: 1}", "return a")),
    (DOUBLED + "assert a is None", "a very large tuple"),
    ("x = " + "1 + " * 200 + "1", "nested more than"),
    ("x = " + "-" * 100_000 + "1", "nested more than"),
    ("x = " + "[" * 1000 + "]" * 1000, "Syntax error"),
    ("x = 1\n" * 100_000, "too long"),
]


@pytest.mark.parametrize(("body", "message"), REFUSED, ids=[body[-40:] for body, _message in REFUSED])
def test_refused_with_a_message(simulation_of, as_main, body, message):
    with pytest.raises(ap.ProgramError, match=message) as caught:
        simulation_of(as_main(body)).run()
    assert caught.value.line


def test_a_loop_that_takes_no_clock_is_stopped(simulation_of, as_main):
    with pytest.raises(ap.ProgramError, match=r"line [23]: .* without taking a clock"):
        simulation_of(as_main("while count(AF) == 0:\n    pass")).run()


def test_a_clock_renews_the_allowance_of_steps(simulation_of, as_main, monkeypatch):
    monkeypatch.setattr(interpreter, "MAX_STEPS", 5000)
    program = as_main("for n in range(20):\n    x = [k for k in range(1000)]\n    idle()\nreturn clock()")
    assert simulation_of(program).run() == 20


def test_a_busy_program_hands_control_back(simulation_of, as_main):
    simulation = simulation_of(as_main("while True: pass"))
    simulation.start()
    assert simulation.proceed(deadline=0) is False
    simulation.stop()
    assert simulation.procedure is None


@pytest.mark.parametrize(
    ("body", "result"),
    [
        ("return 0.5 in range(10 ** 15), len(range(10 ** 15)), round(5, -10 ** 10)", (False, 10**15, 0)),
        ("return len(sorted(set(range(200000)), reverse=True)), 1 ** 10 ** 10", (200000, 1)),
        ("x = list(range(20000))\nwhile x != []: x.pop(0)\nreturn x", []),
        ("x = 299\nif x == 0: pass\n" + "".join(f"elif x == {n}: return {n}\n" for n in range(1, 300)), 299),
    ],
    ids=range(4),
)
def test_large_but_sane_work_is_allowed(simulation_of, as_main, body, result):
    assert simulation_of(as_main(body)).run() == result
