import subprocess
import sys

import pytest
from PySide6.QtWidgets import QLabel, QProgressBar

import apstudio as ap
from apstudio.runtime import kernel_cache


@pytest.fixture(autouse=True)
def nothing_compiled(monkeypatch, tmp_path):
    """The compilers that get started. This process has its kernels already, so one can be ended early."""
    ap.Simulation(ap.Project())
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    kernel_cache.cache_folder.cache_clear()
    started, start = [], kernel_cache._start
    monkeypatch.setattr(kernel_cache, "_start", lambda share: started.append(start(share)) or started[-1])
    yield started
    kernel_cache.cache_folder.cache_clear()


def test_the_first_compile_shows_a_status_and_one_can_edit_save_and_close(user, tiny_path, qtbot):
    user.window.files.open(tiny_path)
    qtbot.waitUntil(lambda: user.run.snapshot.status == "compiling")
    assert "Compiling" in user.find(QLabel, "state").text()
    assert user.window.statusBar().findChild(QProgressBar).isVisible()
    user.press("run.step", wait=False)
    user.enter("title", "Meanwhile")
    user.answers = ["Save"]
    user.keys("Ctrl+Q")
    qtbot.waitUntil(lambda: not user.window.isVisible())
    assert ap.load(tiny_path).title == "Meanwhile"
    assert not kernel_cache.is_compiled()


def test_what_is_taught_during_the_compile_is_learned_when_it_ends(user, tiny_path, qtbot, nothing_compiled):
    user.window.files.open(tiny_path)
    qtbot.waitUntil(lambda: user.run.snapshot.status == "compiling")
    for command in ("run.teach", "run.step"):
        user.pick("CU", "round")
        user.press(command, wait=False)
        user.press("run.clear", wait=False)
    qtbot.waitUntil(lambda: len(nothing_compiled) == 2)
    for compiler in nothing_compiled:
        compiler.terminate()
    assert (user.wait().clock, user.run.snapshot.learned) == (5, {"AF"})


def test_a_later_start_reuses_the_compile(monkeypatch):
    monkeypatch.undo()
    code = (
        "from apstudio.runtime import kernel_cache; ready = kernel_cache.is_compiled();"
        "from apstudio.runtime.kernels.clock import advance; print(ready, len(advance.stats.cache_misses))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["True", "0"]


def test_cycles_are_collected_on_the_gui_thread_alone():
    code = """
import threading, time
from apstudio.app.application import create_application

class Cycle:
    def __init__(self):
        self.itself = self

    def __del__(self):
        collected_on.add(threading.current_thread().name)

app, collected_on = create_application(), set()
worker = threading.Thread(target=lambda: [Cycle() and None for _ in range(50_000)])
worker.start()
worker.join()
while not collected_on:
    app.processEvents()
    time.sleep(0.01)
print(*collected_on)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "MainThread"


def test_no_panel_compiles_on_the_gui_thread():
    code = """
import importlib, pkgutil, sys
from apstudio import app, panels

for package in (app, panels):
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
print("numba" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
