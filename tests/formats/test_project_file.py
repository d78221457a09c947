import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from apstudio.errors import FileError
from apstudio.formats.projects.project_toml import dumps, loads
from apstudio.model.kinds import KINDS, Kind
from apstudio.model.options import Number
from apstudio.model.problems import structure_errors
from apstudio.model.project import Project
from apstudio.model.tables import Table

HEAD = "format = 1\n"
NODES = '[nodes.C]\nkind = "coder"\n[nodes.A]\nkind = "associative"\n'
LINK = '[[links]]\nfrom = "C"\nto = "A"\n'

WRITTEN = """\
format = 1
neurons = 16384
assembly = 128
seed = 0

[nodes."Вход"]
kind = "coder"
key = "C"
at = [10, -2.5]

[nodes.A]
kind = "associative"

[[links]]
from = "Вход"
to = "A"
open = "gated"

[[links]]
from = "A"
to = "A"
effect = "inhibit"
shift = "cross"

[tables.pets]
columns = ["name", "legs"]
rows = [
    ["cat", "4"],
    ["eel", ""],
]
"""


def test_what_is_written():
    project = Project(seed=0)
    project.add("C", "coder", at=(10, -2.5))
    project.add("A", "associative")
    project.link("C", "A", open="gated")
    project.link("A", "A", effect="inhibit", shift="cross")
    project.rename("C", "Вход")
    project.set_table("pets", Table(("name", "legs"), (("cat", "4"), ("eel", ""))))
    assert dumps(project) == WRITTEN
    assert dumps(loads(WRITTEN, "a.aps")) == WRITTEN


@given(st.text(st.sampled_from("'\"\\\n\r\t\x00\x7f a#я") | st.characters(codec="utf-8")))
@example("\n'''\\\n\"\"\"\n")
@example("\nends in quotes''")
@example("x\nformat = 2\n")
@example("\n" + "a." * 300)
@example("\nkind" * 20_001)
def test_any_text_comes_back(text):
    project = Project(title=text, description=text, program=text)
    project.add("A", "buffer", label=text)
    project.set_table(text, Table((text,), ((text,),)))
    back = loads(dumps(project), "a.aps")
    assert (back.title, back.description, back.program, back.node("A").label) == (text,) * 4
    assert back.tables == project.tables


def test_options_come_from_the_kind(monkeypatch):
    gain = Number("gain", "Gain", "", default=1.0, lowest=0, highest=9)
    monkeypatch.setitem(KINDS, "amp", Kind("amp", "AM", "Amp", "", "box", (), (), (), (gain,)))
    text = HEAD + '[nodes.A]\nkind = "amp"\ngain = 2\n[nodes.B]\nkind = "amp"\ngain = 1\n'
    assert dumps(loads(text, "a.aps")).endswith('"amp"\ngain = 2.0\n\n[nodes.B]\nkind = "amp"\n')


def test_a_file_from_windows(football_path):
    text = football_path.read_text(encoding="utf-8")
    assert dumps(loads("\ufeff" + text.replace("\n", "\r\n"), "a.aps")) == text


def test_cells_may_be_typed_without_quotes():
    project = loads(HEAD + '[tables.t]\ncolumns = ["a", "b", "c"]\nrows = [["cat", 4, true]]', "a.aps")
    assert project.tables["t"].rows == (("cat", "4", "true"),)


@pytest.mark.parametrize(
    "text",
    [
        HEAD + NODES + '[[links]]\nfrom = "A"\nto = "C"\n',
        HEAD + "neurons = 999\n" + NODES + LINK + 'shift = "cross"\n',
        HEAD + "neurons = 10\nassembly = 11\n",
        HEAD + NODES + LINK + LINK,
    ],
)
def test_a_structure_that_breaks_the_rules_loads_and_saves(text):
    assert structure_errors(loads(dumps(loads(text, "a.aps")), "a.aps"))


BAD = [
    ("", "must start with the line “format = 1”"),
    ("format = true", "must start with"),
    ("format = 2\nnovelty = 1", "in format 2"),
    ("format = 3\n<not TOML>", "in format 3"),
    (HEAD + "title = \n", "line 2"),
    (HEAD + "nuerons = 5", "Did you mean “neurons”?"),
    (HEAD + 'neurons = "many"', "“neurons” must be a whole number"),
    (HEAD + "seed = " + "9" * 5000, "4,000 digits"),
    (HEAD + "nodes = 5", "[nodes.ID]"),
    (HEAD + '[links]\nfrom = "A"', "[[links]]"),
    (HEAD + "[nodes.A]\n", "[nodes.A]: The key “kind” is missing"),
    (HEAD + '[nodes.A]\nkind = "bufer"', "Did you mean “buffer”?"),
    (HEAD + NODES + "lable = 1", "[nodes.A]: The key “lable” is unknown. Did you mean “label”?"),
    (HEAD + NODES + "at = [nan, 1]", "[nodes.A]: The position"),
    (HEAD + NODES + 'key = "C"', "no other node has"),
    (HEAD + NODES + LINK + LINK + 'effect = "inhibits"', "[[links]] number 2: “effect” must be"),
    (HEAD + NODES + '[[links]]\nfrom = "C"\nto = "a"', "Did you mean “A”?"),
    (HEAD + '[tables.t]\ncolumns = ["a", "a"]\nrows = []', "[tables.t]: “columns”"),
    (HEAD + '[tables.t]\ncolumns = ["a"]\nrows = [["x"], ["x", "y"]]', "[tables.t]: Row 2"),
    (HEAD + "a = " + "[" * 10_000, "nested too deeply"),
    (HEAD + "a." * 100_000 + "a = 1", "nested too deeply"),
]


@pytest.mark.parametrize(("text", "message"), BAD, ids=[message for _text, message in BAD])
def test_errors_name_the_file_and_the_place(text, message):
    with pytest.raises(FileError, match=rf"^a\.aps: .*{re.escape(message)}"):
        loads(text, "a.aps")
