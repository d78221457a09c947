import json

import pytest

import apstudio as ap

LEARNER = """\
def teach(name="кот"):
    present(CU, name)
    learn(AF)
def main(name="кот"):
    reset(AF)
    force(AF, mask(name)[:8])
    settle(AF)
    return best(AF)
"""
ECHO = "def main(x):\n    return x"


def test_football(cli, football_path):
    lines = ["round, leather outside: football", "football: ['leather outside', 'round', 'rubber inside']"]
    assert cli("run", football_path).out.splitlines() == lines
    done = cli("run", football_path, "--json")
    assert (done.status, json.loads(done.out)) == (0, {"result": None, "clocks": 118, "output": lines})


@pytest.mark.parametrize(
    ("text", "value"),
    [("5", 5), ("-0.5", -0.5), ("false", False), ('["a", 1]', ["a", 1]), ("red ball", "red ball"), ("", "")],
)
def test_set_passes_an_argument(cli, project, text, value):
    result = json.loads(cli("run", project(ECHO), "--set", f"x={text}", "--json").out)["result"]
    assert (type(result), result) == (type(value), value)


def test_set_and_seed_change_the_run_but_not_the_file(cli, project):
    path = project('def main():\n    return mask("round")')
    before = path.read_bytes()
    options = ("--set", "neurons=16384", "--set", "assembly=128")
    assert json.loads(cli("run", path, *options).out)[:3] == [22, 298, 346]
    assert json.loads(cli("run", path, *options, "--seed", 2).out)[:3] != [22, 298, 346]
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_any_result_is_json(cli, project):
    path = project('def main():\n    return {"set": {10, 9}, 1: range(2), (1, 2): 1e308 * 10}')
    assert json.loads(cli("run", path).out) == {"set": [9, 10], "1": [0, 1], "[1, 2]": None}


def test_table(cli, project, tmp_path):
    (tmp_path / "t.csv").write_bytes("зверь;мех\nкот;да\n".encode("cp1251"))
    path = project('def main():\n    return objects("pets")')
    assert json.loads(cli("run", path, "--table", f"pets={tmp_path / 't.csv'}").out) == [["кот", ["мех"]]]


def test_a_trace_does_not_replace_a_table(cli, project, tmp_path):
    table = tmp_path / "t.csv"
    table.write_text("name,fur\ncat,yes\n")
    path = project('def main():\n    return objects("pets")')
    done = cli("run", path, "--table", f"pets={table}", "--trace", table)
    assert table.read_text() == "name,fur\ncat,yes\n"
    assert done.status == 2
    assert "replace an input" in done.err


def test_what_is_saved_can_be_resumed(cli, project):
    path = project(LEARNER)
    assert cli("run", path, "teach", "--seed", 7, "--save").status == 0
    assert ap.resume(path).clock == 2
    assert cli("run", path, "--resume").out == "кот\n"
    assert cli("run", path).out == ""


def test_an_edit_made_during_the_run_is_not_overwritten(cli, project, monkeypatch):
    path = project('def main():\n    present(CU, "a")\n    learn(AF)\n    print("edit now")')
    edited = path.read_text("utf-8").replace("edit now", "edited")
    monkeypatch.setattr("apstudio.cli.console.print_result", lambda line: path.write_text(edited, "utf-8"))
    done = cli("run", path, "--save")
    assert (done.status, "p.run-1.aps" in done.err, path.read_text("utf-8")) == (2, True, edited)
    assert ap.resume(path.with_name("p.run-1.aps")).best("AF") == "a"


def test_state_that_does_not_fit_is_told_of_and_kept(cli, project):
    path = project(LEARNER)
    cli("run", path, "teach", "--save")
    before = path.with_suffix(".apstate").read_bytes()
    done = cli("run", path, "--resume", "--seed", 2, "--save")
    assert (done.status, done.out) == (0, "")
    assert "AF" in done.err
    assert path.with_suffix(".old-1.apstate").read_bytes() == before


def test_a_failed_assertion_is_status_1_and_saves_nothing(cli, project):
    path = project('def main():\n    print("so far")\n    idle(3)\n    assert 1 > 2, "too small"')
    done = cli("run", path, "--json", "--save")
    report = json.loads(done.out)
    assert (done.status, report["clocks"], report["output"]) == (1, 3, ["so far"])
    assert report["error"].startswith(f"{path}: program line 4")
    assert report["error"] in done.err
    assert not path.with_suffix(".apstate").exists()


def test_warnings_go_to_stderr(cli, project):
    done = cli("run", project("def main():\n    learn(AF)"))
    assert (done.status, done.out) == (0, "")
    assert "warning" in done.err


@pytest.mark.parametrize(
    ("program", "options", "message"),
    [
        (ECHO, ["mian"], "Did you mean “main”?"),
        (ECHO, [], "Add --set x=VALUE"),
        (ECHO, ["--set", "x"], "needs a name"),
        (ECHO, ["--set", "x=[a"], "cannot be read"),
        (ECHO, ["--set", "nuerons=5"], "Did you mean “neurons”?"),
        (LEARNER, ["--set", "neurons=many"], "must be a whole number"),
        (LEARNER, ["--set", "neurons=8"], "cannot be larger"),
        (LEARNER, ["--table", "pets=t.csv"], "uses no table “pets”"),
        (LEARNER, ["--resume"], "--save first"),
        ("def main(:", [], "program line 1"),
        ("def main():\n    send(AF, AF)", [], "program line 2"),
        ("def main():\n    return [][0]", [], "program line 2"),
    ],
)
def test_bad_input_is_status_2_with_a_plain_message(cli, project, program, options, message):
    path = project(program)
    done = cli("run", path, *options)
    assert (done.status, done.out) == (2, "")
    assert f"{path}: " in done.err
    assert message in done.err
