import threading
from types import SimpleNamespace

import psutil
import pytest

import apstudio as ap
from apstudio.app.persistence import autosave
from apstudio.app.persistence.recovery_lock import RecoveryLock, find_abandoned
from apstudio.formats.projects import storage
from apstudio.formats.projects.recovery_copy import RecoveryCopy, RecoveryOrigin


def kept(store):
    """The title and the clock of each copy."""
    copies = [copy for copy in RecoveryCopy.find_all(store) if copy.has_design]
    return [
        (ap.load(copy.design).title, storage.load_state(copy.design).clock if copy.has_state else None)
        for copy in copies
    ]


def recalls(path, name):
    sim = ap.resume(path)
    return sim.recall("AF", [sim.mask(name)[:16]])[0].tolist() == sim.mask(name).tolist()


@pytest.fixture
def left_behind(store, tiny_path):
    def leave(title, path=None, taught=None):
        project = ap.load(tiny_path)
        project.title = title
        copy = RecoveryCopy.create(store)
        copy.write_design(project, RecoveryOrigin(title, path and str(path), storage.read_stamp(tiny_path)))
        if taught:
            sim = ap.Simulation(project)
            sim.tick(ap.present("CU", taught))
            sim.tick(ap.learn("AF"))
            copy.write_state(sim.state())
        return copy

    return leave


def test_edits_and_learning_are_copied_elsewhere_until_saved(tiny, tiny_path, start, store, qtbot):
    before = tiny_path.read_bytes()
    start()
    assert not store.exists()
    tiny.enter("title", "Mine")
    clock = tiny.teach().clock
    qtbot.waitUntil(lambda: kept(store) == [("Mine", clock)])
    assert recalls(RecoveryCopy.find_all(store)[0].design, "round")
    assert (tiny_path.read_bytes(), tiny.window.windowTitle()) == (before, "tiny* — apstudio")
    assert find_abandoned(store) == []
    tiny.press("file.save")
    qtbot.waitUntil(lambda: not any(store.iterdir()))


@pytest.mark.parametrize(("keys", "answers"), [("Ctrl+Z", []), ("Ctrl+N", ["Discard"])])
def test_work_that_is_undone_or_given_up_leaves_no_copy(tiny, start, store, qtbot, keys, answers):
    start()
    tiny.enter("title", "Mine")
    qtbot.waitUntil(lambda: kept(store) == [("Mine", None)])
    tiny.canvas.setFocus()
    tiny.answers = answers
    tiny.keys(keys)
    qtbot.waitUntil(lambda: not any(store.iterdir()))


def test_a_slow_disk_holds_up_neither_the_window_nor_the_run(tiny, start, store, qtbot, monkeypatch):
    writing, disk, write_state = threading.Event(), threading.Event(), RecoveryCopy.write_state
    clock = tiny.teach().clock
    monkeypatch.setattr(
        RecoveryCopy, "write_state", lambda *args: (writing.set(), disk.wait(60), write_state(*args))
    )
    start()
    qtbot.waitUntil(writing.is_set)
    monkeypatch.setattr(autosave, "PAUSED_SECONDS", 1000)
    tiny.run.step_by_hand([ap.present("CU", "plum")], [ap.learn("AF")])
    assert tiny.wait().clock == clock + 2
    disk.set()
    qtbot.waitUntil(lambda: kept(store) == [("", clock)])
    design = RecoveryCopy.find_all(store)[0].design
    assert (recalls(design, "round"), recalls(design, "plum")) == (True, False)


@pytest.mark.parametrize("free_memory", [0, 10**9])
def test_a_run_is_held_up_rarely_and_copied_once_it_pauses(
    tiny, start, store, qtbot, monkeypatch, free_memory
):
    monkeypatch.setattr(autosave, "RUNNING_SECONDS", 0)
    monkeypatch.setattr(autosave, "STALL_BACKOFF_FACTOR", 10**9)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=free_memory))
    clock = tiny.teach().clock
    start()
    qtbot.waitUntil(lambda: kept(store) == [("", clock)])
    tiny.full_speed()
    tiny.run.advance()
    qtbot.waitUntil(lambda: tiny.run.snapshot.clock > clock)
    tiny.enter("title", "Running")
    qtbot.waitUntil(lambda: kept(store) == [("Running", clock)])
    tiny.run.pause(keep_callbacks=True)
    later = tiny.wait().clock
    qtbot.waitUntil(lambda: kept(store) == [("Running", later)])


def test_a_store_that_cannot_be_written_is_told_of_once_and_tried_again(tiny, start, store, qtbot):
    store.touch()
    start()
    tiny.enter("title", "Mine")
    qtbot.wait(100)
    assert tiny.output.count("Autosave does not work") == 1
    store.unlink()
    qtbot.waitUntil(lambda: kept(store) == [("Mine", None)])


def test_untitled_work_comes_back_with_its_learning(user, left_behind, start, store, tmp_path, qtbot):
    left_behind("Draft", taught="plum")
    start("Open")
    assert "“Draft”" in user.asked[0]
    assert (user.window.windowTitle(), user.run.snapshot.learned) == ("Draft* — apstudio", {"AF"})
    qtbot.wait(50)
    assert (kept(store), find_abandoned(store)) == ([("Draft", 2)], [])
    user.answers = [tmp_path / "mine.aps"]
    user.press("file.save")
    assert recalls(tmp_path / "mine.aps", "plum")
    qtbot.waitUntil(lambda: not any(store.iterdir()))


def test_recovered_edits_keep_the_learning_of_their_file(tiny, tiny_path, left_behind, start):
    tiny.teach()
    tiny.press("file.save")
    left_behind("Edited", tiny_path)
    start("Open")
    assert ap.load(tiny_path).title == ""
    tiny.press("file.save")
    assert (ap.load(tiny_path).title, recalls(tiny_path, "round")) == ("Edited", True)


def test_a_file_changed_since_the_crash_is_noticed(user, tiny_path, left_behind, start):
    left_behind("Edited", tiny_path)
    ap.save(ap.Project(title="Theirs"), tiny_path)
    start("Open")
    user.answers = ["Cancel"]
    user.press("file.save")
    assert ap.load(tiny_path).title == "Theirs"


def test_work_that_is_put_off_stays_in_the_menu(user, left_behind, start, store):
    left_behind("One"), left_behind("Two")
    start("Discard", "Cancel")
    (action,) = user.submenu("file.recover")
    user.answers = ["Open"]
    action.trigger()
    assert kept(store) == [(user.document.project.title, None)]
    assert [each.isEnabled() for each in user.submenu("file.recover")] == [False]


def test_another_window_s_work_is_offered_only_once_that_is_gone(user, tiny_path, left_behind, start, qtbot):
    other_window = RecoveryLock(left_behind("Theirs", tiny_path))
    assert other_window.acquire()
    start()
    other_window.release()
    user.answers = ["Open"]
    user.open(tiny_path)
    qtbot.waitUntil(lambda: user.document.project.title == "Theirs")


def test_a_damaged_copy_is_reported_and_kept(user, left_behind, start, store):
    copy = left_behind("Draft")
    for file in copy.folder.iterdir():
        file.write_text("{")
    start("Open", "Ok")
    assert "could not be recovered" in user.asked[-1]
    assert len(find_abandoned(store)) == 1
