"""Runs a sweep on this computer's cores.

The workers are new interpreters that read from a pipe. Those of `multiprocessing` would import the user's
script again, and its pools cannot tell which point a dead process had.
"""

import gc
import json
import os
import pickle
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue

import psutil

from apstudio.analysis.sweep.plan import ERROR, SweepPlan
from apstudio.analysis.sweep.point import TICK_SECONDS, Outcome, SweepEvent, run_point
from apstudio.errors import Error
from apstudio.i18n import _
from apstudio.model.system_memory import available_memory
from apstudio.runtime.compiling import compilers, is_compiled

_PROCESS_BYTES = 250 * 10**6
_ATTEMPTS = 2
# Workers ignore Ctrl+C, which reaches every process of a terminal, because the parent handles it.
_WORKER_SCRIPT = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = sys.argv[2:]; "
    "from apstudio.analysis.sweep.local import serve; serve(int(sys.argv[1]))"
)


def run_locally(
    plan: SweepPlan, points: Sequence[int], workers: int | None
) -> Generator[SweepEvent, None, None]:
    """Run the points in worker processes and yield events. Closing the generator kills the processes."""
    if not is_compiled():
        yield from _compile()
    waiting = deque(points)
    finished: SimpleQueue[SweepEvent | OSError] = SimpleQueue()
    threads = [
        _Worker(plan, waiting, finished)
        for _n in range(min(workers or default_worker_count(plan), len(points)))
    ]
    try:
        for worker in threads:
            worker.start()
        while any(worker.is_alive() for worker in threads) or not finished.empty():
            try:
                event = finished.get(timeout=TICK_SECONDS)
            except Empty:
                event = ""
            if isinstance(event, OSError):
                raise Error(_("A process cannot be started ({reason}).").format(reason=event.strerror))
            yield event
    finally:
        for worker in threads:
            worker.stop()


def default_worker_count(plan: SweepPlan) -> int:
    """Return one worker for each core, or fewer if that many would not fit in the free memory."""
    fitting = available_memory() // (plan.synapse_bytes + _PROCESS_BYTES)
    return max(1, min(os.cpu_count() or 1, fitting))


def _compile() -> Generator[SweepEvent, None, None]:
    """Compile the kernels once, so that the workers do not all compile them at the same time."""
    with compilers() as is_compiling:
        while is_compiling():
            yield _("Compiling the clock for this computer.")
            time.sleep(TICK_SECONDS)


class _Worker(threading.Thread):
    """A thread that sends points to one worker process, and restarts the process if it dies."""

    def __init__(
        self, plan: SweepPlan, waiting: deque[int], finished: SimpleQueue[SweepEvent | OSError]
    ) -> None:
        super().__init__(name="apstudio sweep worker", daemon=True)
        self._plan, self._waiting, self._finished = plan, waiting, finished
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._stopped = False

    def run(self) -> None:
        try:
            with suppress(IndexError):
                while not self._stopped:
                    point = self._waiting.popleft()
                    self._finished.put((point, self._outcome(point)))
        except OSError as error:
            self._finished.put(error)
        finally:
            self._end_process()

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            if process := self._process:
                process.kill()
        if self.is_alive():
            self.join()

    def _outcome(self, point: int) -> Outcome:
        status = None
        for _attempt in range(_ATTEMPTS):
            if (answer := self._request(point)).endswith(b"\n"):
                outcome: Outcome = json.loads(answer)
                return outcome
            status = self._end_process()
        message = _("The process that ran this point died (status {status}). It may have run out of memory.")
        return {ERROR: message.format(status=status)}

    def _request(self, point: int) -> bytes:
        request = b"%d\n" % point
        with self._lock:
            if self._stopped:
                return b""
            if self._process is None:
                command = [sys.executable, "-P", "-c", _WORKER_SCRIPT, str(os.getpid()), *map(str, sys.path)]
                self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
                request = pickle.dumps(self._plan) + request
        stdin, stdout = self._process.stdin, self._process.stdout
        assert stdin
        assert stdout
        with suppress(OSError):
            stdin.write(request)
            stdin.flush()
        return stdout.readline()

    def _end_process(self) -> int | None:
        process, self._process = self._process, None
        if process is None:
            return None
        with suppress(OSError), process:
            process.kill()
        return process.wait()


def serve(parent: int) -> None:
    """Run a worker process: read the plan from stdin, then answer each point's number with a JSON line."""
    threading.Thread(target=_exit_with_parent, args=(parent,), daemon=True).start()
    answers, sys.stdout = sys.stdout, sys.stderr
    plan = pickle.load(sys.stdin.buffer)
    import apstudio.runtime.engine  # noqa: F401

    # Without this, every garbage collection would scan all of numba's objects.
    gc.freeze()
    for line in sys.stdin.buffer:
        try:
            print(run_point(plan, int(line)), file=answers, flush=True)
        except OSError:
            os._exit(1)


def _exit_with_parent(parent: int) -> None:
    """Exit when the parent process ends, since a parent that is killed cannot stop its workers."""
    with suppress(psutil.NoSuchProcess):
        psutil.Process(parent).wait()
    os._exit(1)
