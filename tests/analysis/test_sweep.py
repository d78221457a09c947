import csv
import statistics
import subprocess
import sys
from contextlib import suppress

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import apstudio as ap
from apstudio.analysis.sweep import sweep
from apstudio.analysis.sweep.csv_cells import decode_cell, encode_cell
from apstudio.analysis.sweep.plan import read_values

GRID = {"neurons": [200, 300], "load": np.arange(10, 40, 10)}


def workers():
    found = []
    for child in psutil.Process().children():
        # Windows cannot give the command line of a process that is starting or ending.
        with suppress(OSError, psutil.NoSuchProcess):
            if "worker_process" in " ".join(child.cmdline()):
                found.append(child)
    return found


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def finished(tmp_path_factory, request):
    path = tmp_path_factory.mktemp("sweep") / "whole.csv"
    project = request.config.rootpath / "projects" / "capacity.aps"
    return sweep(project, "score", GRID, seeds=3, out=path, progress=False), path.read_bytes()


def test_each_row_is_what_a_run_of_its_own_gives(finished, capacity):
    done, _data = finished
    assert done.columns == ["neurons", "load", "seed", "measured", "formula", "clocks", "error"]
    places = [(n, load, seed) for n in (200, 300) for load in (10, 20, 30) for seed in (1, 2, 3)]
    assert [(row["neurons"], row["load"], row["seed"]) for row in done.rows] == places
    for row in done.rows:
        capacity.configure(neurons=row["neurons"], seed=row["seed"])
        run = ap.Simulation(capacity)
        assert run.run("score", row["load"]) == {"measured": row["measured"], "formula": row["formula"]}
        assert (row["clocks"], row["error"]) == (run.clock, None)
    assert not workers()


def test_means_and_spread_are_over_the_seeds(finished):
    done, _data = finished
    sample = [row["measured"] for row in done.rows[6:9]]
    at, mean, spread, runs = done.means("measured")[2]
    assert (at, runs) == ({"neurons": 200, "load": 30}, 3)
    assert (mean, spread) == pytest.approx((statistics.mean(sample), statistics.stdev(sample)))
    assert spread > 0
    with pytest.raises(ap.Error, match="Did you mean “measured”"):
        done.means("mesured")


def test_an_interrupted_sweep_keeps_its_rows_and_resumes_to_the_same_file(finished, capacity, tmp_path):
    out, seen = tmp_path / "out.csv", []

    def interrupt(progress):
        if progress.done == 5:
            assert len(table(out)) == 5
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sweep(capacity, "score", GRID, seeds=3, out=out, progress=interrupt)
    assert len(table(out)) == 5
    assert not workers()
    # As a crash would leave it.
    out.write_bytes(out.read_bytes()[:-30])
    capacity.title = "What a run does not see may change"
    resumed = sweep(capacity, "score", GRID, seeds=3, out=out, progress=seen.append)
    assert seen[0].done == 4
    assert (resumed.rows, out.read_bytes()) == (finished[0].rows, finished[1])


@pytest.mark.parametrize("change", ["program", "assembly", "table", "procedure", "grid", "seeds"])
def test_rows_of_another_sweep_are_never_mixed_in(finished, capacity, tmp_path, change):
    out = tmp_path / "out.csv"
    out.write_bytes(finished[1])
    call = {"procedure": "score", "grid": GRID, "seeds": 3}
    if change == "table":
        (tmp_path / "t.csv").write_text("name,legs\ncat,4\n")
        capacity.set_table("t", ap.read_table(tmp_path / "t.csv"))
    capacity.program += "\n# edited" * (change == "program")
    capacity.assembly += change == "assembly"
    call |= {
        "procedure": {"procedure": "measure", "grid": GRID | {"probes": 1}},
        "grid": {"grid": GRID | {"load": [10, 20, 31]}},
        "seeds": {"seeds": 4},
    }.get(change, {})
    with pytest.raises(ap.FileError, match="another project, procedure or grid"):
        sweep(capacity, **call, out=out)
    assert out.read_bytes() == finished[1]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"my own notes",
        lambda data: b"\xff\xfe\x00binary",
        lambda data: data.replace(b"\r\n200,10,2,", b"\r\n200,10,3,"),
        lambda data: data.replace(b"\r\n", b",note\r\n"),
        lambda data: data + b"my own total,12\r\n",
        lambda data: data + b"my own total,12",
        lambda data: data.replace(b",", b";"),
    ],
)
def test_a_file_with_anything_else_in_it_is_left_alone(finished, capacity, tmp_path, spoil):
    out = tmp_path / "out.csv"
    out.write_bytes(spoil(finished[1]))
    with pytest.raises(ap.FileError, match="left alone"):
        sweep(capacity, "score", GRID, seeds=3, out=out)
    assert out.read_bytes() == spoil(finished[1])


def test_a_file_that_is_replaced_midway_is_left_alone(capacity, tmp_path):
    out = tmp_path / "out.csv"
    with pytest.raises(ap.FileError, match="Something else has changed"):
        sweep(capacity, "score", out=out, progress=lambda _progress: out.write_text("mine"))
    assert out.read_text() == "mine"


