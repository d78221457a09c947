import os
import signal
import subprocess
import sys

import pytest

APSTUDIO = [sys.executable, "-m", "apstudio"]
CHATTY = 'def main():\n    while True:\n        print("tick")\n        idle(1000)'
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and pipes")


def test_version(cli):
    assert cli("--version").out.startswith("apstudio 0.")


def test_a_misspelt_command_is_not_taken_for_a_file(cli):
    done = cli("chek", "a.aps")
    assert done.status == 2
    assert "No such command" in done.err


def test_check_goes_through_all_files(cli, project, football_path):
    broken = project("", more='[[links]]\nfrom = "AF"\nto = "CU"')
    done = cli("check", "missing.aps", broken, football_path)
    assert done.status == 2
    assert "missing.aps: There is no such file." in done.err
    assert f"{broken}: link AF → CU: error: " in done.err
    assert done.out.endswith(f"{football_path}: no problems\n")


def test_warnings_alone_pass_the_check(cli, project):
    done = cli("check", project("def main():\n    idle()", more='[[links]]\nfrom = "AF"\nto = "AF"'))
    assert done.status == 0
    assert "link AF → AF: warning: " in done.out


def test_check_loads_neither_numba_nor_qt(football_path):
    command = [sys.executable, "-X", "importtime", "-m", "apstudio", "check", football_path]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numba", "PySide6"}


def test_each_test_has_a_new_run_and_a_failure_shows_its_output(cli, project):
    path = project(
        'def test_a():\n    idle()\n    print("clue")\n    assert False\n'
        'def test_b():\n    print("chatter")\n    assert clock() == 0'
    )
    done = cli("test", path)
    assert done.status == 1
    assert done.out.splitlines() == [
        "FAILED test_a",
        "    clue",
        "ok     test_b",
        f"{path}: 1 passed, 1 failed",
    ]
    assert f"{path}: program line 4" in done.err


def test_with_no_display_the_other_commands_are_named(cli, football_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    done = cli(football_path)
    assert done.status == 2
    assert "no display" in done.err
    assert f"apstudio run {football_path}" in done.err


def test_screenshot_needs_no_display(football_path, tmp_path):
    bare = {
        name: value for name, value in os.environ.items() if not name.endswith(("DISPLAY", "QPA_PLATFORM"))
    }
    subprocess.run(
        [*APSTUDIO, "screenshot", football_path, tmp_path / "a.png", "--run", "main"], env=bare, check=True
    )
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


@posix_only
@pytest.mark.parametrize("status", [130, 141])
def test_ctrl_c_and_a_closed_pipe_end_quietly(project, status):
    with subprocess.Popen(
        [*APSTUDIO, "run", project(CHATTY)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A shell's background jobs inherit an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline() == b"tick\n"
        if status == 130:
            process.send_signal(signal.SIGINT)
        else:
            process.stdout.close()
        complaints = list(process.stderr)
        assert (process.wait(), complaints) == (status, [])
