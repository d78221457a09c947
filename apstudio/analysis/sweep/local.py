"""A sweep on this computer's cores.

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

from apstudio.analysis.sweep.plan import ERROR, Plan
from apstudio.analysis.sweep.point import TICK_SECONDS, News, Outcome, run_point
from apstudio.errors import Error
from apstudio.i18n import _
from apstudio.runtime.compiling import compilers, is_compiled

_PROCESS_BYTES = 250 * 10**6
_ATTEMPTS = 2
# Ctrl+C reaches every process of a terminal, and it is for the sweep to act on.
_START = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = sys.argv[2:]; "
    "from apstudio.analysis.sweep.local import serve; serve(int(sys.argv[1]))"
)


def run_locally(plan: Plan, points: Sequence[int], workers: int | None) -> Generator[News, None, None]:
    """Closing the generator ends the processes."""
    if not is_compiled():
        yield from _compile()
    waiting = deque(points)
    finished: SimpleQueue[News | OSError] = SimpleQueue()
    crew = [
        _Worker(plan, waiting, finished) for _n in range(min(workers or usual_workers(plan), len(points)))
    ]
    try:
        for worker in crew:
            worker.start()
        while any(worker.is_alive() for worker in crew) or not finished.empty():
            try:
                news = finished.get(timeout=TICK_SECONDS)
            except Empty:
                news = ""
            if isinstance(news, OSError):
                raise Error(_("A process cannot be started ({reason}).").format(reason=news.strerror))
            yield news
    finally:
        for worker in crew:
            worker.dismiss()


def usual_workers(plan: Plan) -> int:
    """One a core, or as many as fit in the free memory."""
    fitting = psutil.virtual_memory().available // (plan.synapse_bytes + _PROCESS_BYTES)
    return max(1, min(os.cpu_count() or 1, fitting))


def _compile() -> Generator[News, None, None]:
    """Once, rather than in every worker at the same time."""
    with compilers() as at_work:
        while at_work():
            yield _("Compiling the clock for this computer.")
            time.sleep(TICK_SECONDS)


class _Worker(threading.Thread):
    """Feeds points to one process, and starts another if that dies."""

    def __init__(self, plan: Plan, waiting: deque[int], finished: SimpleQueue[News | OSError]) -> None:
        super().__init__(name="apstudio sweep worker", daemon=True)
        self._plan, self._waiting, self._finished = plan, waiting, finished
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._dismissed = False

    def run(self) -> None:
        try:
            with suppress(IndexError):
                while not self._dismissed:
                    point = self._waiting.popleft()
                    self._finished.put((point, self._outcome(point)))
        except OSError as error:
            self._finished.put(error)
        finally:
            self._end_process()

    def dismiss(self) -> None:
        with self._lock:
            self._dismissed = True
            if process := self._process:
                process.kill()
        if self.is_alive():
            self.join()

    def _outcome(self, point: int) -> Outcome:
        status = None
        for _attempt in range(_ATTEMPTS):
            if (answer := self._ask(point)).endswith(b"\n"):
                outcome: Outcome = json.loads(answer)
                return outcome
            status = self._end_process()
        message = _("The process that ran this point died (status {status}). It may have run out of memory.")
        return {ERROR: message.format(status=status)}

    def _ask(self, point: int) -> bytes:
        request = b"%d\n" % point
        with self._lock:
            if self._dismissed:
                return b""
            if self._process is None:
                command = [sys.executable, "-P", "-c", _START, str(os.getpid()), *map(str, sys.path)]
                self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
                request = pickle.dumps(self._plan) + request
        to_it, from_it = self._process.stdin, self._process.stdout
        assert to_it
        assert from_it
        with suppress(OSError):
            to_it.write(request)
            to_it.flush()
        return from_it.readline()

    def _end_process(self) -> int | None:
        process, self._process = self._process, None
        if process is None:
            return None
        with suppress(OSError), process:
            process.kill()
        return process.wait()


def serve(parent: int) -> None:
    """A worker's whole life: it reads the plan, and then answers each point's number with a line."""
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()
    answers, sys.stdout = sys.stdout, sys.stderr
    plan = pickle.load(sys.stdin.buffer)
    import apstudio.runtime.engine  # noqa: F401

    # Or each collection would go through all of numba.
    gc.freeze()
    for line in sys.stdin.buffer:
        try:
            print(run_point(plan, int(line)), file=answers, flush=True)
        except OSError:
            os._exit(1)


def _die_with(parent: int) -> None:
    """A point may never end, and a sweep that is killed cannot end its workers."""
    with suppress(psutil.NoSuchProcess):
        psutil.Process(parent).wait()
    os._exit(1)
