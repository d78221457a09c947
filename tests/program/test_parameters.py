import pytest

import apstudio as ap
from apstudio.program.compiler import parse_arguments
from apstudio.program.parameters import format_arguments, list_parameters

PROGRAM = """
THINGS = {}
def inner(items):
    return inner(items) or [each for each in items]
def plain(name, features, share=0.5, label="7", loud=False, things=THINGS, shapes=["a, b", "c"]):
    inner(features)
def starred(first=1, *rest, last, **more):
    pass
def computed(codes=["1", 2], things=THINGS, *rest):
    pass
"""


def arguments(procedure, typed):
    return parse_arguments(format_arguments(list_parameters(PROGRAM, procedure), typed))


def test_types_come_from_defaults_and_from_use():
    assert [(each.type, each.default) for each in list_parameters(PROGRAM, "plain")] == [
        ("any", None),
        ("list", None),
        ("number", "0.5"),
        ("text", "7"),
        ("flag", "False"),
        ("any", "THINGS"),
        ("list", '"a, b", c'),
    ]


def test_typed_text_becomes_values():
    typed = {"name": "007", "features": 'it\'s, "a, b", 3', "share": "0,25", "loud": "True"}
    assert arguments("plain", typed) == (["007", ["it's", "a, b", 3], 0.25], {"loud": True})
    typed = {"name": "-2", "features": "мяч", "label": "8", "things": '{"a": [1]}'}
    assert arguments("plain", typed) == ([-2, ["мяч"]], {"label": "8", "things": {"a": [1]}})
    typed = {"*rest": "a, b", "last": '"3"', "**more": '{"x": 1}'}
    assert arguments("starred", typed) == ([1, "a", "b"], {"last": "3", "x": 1})


def test_defaults_before_starred_values_keep_their_values():
    assert arguments("computed", {"things": "5", "*rest": "a"}) == ([["1", 2], 5, "a"], {})
    with pytest.raises(ap.Error, match="Type a value for “things”"):
        arguments("computed", {"*rest": "a"})


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"name": " "}, "Fill in “name”"),
        ({"share": "half"}, "must be a number"),
        ({"features": "[1,"}, "brackets"),
    ],
)
def test_a_bad_value_is_named(typed, message):
    with pytest.raises(ap.Error, match=message):
        arguments("plain", {"name": "a", "features": "b"} | typed)


def test_types_are_found_in_any_kind_of_line_and_despite_errors_elsewhere():
    program = (
        "def broken(:\n    pass\n"
        "def main(a, b, c, d):\n"
        "    if d: x = 1; print(*a)\n"
        "    elif sorted(\n        b\n    ):\n        print('for x in d')\n"
        "    else: print(sum(c))\n"
        "for x in d: pass\n"
    )
    assert [each.type for each in list_parameters(program, "main")] == ["list", "list", "list", "any"]
