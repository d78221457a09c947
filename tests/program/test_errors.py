import pytest

import apstudio as ap
from apstudio.program.compiler import list_procedures, parse_arguments

BEFORE_THE_RUN = [
    ("found = 1; print(fuond)", "Did you mean “found”"),
    ("reset(Af)", "Did you mean “AF”"),
    ("present(CU, football)", "goes in quotes"),
    ("setle(AF)", "Did you mean “settle”"),
    ("[].apend(1)", "Did you mean “append”"),
    ('count("AFF")', "no node “AFF”"),
    ("main(1)", "too many arguments"),
    ("learn(AF, lable='x')", "Did you mean “label”"),
    ("len()", "needs the argument"),
    ("learn(AF, 2)", "from -1 to 1"),
    ("idle(-1)", "whole number from 0"),
    ("normalize(AF)", "does not suit “AF”"),
    ("present(AF, str(1))", "does not suit “AF”"),
    ("send(DF, AF)", "No excitatory link"),
    ("inhibit(AF, BF, shift=len([]))", "No inhibitory link"),
    ("send(DF, DF)", "Several links"),
    ("send(AF.top, BF)", "no port “top”"),
    ("learn(AF), forget(AF)", "cannot both"),
    ("with learn(AF): learn(AF, -1)", "two different ways"),
    ("x = reset(AF)", "is an action"),
    ("[reset(field) for field in (AF, BF)]", "is an action"),
    ("reset(AF), print(1)", "Only actions"),
    ("hold(AF), settle(AF)", "“with” block"),
    ("with hold(AF) as x: pass", "no “as”"),
    ("main", r"write main\(…\)"),
    ("import os", "cannot import"),
    ("def inner(): pass", "inside a block"),
    ("f = lambda: 1", "lambda can only"),
    ("raise ValueError", "no “raise”"),
    ("break", "inside a loop"),
    ("assert (1 == 2, 'why')", "always hold"),
    ("x = (1 +", "Syntax error"),
    ("x = b'bytes'", "no value like this"),
    ("x = '\0'", "null character"),
    ("().__class__", "no attributes"),
    ("[].__len__()", "no method"),
    ("AF.size = 1", "Only a variable"),
    ("open('file')", "no procedure, action or function"),
    ("eval('1')", "no procedure, action or function"),
]

DURING_THE_RUN = [
    ("{'football': 1}['futball']", "Did you mean “football”"),
    ("[1][3]", "no item 3 in this list: its length is 1"),
    ("{}[1:]", "cannot be sliced"),
    ("1 / 0", "Division by zero"),
    ("1 + 'a'", "wrong kind"),
    ("int('x')", "does not fit"),
    ("{[1]: 2}", "Use a tuple"),
    ("print(x); x = 1", "“x” has no value yet"),
    ("a, b = [1]", "Cannot unpack"),
    ("for x in 5: pass", r"use range"),
    ("'a'.append(1)", "str has no method “append”"),
    ("(1,).sort(key=abs)", "tuple has no method “sort”"),
    ("[].append()", r"append\(item\) needs"),
    ("[].pop()", "empty list"),
    ("max([])", "nothing to choose"),
    ("', '.join([1])", "Only text"),
    ("main(*[1])", "too many arguments"),
    ("(-8) ** 0.5", "fractional power"),
    ("'{0.real}'.format(1)", "only be a number or a name"),
    ("objects('zoo')", "no table “zoo”"),
    ("field = BF; learn(field)", "does not suit “BF”"),
    ("names = ['a']; present(CU, names)", r"put \* before it"),
]


@pytest.mark.parametrize(("line", "message"), BEFORE_THE_RUN)
def test_found_before_the_run(simulation_of, as_main, line, message):
    simulation = simulation_of(as_main(f"idle()\n{line}"))
    with pytest.raises(ap.ProgramError, match=message) as caught:
        simulation.run()
    assert (caught.value.line, simulation.clock) == (3, 0)


@pytest.mark.parametrize(("line", "message"), DURING_THE_RUN)
def test_found_during_the_run(simulation_of, as_main, line, message):
    simulation = simulation_of(as_main(f"idle()\n{line}"))
    with pytest.raises(ap.ProgramError, match=message) as caught:
        simulation.run()
    assert (caught.value.line, simulation.clock) == (3, 1)


@pytest.mark.parametrize("line", ["main()", "x = main()", "reset(AF)", "idle()"])
def test_the_top_level_takes_no_clock(simulation_of, line):
    with pytest.raises(ap.ProgramError, match="line 3: The top level takes no clock"):
        simulation_of(f"def main():\n    idle()\n{line}").run()


def test_a_failed_assert_shows_both_sides_and_the_message(simulation_of, as_main):
    with pytest.raises(ap.AssertError) as caught:
        simulation_of(as_main('имя = "мяч"\nassert [имя] == names(AF), f"after {clock()} clocks"')).run()
    assert str(caught.value) == (
        "program line 3: The assertion “[имя] == names(AF)” failed. "
        "The left side is ['мяч'] and the right side is []. after 0 clocks"
    )


def test_an_unknown_procedure_or_a_missing_argument(simulation_of):
    simulation = simulation_of("def teach(name): pass")
    with pytest.raises(ap.ProgramError, match="Did you mean “teach”"):
        simulation.run("taech")
    with pytest.raises(ap.ProgramError, match="needs the argument “name”"):
        simulation.run("teach")


def test_procedures_are_listed_for_menus():
    listed = list_procedures("def a(x, y=1): unknown()\n\ndef b(): pass")
    assert [(each.name, each.line, each.parameters, each.required) for each in listed] == [
        ("a", 1, ("x", "y"), ("x",)),
        ("b", 3, (), ()),
    ]
    assert list_procedures("def a(:") == []


def test_typed_arguments_are_literals():
    assert parse_arguments('"мяч", [1, -2], share=0.5') == (["мяч", [1, -2]], {"share": 0.5})
    assert parse_arguments(" ") == ([], {})
    for text in ("football", "len([])", "1), call(2", "1)(2", "*[1]", "{[]}", "a=1, a=2"):
        with pytest.raises(ap.ProgramError, match="text in quotes"):
            parse_arguments(text)
