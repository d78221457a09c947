import ast
import subprocess
import sys

import pytest

import apstudio as ap
from apstudio.model.renaming import rename_table_in_program


def renamed(program, old="A", new="Поле"):
    project = ap.Project(program=program)
    project.add(old, "buffer")
    project.rename(old, new)
    return project.program


# @ marks where A means the node.
@pytest.mark.parametrize(
    "program",
    [
        "def main():\n    send(@, AB), reset(@)  # A\n    print('A', x.A, f(A=1), @.out)",
        "def main():\n    print('я', f'A {count(@)} {{A}} {x:{count(@)}}' f'''\n{@!r} {\"A\"}''')",
        "def a(A): return A\ndef b():\n    A = 1\n    return A\ndef c(A=@): pass\ndef d(): return @",
        "def main(): return [A for A in [@] if A], @, sorted([@], key=lambda A: A)",
        "def A(x): pass\ndef main(): return A(@), sorted([], key=A), dict(key=@)",
        "def a(x): del(A)\ndef b():\n    for(A, x) in y: reset(A)\ndef c(): send(@.a, @), f('reset(A)')",
        "def a():\n    reset(@)\n    x = '''\ndef b(A):\n'''\n    send(x, @)\ndef c(): map(A, x)",
        "def a(): reset(A)\ndef b():\n    global A\n    A = 1",
        "A = 1\ndef main(): return A",
        "def set_it():\n    global A\n    A = 1\ndef main(): return A",
        "def main():\r\n\treset(@)\r\n",
        "def broken(:\n    send(@, f'A {@}', A=1)  # A\n    x.A\ndef sound(A): return A\ndef b(): reset(@)",
    ],
)
def test_only_the_node_is_renamed(program):
    assert renamed(program.replace("@", "A")) == program.replace("@", "Поле")


def test_an_id_that_is_also_a_prefix_or_an_escape():
    assert renamed("x = f'{f}\\f', f", old="f", new="g") == "x = f'{g}\\f', g"
    assert renamed("x = f'{r!r}', r''", old="r", new="g") == "x = f'{g!r}', r''"


def test_a_cyrillic_id_is_not_found_inside_a_longer_name():
    assert renamed("x = Имя, Имя2, МоёИмя", old="Имя", new="N") == "x = N, Имя2, МоёИмя"


@pytest.mark.parametrize(
    "program", ["def f(x): reset(A)", "x = 1\ndef f(): reset(A)", "def f(): return [A for x in []]"]
)
def test_an_id_that_a_variable_would_hide_is_refused(program):
    project = ap.Project(program=program)
    project.add("A", "buffer")
    with pytest.raises(ap.ModelError, match="variable “x”"):
        project.rename("A", "x")
    assert "A" in project
    assert project.program == program


def test_a_variable_elsewhere_does_not_stand_in_the_way():
    assert renamed("def f(x): pass\ndef g(): reset(A)", new="x") == "def f(x): pass\ndef g(): reset(x)"


@pytest.mark.parametrize(
    "program",
    [
        'def a():\n    global t\n    t = "@"\ndef b():\n    return rows(t)\n',
        't = "pets"\ndef a():\n    t = "@"\n    return rows(t)\n',
        't = "pets"\ndef a(t):\n    return rows(t)\ndef b():\n    a(\n        "@",\n    )\n',
        'def a(n):\n    if n: t = "@"\n    elif rows(t): pass\n    else: t = "@"\n',
        'def a(t="@"):\n    print(f"{len(rows(t))} pets", "pets")  # rows("pets")\n',
        'def a():\n    return "@"\nALL = [a()]\ndef b():\n    for t in ALL:\n        u = t\n    rows(u)\n',
        'def a():\n    t = "@"\n    if = 3\n    rows(t)\n    print(rows("@"\n',
        'def a():\n    arrows("pets")\ndef arrows(t):\n    print(t)\n',
    ],
)
def test_a_table_is_renamed_only_where_it_is_read(program):
    assert rename_table_in_program(program.replace("@", "pets"), "pets", "zoo") == program.replace("@", "zoo")


def test_renaming_a_table_parses_only_the_lines_that_its_name_passes_through(monkeypatch):
    parsed, parse = [], ast.parse
    monkeypatch.setattr(
        ast, "parse", lambda text, *rest, **more: parsed.append(text) or parse(text, *rest, **more)
    )
    program = 'def main():\n    t = "pets"\n' + '    n = count(AF, "t")\n' * 100 + "    return rows(t)\n"
    assert rename_table_in_program(program, "pets", "zoo") == program.replace("pets", "zoo")
    assert parsed
    assert "count" not in "".join(parsed)


def test_renaming_and_copying_give_no_python_warning_about_an_unknown_escape():
    script = r"""
import apstudio
from apstudio.model.copying.fragment import extract
from apstudio.model.renaming import rename_table_in_program

project = apstudio.Project(program='field = A\ndef main():\n    table = "t"; print("\\d", rows(table))\n')
project.add("A", "buffer")
project.rename("A", "B")
extract(project, ["B"])
print(rename_table_in_program(project.program, "t", "u"))
"""
    # pytest resets the warning filters that a module sets on import, so this needs a process of its own.
    done = subprocess.run([sys.executable, "-W", "always", "-c", script], capture_output=True, text=True)
    assert done.stderr == ""
    assert done.stdout.startswith('field = B\ndef main():\n    table = "u"')
