"""Against a real scheduler and two workers, each a process of its own on 127.0.0.1."""

import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import apstudio as ap
from apstudio.analysis.sweep import cluster as sweep_cluster
from apstudio.analysis.sweep import sweep

pytest.importorskip("distributed")

# Dask serves its health pages even with no dashboard, so those too are bound to loopback.
SERVE = """
import asyncio, sys
from distributed import Scheduler, Worker
async def serve():
    place = dict(host="127.0.0.1", port=0, dashboard=False, dashboard_address="127.0.0.1:0")
    async with Worker(sys.argv[1], nthreads=1, **place) if sys.argv[1:] else Scheduler(**place) as it:
        print(it.address, flush=True)
        await it.finished()
asyncio.run(serve())
"""
WITHOUT_APSTUDIO = "import sys; sys.modules['apstudio'] = None"
DIES_AT_POINT_1 = """
import os
from apstudio.analysis.sweep import cluster as it
run = it.run_point
it.run_point = lambda plan, point, *rest: os._exit(1) if point == 1 else run(plan, point, *rest)
"""
ON_PYTHON_3_9 = """
import os
from distributed import versions
from apstudio.analysis.sweep import cluster as it
report = versions.get_package_info
versions.get_package_info = lambda packages: report(packages) | {"python": "3.9.1.final.0"}
it.run_point = lambda *point: os._exit(1)
"""


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    monkeypatch.setenv("DASK_TEMPORARY_DIRECTORY", str(tmp_path))
    # So that it gives up on a point at the first death, and the point's neighbours fall under suspicion.
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    processes = []

    def start(code, *words):
        command = [sys.executable, "-c", code, *words]
        processes.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return processes[-1]

    def add_workers(count, prelude=""):
        workers = [start(prelude + SERVE, address) for _n in range(count)]
        assert all(each.stdout.readline().startswith("tcp://127.0.0.1:") for each in workers)
        return workers

    try:
        scheduler = start(WITHOUT_APSTUDIO + SERVE)
        address = scheduler.stdout.readline().strip()
        assert address.startswith("tcp://127.0.0.1:")
        yield SimpleNamespace(address=address, scheduler=scheduler, add_workers=add_workers)
    finally:
        for process in processes:
            with process:
                process.kill()


def test_the_file_is_the_same_as_on_local_cores_though_a_worker_is_killed(cluster, capacity, tmp_path):
    doomed, _other = cluster.add_workers(2)
    call = {"procedure": "score", "grid": {"load": range(10, 70, 10), "neurons": [200, 8]}, "seeds": 5}

    def kill_midway(progress):
        if progress.done == 25:
            doomed.kill()

    done = sweep(capacity, **call, out=tmp_path / "far.csv", scheduler=cluster.address, progress=kill_midway)
    assert doomed.poll() is not None
    assert (len(done.rows), len(done.failed)) == (60, 30)
    sweep(capacity, **call, out=tmp_path / "near.csv", progress=False)
    assert (tmp_path / "far.csv").read_bytes() == (tmp_path / "near.csv").read_bytes()


def test_it_waits_for_a_worker_frees_it_when_stopped_and_outlives_the_scheduler(cluster, with_program):
    project = with_program("def main(case):\n    while case < 0:\n        idle()\n    return case")
    steps = sweep(project, grid={"case": [-1]}, run=False).steps(cluster.address)
    next(step for step in steps if "Waiting for a worker" in step.note)
    cluster.add_workers(1)
    for _tick in range(20):
        next(steps)
    steps.close()

    def kill_the_scheduler(progress):
        if progress.done == 2:
            cluster.scheduler.kill()

    later = sweep(project, grid={"case": range(100)}, run=False)
    with pytest.raises(ap.Error, match="was lost"):
        later.run(cluster.address, progress=kill_the_scheduler)
    assert 2 <= len(later.rows) < 100
    assert not later.failed


def test_a_point_that_kills_its_workers_costs_only_its_row(cluster, with_program):
    cluster.add_workers(3, prelude=DIES_AT_POINT_1)
    project = with_program("def main(case):\n    return case")
    done = sweep(project, grid={"case": range(8)}, scheduler=cluster.address, progress=False)
    assert [row["result"] for row in done.rows] == [0, None, 2, 3, 4, 5, 6, 7]
    assert "died" in done.rows[1]["error"]


def test_a_classifiers_settings_are_swept_as_on_local_cores(cluster):
    project = Path(__file__).parents[1] / "fixtures" / "learning.aps"
    grid = {"Class.margin": [1, 8], "Row.spans": [0.01, 2]}
    cluster.add_workers(1)
    far = sweep(project, "evaluate", grid, scheduler=cluster.address, progress=False)
    assert far.rows == sweep(project, "evaluate", grid, workers=1, progress=False).rows
    blurred, sharp = (row["accuracy"] for row in far.rows[:2])
    assert blurred < 0.8 < sharp


def test_a_worker_without_apstudio_is_explained(cluster, capacity):
    cluster.add_workers(1, prelude=WITHOUT_APSTUDIO)
    with pytest.raises(ap.Error, match="Install this version of apstudio"):
        sweep(capacity, "score", scheduler=cluster.address, progress=False)


@pytest.mark.filterwarnings("ignore:Mismatched versions")
def test_a_worker_on_another_python_is_named_and_given_no_point(cluster, capacity):
    steps = sweep(capacity, "score", run=False).steps(cluster.address)
    next(step for step in steps if "Waiting for a worker" in step.note)
    [worker] = cluster.add_workers(1, prelude=ON_PYTHON_3_9)
    with pytest.raises(ap.Error, match=r"Python 3\.9 at tcp://127\.0\.0\.1:\d+, and this computer has"):
        list(steps)
    assert worker.poll() is None


def test_an_address_where_nothing_answers_is_named(capacity, monkeypatch):
    monkeypatch.setattr(sweep_cluster, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(ap.Error, match=f"No dask scheduler answers at “{address}”"):
            sweep(capacity, "score", scheduler=address, progress=False)


def test_without_dask_it_says_what_to_install(capacity, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ap.Error, match=r"apstudio\[cluster\]"):
        sweep(capacity, "score", scheduler="never reached", progress=False)
