"""Runs a sweep on this computer's cores, with a worker process for each."""

import gc
import json
import os
import threading
import time
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from functools import partial
from queue import Empty, SimpleQueue

import psutil

from apstudio.analysis.sweep.plan import ERROR, SweepPlan
from apstudio.analysis.sweep.point import TICK_SECONDS, Outcome, SweepEvent, run_point
from apstudio.errors import Error
from apstudio.i18n import _
from apstudio.model.system_memory import available_memory
from apstudio.runtime.kernel_cache import compilers, is_compiled
from apstudio.runtime.worker_process import WorkerProcess

_PROCESS_BYTES = 250 * 10**6
_ATTEMPTS = 2

_worker_plan: SweepPlan
"""In a worker process, the plan of its sweep. It may be large, so it is sent only once."""


def run_locally(
    plan: SweepPlan, points: Sequence[int], workers: int | None
) -> Generator[SweepEvent, None, None]:
    """Run the sweep's points with these indices in worker processes, which closing the generator kills."""
    if not is_compiled():
        # Otherwise all the workers would compile the kernels at the same time.
        with compilers() as is_compiling:
            while is_compiling():
                yield _("Compiling the clock for this computer.")
                time.sleep(TICK_SECONDS)
    waiting = deque(points)
    finished: SimpleQueue[SweepEvent | OSError] = SimpleQueue()

    def feed(process: WorkerProcess) -> None:
        try:
            with closing(process), suppress(IndexError):
                while True:
                    point = waiting.popleft()
                    finished.put((point, _request_point(process, point)))
        except OSError as error:
            finished.put(error)

    count = min(workers or _default_worker_count(plan), len(points))
    processes = [WorkerProcess(partial(_initialize, plan, os.getpid()), stderr=None) for _n in range(count)]
    threads = [threading.Thread(target=feed, args=(process,), daemon=True) for process in processes]
    try:
        for thread in threads:
            thread.start()
        while any(thread.is_alive() for thread in threads) or not finished.empty():
            try:
                event = finished.get(timeout=TICK_SECONDS)
            except Empty:
                event = ""
            if isinstance(event, OSError):
                raise Error(_("A process cannot be started ({reason}).").format(reason=event.strerror))
            yield event
    finally:
        waiting.clear()
        for process, thread in zip(processes, threads, strict=True):
            process.close()
            if thread.is_alive():
                thread.join()


def _default_worker_count(plan: SweepPlan) -> int:
    """Return one worker for each core, or fewer if that many would not fit in the free memory."""
    fitting = available_memory() // (plan.synapse_bytes + _PROCESS_BYTES)
    return max(1, min(os.cpu_count() or 1, fitting))


def _request_point(process: WorkerProcess, point: int) -> Outcome:
    for _attempt in range(_ATTEMPTS):
        try:
            outcome: Outcome = json.loads(process.request(_run_in_worker, point))
            return outcome
        except EOFError as death:
            status = death.args[0]
    message = _("The process that ran this point died (status {status}). It may have run out of memory.")
    return {ERROR: message.format(status=status)}


def _initialize(plan: SweepPlan, parent: int) -> None:
    global _worker_plan
    _worker_plan = plan
    threading.Thread(target=_exit_with_parent, args=(parent,), daemon=True).start()
    import apstudio.runtime.engine  # noqa: F401

    # Without this, every garbage collection would scan all of numba's objects.
    gc.freeze()


def _run_in_worker(point: int) -> str:
    return run_point(_worker_plan, point)


def _exit_with_parent(parent: int) -> None:
    """Exit when the parent process ends, since a parent that is killed cannot stop its workers."""
    with suppress(psutil.NoSuchProcess):
        psutil.Process(parent).wait()
    os._exit(1)
