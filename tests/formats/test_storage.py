import os
import stat
import tracemalloc
from itertools import count
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from apstudio.errors import FileError
from apstudio.formats.projects import state_file, storage, toml_text
from apstudio.formats.projects.storage import load, load_state, save
from apstudio.model.project import Project
from apstudio.model.tables import Table
from apstudio.runtime.revisions import Revision
from apstudio.runtime.state import NodeState, RunState, StateKey, aligned_zeros

FIT = StateKey("A", "associative", 100, 5, 1)
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs modes and symbolic links")


def state(clock, branch="main", **arrays):
    labels = {"кот": np.array([1, 5], np.int32), "dog": np.array([99], np.int32)}
    return RunState(
        clock, ("кот",), (NodeState("A", FIT, True, arrays, labels, revision=Revision(branch, clock)),)
    )


def files_beside(path):
    return sorted(each.name for each in path.parent.iterdir())


@pytest.fixture
def path(tmp_path):
    save(Project(title="1"), tmp_path / "a.aps", state(1, bits=np.arange(1000)))
    return tmp_path / "a.aps"


def test_state_comes_back(path):
    arrays = {
        "matrix": np.random.default_rng(1).integers(0, 2**63, (700, 300), dtype=np.uint64),
        "strided": np.arange(24).reshape(4, 6)[:, ::2],
        "big-endian": np.array([1.5, -2], ">f8"),
        "flags": np.array([True, False]),
        "scalar": np.array(7),
        "empty": np.zeros((0, 4)),
    }
    save(Project(), path, state(9, **arrays))
    back = load_state(path)
    (node,) = back.nodes
    assert (back.clock, back.names, node.id, node.state_key, node.learned) == (9, ("кот",), "A", FIT, True)
    assert {label: list(neurons) for label, neurons in node.labels.items()} == {"кот": [1, 5], "dog": [99]}
    assert all(np.array_equal(node.arrays[name], array) for name, array in arrays.items())
    assert node.arrays["matrix"].ctypes.data % 64 == 0
    assert files_beside(path) == ["a.aps", "a.apstate"]


def test_a_matrix_is_never_copied(path):
    matrix = aligned_zeros((16384, 256))
    tracemalloc.start()
    try:
        save(Project(), path, state(1, matrix=matrix))
        assert tracemalloc.get_traced_memory()[1] < matrix.nbytes / 4
        load_state(path)
        assert tracemalloc.get_traced_memory()[1] < matrix.nbytes * 1.25
    finally:
        tracemalloc.stop()


def test_saving_a_design_leaves_the_state(path):
    save(Project(title="2"), path)
    assert (load(path).title, load_state(path).clock) == ("2", 1)
    save(Project(), path.with_name("b.aps"))
    assert load_state(path.with_name("b.aps")) is None


def test_comments_stay_while_the_project_is_the_same(path):
    path.write_text('format = 1  # mine\ntitle = "1"\n')
    save(load(path), path, state(2))
    assert "# mine" in path.read_text()
    assert load_state(path).clock == 2


def test_old_states_are_kept(path):
    for clock in (2, 3):
        save(Project(), path, state(clock, branch=str(clock), bits=np.arange(clock)))
    kept = [
        state_file.read_state(path.with_name(name)).clock for name in ("a.old-1.apstate", "a.old-2.apstate")
    ]
    assert (kept, load_state(path).clock) == ([1, 2], 3)


@pytest.mark.parametrize(("renames", "survivor"), [(0, 1), (1, 1), (2, 2)])
def test_a_save_cut_short_leaves_the_old_pair_or_the_new(path, monkeypatch, renames, survivor):
    done, replace = count(), Path.replace

    def fail_at_last(source, target):
        if source != target and next(done) == renames:
            raise OSError(5, "Input/output error")
        return replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", fail_at_last)
        with pytest.raises(FileError, match="cannot be saved"):
            save(Project(title="2"), path, state(2))
    assert (load(path).title, load_state(path).clock) == (str(survivor), survivor)
    save(Project(title="3"), path)
    assert load_state(path).clock == survivor
    save(Project(title="4"), path, state(4))
    assert files_beside(path) == ["a.aps", "a.apstate"]


