"""Saves that are really killed, or really run out of room or rights, in child processes."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

KILLS = 240
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs limits and users as POSIX has them")


def outcomes(trial, folder, count):
    """What opens after each trial: the version of the design, that of its state, and what was left about."""
    script = Path(__file__).with_name("interrupted_saves.py")
    done = subprocess.run([sys.executable, script, trial, folder, str(count)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_kill_at_any_moment_leaves_the_old_project_or_the_new(tmp_path):
    found = outcomes("kills", tmp_path, KILLS)
    assert len(found) == KILLS
    assert [each for each in found if each["design"] != each["state"] or not each["whole"]] == []
    # The kills fell on both sides of each rename.
    stages = {(each["is_new"], each["pending"]) for each in found}
    assert stages == {(False, False), (False, True), (True, True), (True, False)}


@needs_fork
def test_a_disk_that_fills_at_any_point_leaves_the_old_project(tmp_path):
    *cut_short, roomy = outcomes("full-disk", tmp_path, 20)
    assert (roomy["design"], roomy["state"], roomy["error"]) == (2, 2, None)
    for each in cut_short:
        assert (each["design"], each["state"], each["whole"]) == (1, 1, True)
        assert "cannot be saved (File too large)" in each["error"]
        assert each["files"] == ["a.aps", "a.apstate"]


@needs_fork
def test_a_read_only_folder_or_file_leaves_the_old_project(tmp_path):
    folder, design, state, nothing = outcomes("read-only", tmp_path, 0)
    assert "Permission denied" in folder["error"]
    assert "a.aps: It is read-only" in design["error"]
    assert "a.apstate: It is read-only" in state["error"]
    for each in (folder, design, state):
        assert (each["design"], each["state"], each["files"]) == (1, 1, ["a.aps", "a.apstate"])
    assert (nothing["design"], nothing["state"], nothing["error"]) == (2, 2, None)
