"""Calls functions in a second process. A thread would hold the GIL, and so stall the window."""

import copyreg
import gc
import io
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from apstudio.i18n import LANGUAGE_VARIABLE, language
from apstudio.model.kinds import Kind, get_kind

Argument = TypeVar("Argument")
Result = TypeVar("Result")

# `multiprocessing` would import the user's script again, and its pools cannot tell which call a dead process
# was running. Ctrl+C reaches every process of a terminal, and is left to the parent.
_SCRIPT = (
    "import os, signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    f"os.environ[{LANGUAGE_VARIABLE!r}] = sys.argv[1]; sys.path[:] = sys.argv[2:]; "
    "from apstudio.runtime.worker_process import serve; serve()"
)
# With the default threshold, a third of a long program's check would go to collecting garbage.
_COLLECT_RARELY = partial(gc.set_threshold, 100_000)


class _ProjectPickler(pickle.Pickler):
    # Node kinds are compared by identity, so the other process must look up its own objects by name.
    dispatch_table = copyreg.dispatch_table | {Kind: lambda kind: (get_kind, (kind.name,))}


class WorkerProcess:
    """A second Python process that runs function calls. It starts on first use, and again after it dies.

    Each new process first calls `initializer`. It ends on `close`, or when idle after its parent has exited.
    """

    def __init__(
        self, initializer: Callable[[], object] = _COLLECT_RARELY, stderr: int | None = subprocess.DEVNULL
    ) -> None:
        self._initializer, self._stderr = initializer, stderr
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._closed = False

    def call(self, function: Callable[[Argument], Result], argument: Argument) -> Result | None:
        """Return `function(argument)`, or None after `close`. It blocks, so call it on a worker thread."""
        with suppress(OSError, EOFError):
            return self.request(function, argument)
        # Fall back to this process: the worker may not know a node kind that a user's script declared.
        return None if self._closed else function(argument)

    def request(self, function: Callable[[Argument], Result], argument: Argument) -> Result:
        """Return `function(argument)` as computed by the worker process, never by this one.

        Raise `OSError` if it cannot start, and `EOFError` with its exit status if it gives no answer.
        """
        with self._lock:
            message = io.BytesIO()
            if self._process is None and not self._closed:
                pickle.dump(self._initializer, message)
                command = [sys.executable, "-P", "-c", _SCRIPT, language(), *map(str, sys.path)]
                pipe = subprocess.PIPE
                self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=self._stderr)
            with suppress(OSError, EOFError, pickle.PickleError, TypeError, AttributeError):
                _ProjectPickler(message).dump((function, argument))
                # `close` cannot kill a process that is still starting, so `_closed` is checked again.
                if not self._closed and (process := self._process) and process.stdin and process.stdout:
                    process.stdin.write(message.getvalue())
                    process.stdin.flush()
                    result: Result = pickle.load(process.stdout)
                    return result
            raise EOFError(self._end_process())

    def close(self) -> None:
        self._closed = True
        if process := self._process:
            process.kill()
        with self._lock:
            self._end_process()

    def _end_process(self) -> int | None:
        process, self._process = self._process, None
        if process is None:
            return None
        with suppress(OSError), process:
            process.kill()
        return process.wait()


def serve() -> None:
    """Run the worker process: read pickled calls from stdin, and pickle their results to stdout."""
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    with suppress(EOFError, OSError):
        pickle.load(sys.stdin.buffer)()
        while True:
            function, argument = pickle.load(sys.stdin.buffer)
            pickle.dump(function(argument), answers)
            answers.flush()
    # A normal exit would try to flush the broken pipe again, and print an error.
    os._exit(0)