@posix_only
def test_modes_and_links_survive(path, tmp_path):
    learned = path.with_suffix(".apstate")
    path.chmod(0o640)
    learned.chmod(0o600)
    link = tmp_path / "link.aps"
    link.symlink_to(path)
    save(Project(title="2"), link, state(2))
    assert link.is_symlink()
    assert (load(path).title, load_state(path).clock, load_state(link).clock) == ("2", 2, 2)
    assert [stat.S_IMODE(each.stat().st_mode) for each in (path, learned)] == [0o640, 0o600]


def test_what_cannot_be_read_or_written_is_a_file_error(path, monkeypatch):
    with pytest.raises(FileError, match=r"no such file\. Did you mean “a\.aps”"):
        load(path.with_name("aa.aps"))
    with pytest.raises(FileError, match="cannot be read"):
        load(path.parent)
    with pytest.raises(FileError, match="cannot be saved"):
        save(Project(), path.parent / "missing" / "a.aps")
    with pytest.raises(FileError, match="broken character"):
        save(Project(title="\ud800"), path)
    path.write_bytes('format = 1\ntitle = "Звери"'.encode("cp1251"))
    with pytest.raises(FileError, match="line 2: This is not UTF-8"):
        load(path)
    monkeypatch.setattr(storage, "MAX_BYTES", 10)
    monkeypatch.setattr(state_file, "MAX_BYTES", 10)
    for read in (load, load_state):
        with pytest.raises(FileError, match="over the limit"):
            read(path)


@pytest.mark.parametrize("row", [("a",), ("x = [1, 2]", 'it\'s "#"', "a.b\n'''", "")])
def test_saving_and_opening_share_a_limit_in_which_a_cell_is_one_value(path, monkeypatch, row):
    def holding(cells):
        project = Project(program="a.b = [1, 2]\n" * 2000)
        project.set_table("t", Table(row, (row,) * (cells // len(row))))
        return project

    save(holding(1000), larger := path.with_name("larger.aps"))
    monkeypatch.setattr(toml_text, "MAX_VALUES", 1000)
    save(holding(920), path)
    for refused in (lambda: save(holding(1000), path), lambda: load(larger)):
        with pytest.raises(FileError, match=r"\.aps: A project file can hold at most 1,000 values"):
            refused()
    assert load(path).tables == holding(920).tables


def test_a_state_with_any_byte_changed_is_refused_or_unharmed(path):
    learned = path.with_suffix(".apstate")
    whole = learned.read_bytes()
    refused = 0
    for at in range(0, len(whole), 5):
        learned.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            assert load_state(path).nodes[0].arrays["bits"].tolist() == list(range(1000))
        except FileError:
            refused += 1
    assert refused > len(whole) / 10


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "in format 2"),
        ('"clock": 1', '"clock": -1', "damaged"),
        ("[1000]", "[1000000]", "damaged"),
        ("[1000]", "[1000000000000]", "limit"),
        ('"<i8"', '"|O"', "damaged"),
        ('"neurons": 100', '"neurons": 50', "damaged"),
        ('"seed": 1', '"seed": []', "damaged"),
    ],
)
def test_a_manifest_is_not_taken_on_trust(path, old, new, message):
    learned = path.with_suffix(".apstate")
    with ZipFile(learned) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["manifest.json"] = members["manifest.json"].decode().replace(old, new)
    with ZipFile(learned, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    with pytest.raises(FileError, match=rf"a\.apstate: .*{message}"):
        load_state(path)


def test_the_state_of_a_save_cut_short_never_comes_to_life(path):
    other = path.with_name("b.aps")
    save(Project(title="2"), other, state(2))
    other.with_suffix(".apstate").rename(path.with_suffix(".apstate.pending"))
    save(Project(title="2"), path)
    assert load_state(path).clock == 1


def test_a_change_by_others_is_told_by_content(path):
    seen, learned = storage.read_stamp(path), path.with_suffix(".apstate")
    os.utime(learned, (1, 1))
    path.write_bytes(path.read_bytes())
    assert storage.changed_since(seen, path) == []
    save(Project(title="1"), path, state(1, bits=np.arange(1, 1001)))
    assert storage.changed_since(seen, path) == [learned]
    save(Project(title="2"), path)
    learned.unlink()
    assert storage.changed_since(seen, path) == [path]


def test_drafts_that_a_crash_left_long_ago_are_cleared(path):
    for name in (".apstudio-old.tmp", ".apstudio-new.tmp"):
        path.with_name(name).touch()
    os.utime(path.with_name(".apstudio-old.tmp"), (1, 1))
    save(Project(), path)
    assert files_beside(path) == [".apstudio-new.tmp", "a.aps", "a.apstate"]