def test_results_of_any_shape_and_failures_have_their_rows(with_program, tmp_path):
    project = with_program(
        "def main(case, seed=0):\n"
        "    assert case != 1, '=bad'\n"
        "    if case == 3:\n"
        "        learn(AF)\n"
        "    return [{'@a': '=1+1', 'case': '007', 'error': 0}, 0,"
        " {'b': {'y', 'x'}, (1, 2): -1.5}, 'кот'][case]"
    )
    call = {"grid": {"case": range(4), "seed": 9, "neurons": [256, 8]}, "out": tmp_path / "out.csv"}
    done = sweep(project, **call, progress=False)
    first, failed, third, last = table(call["out"])[::2]
    assert (first["'@a"], first["result.case"], first["result.error"]) == ("'=1+1", "'007", "0")
    assert (first["case"], first["seed"], first["project.seed"], first["error"]) == ("0", "9", "1", "")
    assert "line 2" in failed["error"]
    assert (third["b"], third["'[1, 2]"], last["result"]) == ('["x", "y"]', "-1.5", "кот")
    assert "AF" in last["warning"]
    assert len(done.failed) == 5
    again = sweep(project, **call, run=False)
    assert again.rows == done.rows
    assert next(again.steps()).done == 3


def test_a_point_whose_process_dies_costs_only_its_row(with_program):
    project = with_program("def main(case):\n    while case == 1:\n        idle()\n    return case")

    def kill_the_endless_one(progress):
        if progress.done == 1:
            for each in workers():
                if each.pid not in killed:
                    killed.add(each.pid)
                    each.kill()

    killed = set()
    done = sweep(project, grid={"case": [0, 1, 2]}, workers=1, progress=kill_the_endless_one)
    assert [row["result"] for row in done.rows] == [0, None, 2]
    assert "died" in done.rows[1]["error"]


def test_workers_write_errors_in_the_language_of_the_running_studio(with_program, monkeypatch):
    project = with_program("def main():\n    return 1 // 0")
    (before,) = sweep(project, progress=False).rows
    monkeypatch.setenv("APSTUDIO_LANGUAGE", "ru")
    assert sweep(project, progress=False).rows == [before]


def test_a_script_needs_no_main_guard(capacity, tmp_path):
    ap.save(capacity, tmp_path / "c.aps")
    script = tmp_path / "script.py"
    script.write_text(
        "import sys\nfrom apstudio.analysis.sweep import sweep\n"
        "assert not {'numba', 'distributed', 'psutil', 'PySide6'} & set(sys.modules)\n"
        "print(len(sweep('c.aps', 'score', {'load': 5}, seeds=2).rows))"
    )
    ended = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert ended.stdout == "2\n"
    assert ended.stderr.endswith("Points done: 2 of 2.\n")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ({"grid": {"lod": [1]}}, "Did you mean “load”"),
        ({"grid": {"load": []}}, "no values"),
        ({"grid": {"load": [object()]}}, "must be numbers"),
        ({"grid": {"neurons": [1.5]}}, "whole number"),
        ({"grid": {"load": range(10**12)}}, "at most 1,000,000 points"),
        ({"grid": {"load": range(2000)}, "seeds": 1000}, "at most 1,000,000 points"),
        ({"grid": {"seed": [1, 2]}, "seeds": 2}, "not both"),
        ({"seeds": 0}, "“seeds” must be"),
        ({"workers": 0}, "“workers” must be"),
        ({"scheduler": " "}, "tcp://HOST:PORT"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(capacity, tmp_path, call, message):
    with pytest.raises(ap.Error, match=message):
        sweep(capacity, "score", **call, out=tmp_path / "out.csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("100:400:100", [100, 200, 300, 400]),
        ("1:3, 10:5:-2", [1, 2, 3, 10, 8, 6]),
        ("[1, 2],(3, 4),'a,]',o'clock,it's", ["[1, 2]", "(3, 4)", "'a,]'", "o'clock", "it's"]),
    ],
)
def test_lists_and_ranges(text, values):
    assert read_values("x", text, str) == values


@given(
    st.text()
    | st.text("=+-@'[{e1. \t")
    | st.sampled_from(["true", "NaN", "null", "1e5"])
    | st.floats(allow_nan=False)
    | st.integers()
    | st.booleans()
    | st.lists(st.text())
)
def test_a_cell_reads_back_as_it_was_and_text_is_never_a_formula(value):
    cell = encode_cell(value)
    assert (decode_cell(cell), type(decode_cell(cell))) == (value, type(value))
    assert not (isinstance(value, str) and cell.lstrip().startswith(("=", "+", "-", "@")))


def test_resuming_reads_a_long_cell_and_leaves_the_limit_of_csv_alone(with_program, tmp_path):
    project, limit = with_program("def main():\n    return 'ab' * 100000"), csv.field_size_limit()
    sweep(project, out=tmp_path / "long.csv", progress=False)
    [row] = sweep(project, out=tmp_path / "long.csv", run=False).rows
    assert len(row["result"]) > limit == csv.field_size_limit()
