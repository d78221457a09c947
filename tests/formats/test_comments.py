import re
import tomllib

import pytest

import apstudio as ap
from apstudio.examples import examples
from apstudio.formats.projects.project_toml import dumps, loads
from apstudio.model.tables import Table

TEXT = """\
# Лабораторная 3, it's "mine"

format = 1
neurons = 1024  # small, to be quick
assembly = 32
seed = 1

# The program.
program = '''
def main():
    # not TOML's [
    tick()
'''  # after the program

# --- Input ---

# The coder.
[nodes.CU]  # header
kind = "coder"
label = "no # comment ["
# at = [0, 0]

[nodes.AF]
# It learns.
kind = "associative"

[nodes.BF]
kind = "buffer"  # holds

# first link
[[links]]
from = "CU"
to = "AF"

# second link
[[links]]
from = "AF"  # source
to = "BF"

# first watch
[[watches]]
expression = "count(AF)"

# second watch
[[watches]]
expression = "count(BF)"

[tables."my.pets"]
columns = ["name", "legs"]
rows = [
    ["cat", "4"],  # purrs
    # birds
    ["hen", "2"],
    ["ant", "6"],  # tiny
]

# The end.
"""


def comments(text):
    return sorted(re.findall(r"# .*", text))


@pytest.mark.parametrize("text", [TEXT, "\ufeff" + TEXT.replace("\n", "\r\n"), TEXT.rstrip()])
def test_comments_are_written_where_they_stood(text):
    assert dumps(loads(text, "a").copy()) == TEXT


def test_comments_survive_edits_a_rename_and_another_file_name(tmp_path):
    (tmp_path / "a.aps").write_text(TEXT, encoding="utf-8")
    project = ap.load(tmp_path / "a.aps")
    project.neurons = 2048
    project.rename("AF", "Memory")
    ap.save(project, tmp_path / "b.aps")
    expected = TEXT.replace("1024", "2048").replace("AF", "Memory")
    expected = expected.replace('"associative"\n', '"associative"\nkey = "AF"\n')
    assert (tmp_path / "b.aps").read_text(encoding="utf-8") == expected


def test_the_same_design_without_comments_leaves_the_file_alone(tmp_path):
    (tmp_path / "a.aps").write_text(TEXT, encoding="utf-8")
    ap.save(loads(dumps(loads(TEXT, "a"), comments=False), "a"), tmp_path / "a.aps")
    assert (tmp_path / "a.aps").read_text(encoding="utf-8") == TEXT


def test_comments_follow_what_moves_and_outlive_what_is_deleted():
    project = loads(TEXT, "a")
    project.remove("CU")
    project.set_watches(project.watches[1:])
    project.set_table("my.pets", Table(("name", "legs"), (("hen", "2"), ("ant", "8"))))
    text = dumps(project)
    assert '# second link\n[[links]]\nfrom = "AF"  # source' in text
    assert '\n\n# second watch\n[[watches]]\nexpression = "count(BF)"' in text
    assert '# purrs\nrows = [\n    # birds\n    ["hen", "2"],\n    ["ant", "8"],  # tiny' in text
    assert text.endswith("# The coder.\n# header\n# at = [0, 0]\n# first link\n# first watch\n# The end.\n")


def test_comments_in_another_layout_find_their_lines():
    text = """format = 1
links = [
  {from = "A", to = "B"}, # one
]
[nodes]
A = {kind = "coder"} # two
'B' . kind = "buffer" # three
B.at = [ # four
  1, # five
  2]
B.label = "" # six
"""
    written = dumps(loads(text, "a"))
    for part in ("[[links]]  # one", "[nodes.A]  # two", '"buffer"  # three', "# six\n[nodes.B]"):
        assert part in written
    assert comments(written) == comments(text)


@pytest.mark.parametrize("path", examples(), ids=lambda path: path.stem)
def test_a_comment_on_every_line_of_an_example_stays(path):
    project = ap.load(path)
    project.configure(program="", description="")
    plain = dumps(project, comments=False)
    lines, quoted = [], False
    for number, line in enumerate(plain.splitlines()):
        quoted ^= line.count("'''") % 2 == 1
        lines.append(f"{line}  # {number}" if line and not quoted else line)
    text = "\n".join(lines) + "\n"
    assert tomllib.loads(text) == tomllib.loads(plain)
    assert dumps(loads(text, "a")) == text
