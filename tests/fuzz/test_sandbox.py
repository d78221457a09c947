"""Whatever Python offers beyond the language's own lists is out of a program's reach."""

import builtins
import keyword

import pytest

import apstudio as ap
from apstudio.model.builtins import BUILTINS
from apstudio.program.library.methods import METHOD_NAMES
from apstudio.program.library.python_builtins import FUNCTIONS, TYPES

VALUES = {
    **{
        source: eval(source) for source in ("1", "1.5", "True", "None", "'a'", "[1]", "(1,)", "{1: 2}", "{1}")
    },
    "range(2)": range(2),
    "frozenset()": frozenset(),
    "{1: 2}.items()": [],
    "active(AF)": [],
    "AF": "",
    "main": lambda: None,
    "len": len,
    "str": str,
    "dict": dict,
}

WAYS_OUT = [
    "import os",
    "from os import path",
    "__import__('os')",
    "class A: pass",
    "x = __builtins__",
    "x = (y for y in [1]).gi_frame",
    "x = (lambda: 1).__globals__",
    "x = sorted([1], key=lambda y: y.__class__)",
    "x = sorted(['1'], key=eval)",
    "x = max(['FILE'], key=open)",
    "x = sorted(['{0.__class__}'], key=str.format)",
    "x = f'{(1).__class__}'",
    "x = f'{1:{(1).__class__}}'",
    "x = '{0.__class__}'.format(1)",
    "x = '{a.__class__}'.format(a=1)",
    "x = '{0:{0.__class__}}'.format(1)",
    "x = '{a.__class__}'.format_map({'a': 1})",
    "x = (1).__ｃlass__",
    "x = ｅval('1')",
    "x = [1]; x.append.__self__",
    "x = [1]; x.y = 1",
    "x = [1]; del x.y",
    "for [1].y in [1]: pass",
    "with open('FILE', 'w'): pass",
    "x = rows('FILE')",
    "x = objects('FILE')",
    "try: 1 / 0\n    except Exception as error: x = error",
    "match 1:\n        case int(real=x): pass",
    "x = yield",
]


def refused(line):
    project = ap.Project(neurons=64, assembly=4, program=f"def main():\n    {line}\n")
    project.add("AF", "associative")
    try:
        ap.Simulation(project, on_print=None).run()
    except ap.ProgramError as error:
        return error.line is not None
    return False


def test_the_helper_lets_a_sound_line_through():
    assert not refused("x = 'a'.upper(), len([1])")


def test_no_other_builtin_can_be_named():
    others = set(dir(builtins)) - {*FUNCTIONS, *TYPES, *BUILTINS, *keyword.kwlist, "print"}
    assert {"open", "eval", "exec", "getattr", "globals", "compile", "__import__"} <= others
    lines = [form.format(name) for name in others for form in ("x = {}", "x = {}()", "x = {}('a')")]
    assert [line for line in lines if not refused(line)] == []


@pytest.mark.parametrize("source", VALUES)
def test_no_attribute_can_be_read_and_no_other_method_called(source):
    names = dir(VALUES[source])
    lines = [f"x = ({source}).{name}" for name in names]
    lines += [f"x = ({source}).{name}()" for name in names if name not in METHOD_NAMES]
    assert [line for line in lines if not refused(line)] == []


@pytest.mark.parametrize("line", WAYS_OUT)
def test_no_way_out(line, tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("name,legs\ndog,4\n")
    assert refused(line.replace("FILE", table.as_posix()))
    assert table.read_text() == "name,legs\ndog,4\n"
