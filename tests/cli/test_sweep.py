import csv
import io
import signal
import subprocess
import sys

import pytest


def test_a_grid_goes_to_stdout_and_progress_to_stderr(cli, project, tmp_path):
    file = project("def main(x, word, table):\n    return {'twice': 2 * x, 'rows': len(rows(table))}")
    (tmp_path / "t.csv").write_text("name,legs\ncat,4\nhen,2\n")
    words = ["--set", "x=0.1:0.3:0.1", "--set", "word=a", "--set", 'word="b,c"', "--set", "table=pets"]
    ended = cli(
        "sweep", file, *words, "--set", "seed=7", "--seeds", 2, "--table", f"pets={tmp_path / 't.csv'}"
    )
    rows = [
        (r["x"], r["word"], r["seed"], r["twice"], r["rows"]) for r in csv.DictReader(io.StringIO(ended.out))
    ]
    assert rows == [
        (str(x), word, seed, str(2 * x), "2")
        for x in (0.1, 0.2, 0.3)
        for word in ("a", "b,c")
        for seed in "78"
    ]
    assert ended.status == 0
    assert ended.err.endswith("Points done: 12 of 12.\n")


def test_a_failed_point_is_named_and_gives_status_1(cli, project, tmp_path):
    ended = cli(
        "sweep", project("def main(x):\n    return 1 / x"), "--set", "x=0,1", "--out", tmp_path / "o.csv"
    )
    assert (ended.status, ended.out) == (1, "")
    assert "x=0, seed=1: program line 2" in ended.err
    assert "\n1,1,1.0,0,," in (tmp_path / "o.csv").read_text()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("mian", "Did you mean “main”"),
        ("", "needs a value for “x”"),
        ("--set y=1", "“y”"),
        ("--set x", "needs a name"),
        ("--set x=1,,2", "FIRST:LAST:STEP"),
        ("--set x=1..5", "FIRST:LAST:STEP"),
        ("--set x=1:5:0", "never reaches"),
        ("--set x=5:1", "never reaches"),
        ("--set x=100:100:2000,1:2:10", "longer than the range"),
        ("--set x=1:1e30", "at most 1,000,000"),
        ("--set x=1 --set title=a,b", "cannot be swept"),
        ("--set x=1 --out {file}", "left alone"),
        ("--set x=1 --out {file.parent}", "not a plain file"),
        ("--set x=1 --out {file.parent}/none/o.csv", "cannot be written"),
    ],
)
def test_bad_input(cli, project, words, message):
    file = project("def main(x):\n    return x")
    before = file.read_bytes()
    ended = cli("sweep", file, *(word.format(file=file) for word in words.split()))
    assert (ended.status, ended.out, file.read_bytes()) == (2, "", before)
    assert message in ended.err
    assert "Points done" not in ended.err


@pytest.mark.skipif(sys.platform == "win32", reason="a signal cannot be sent to one process")
@pytest.mark.parametrize(("sent", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_stopped_command_leaves_its_rows_and_no_process(project, tmp_path, sent, status):
    file, out = project("def main(x):\n    while x > 2:\n        idle()\n    return x"), tmp_path / "o.csv"
    command = [sys.executable, "-m", "apstudio", "sweep", file, "--set", "x=1:9", "--out", out]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            next(line for line in process.stderr if "2 of 9" in line)
            process.send_signal(getattr(signal, sent))
            assert process.wait() == status
        finally:
            process.kill()
        # The workers hold stderr too, so it ends only when they have.
        assert "Traceback" not in process.stderr.read()
    assert len(out.read_text().splitlines()) == 3
