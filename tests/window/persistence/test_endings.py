"""The real program in a process of its own, killed during a run and then closed during one."""

import os
import subprocess
import sys

import pytest

import apstudio as ap
from apstudio.app.persistence.recovery_lock import find_abandoned

SCRIPT = """
import sys
from pathlib import Path

import platformdirs
from PySide6.QtCore import QSettings, QTimer

import apstudio as ap

folder, role = Path(sys.argv[1]), sys.argv[2]
platformdirs.user_state_path = lambda *args, **kwargs: folder
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))

from apstudio.app import application as app
from apstudio.app.persistence import autosave
from apstudio.app.main_window import MainWindow
from apstudio.panels import EXTENSION

autosave.TICK_MS, autosave.RUNNING_SECONDS = 20, 0
qt = app.create_application()

def answer():
    if box := qt.activeModalWidget():
        box.defaultButton().click()

def acts():
    window = next(each for each in qt.topLevelWidgets() if isinstance(each, MainWindow))
    while not window.run.idle or window.run.starting_up:
        yield
    window.run.set_speed(None)
    if role == "crash":
        window.run.step_by_hand([ap.present("CU", "plum")], [ap.learn("AF")])
    window.run.advance()
    while window.run.snapshot.status != "running" or not list(folder.glob("recovery/*/work.apstate")):
        yield
    if role == "crash":
        print("kept", flush=True)
    else:
        window.close()

steps = acts()
timers = QTimer(interval=10, timeout=answer), QTimer(interval=10, timeout=lambda: next(steps, None))
for timer in timers:
    timer.start()
sys.exit(app.open_window(folder / "tiny.aps", EXTENSION))
"""


@pytest.fixture
def launch(tmp_path):
    started = []

    def launch(role):
        command = [sys.executable, "-c", SCRIPT, tmp_path, role]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen(command, env=os.environ | {"QT_QPA_PLATFORM": "offscreen"}, **pipes))
        return started[-1]

    yield launch
    for process in started:
        process.kill()
        process.wait()


def test_what_a_killed_window_learned_is_recovered_and_saved_on_closing(launch, tiny_path, store):
    crashing = launch("crash")
    assert crashing.stdout.readline() == "kept\n"
    assert find_abandoned(store) == []
    crashing.kill()
    crashing.wait()
    assert len(find_abandoned(store)) == 1
    closing = launch("close")
    _out, errors = closing.communicate(timeout=120)
    assert (closing.returncode, "Traceback" in errors, list(store.iterdir())) == (0, False, [])
    sim = ap.resume(tiny_path)
    assert sim.recall("AF", [sim.mask("plum")[:16]])[0].tolist() == sim.mask("plum").tolist()
