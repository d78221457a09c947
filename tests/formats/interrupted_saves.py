"""The trials of test_crashes.py. This process has no threads, so it can fork each child ready to save."""

import json
import multiprocessing
import os
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

import numpy as np

from apstudio.errors import FileError
from apstudio.formats.projects import storage
from apstudio.model.project import Project
from apstudio.runtime.revisions import Revision
from apstudio.runtime.state import NodeState, RunState, StateKey

CHILDREN = multiprocessing.get_context("fork" if hasattr(os, "fork") else "spawn")
NOBODY = 65534


def matrix(version):
    return np.random.default_rng(version).integers(0, 2**63, (512, 8), dtype=np.uint64)


def save(path, version, keep_old_state=False):
    """A state on a branch of its own does not descend from the saved one, which is then kept."""
    revision = Revision(
        str(version), ancestors=() if keep_old_state else tuple((str(n), 1) for n in range(version))
    )
    node = NodeState(
        "A", StateKey("A", "associative", 512, 8, 1), True, {"synapses": matrix(version)}, revision=revision
    )
    project = Project(title=str(version), description="x" * 8000)
    storage.save(project, path, RunState(version, (), (node,)))


def opened(path):
    state = storage.load_state(path)
    return {
        "design": int(storage.load(path).title),
        "state": state.clock,
        "whole": np.array_equal(state.nodes[0].arrays["synapses"], matrix(state.clock)),
        "files": sorted(each.name for each in path.parent.iterdir()),
    }


def save_and_stop(path, version, keep_old_state, stop, pipe):
    """Wait to be killed before that call into the system. With no `stop`, the kill comes by the clock."""
    calls = count()

    def hold(_frame, event, function):
        owner = getattr(function, "__module__", None) or type(getattr(function, "__self__", None)).__module__
        if event == "c_call" and owner in ("posix", "nt", "io", "_io") and next(calls) == stop:
            pipe.send(None)
            time.sleep(60)

    if stop is None:
        pipe.send(None)
    else:
        sys.setprofile(hold)
    save(path, version, keep_old_state)
    sys.setprofile(None)
    pipe.send(next(calls))
    time.sleep(60)


def killed(path, version, keep_old_state, stop=None, seconds=0.0):
    ours, theirs = CHILDREN.Pipe()
    child = CHILDREN.Process(target=save_and_stop, args=(path, version, keep_old_state, stop, theirs))
    child.start()
    theirs.close()
    calls = ours.recv()
    time.sleep(seconds)
    child.kill()
    child.join()
    return calls


def kills(path, total):
    """Each save starts from whatever the last kill left. Two in three stop at a system call, in turn."""
    save(path, 0)
    began = time.perf_counter()
    calls = killed(path, 1, True, stop=-1)
    seconds, before = time.perf_counter() - began, 1
    for number in range(total):
        version, share = number + 2, number / total
        if number % 3:
            killed(path, version, number % 2 == 0, stop=int(share * calls))
        else:
            killed(path, version, number % 2 == 0, seconds=share * seconds)
        found = opened(path)
        assert found["design"] in (before, version)
        before = found["design"]
        yield found | {"is_new": before == version, "pending": "a.apstate.pending" in found["files"]}
        for leftover in (*path.parent.glob("*.tmp"), *path.parent.glob("*.old-*")):
            leftover.unlink()


def save_under(path, restrict):
    ours, theirs = CHILDREN.Pipe()

    def attempt():
        restrict()
        try:
            save(path, 2)
            theirs.send(None)
        except FileError as error:
            theirs.send(str(error))

    child = CHILDREN.Process(target=attempt)
    child.start()
    theirs.close()
    error = ours.recv()
    child.join()
    return opened(path) | {"error": error}


def full_disk(path, total):
    import resource

    save(path, 1)
    size = storage.state_path(path).stat().st_size
    for room in (*range(0, size - 100, size // total), size - 100, 2 * size):
        yield save_under(path, lambda room=room: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))


def read_only(_path, _total):
    def as_a_user():
        if os.getuid() == 0:
            os.setuid(NOBODY)

    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a.aps")
        save(path, 1)
        parts = path.parent, path, storage.state_path(path)
        for locked in (*parts, None):
            for part in parts:
                part.chmod(0o555 if part == locked else 0o777)
            yield save_under(path, as_a_user)


if __name__ == "__main__":
    trial = {"kills": kills, "full-disk": full_disk, "read-only": read_only}[sys.argv[1]]
    print(json.dumps(list(trial(Path(sys.argv[2], "a.aps"), int(sys.argv[3])))))
