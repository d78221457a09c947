"""Calls functions in a second process. A thread would hold the GIL, and so stall the window."""

import copyreg
import gc
import io
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from apstudio.i18n import LANGUAGE_VARIABLE, language
from apstudio.model.kinds import Kind, get_kind

Argument = TypeVar("Argument")
Result = TypeVar("Result")

# `multiprocessing` would import the user's script again. Ctrl+C is left to the parent.
_SCRIPT = (
    "import os, signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    f"os.environ[{LANGUAGE_VARIABLE!r}] = sys.argv[1]; sys.path[:] = sys.argv[2:]; "
    "from apstudio.program.worker_process import serve; serve()"
)


class _ProjectPickler(pickle.Pickler):
    # Node kinds are compared by identity, so the other process must look up its own objects by name.
    dispatch_table = copyreg.dispatch_table | {Kind: lambda kind: (get_kind, (kind.name,))}


class WorkerProcess:
    """A process that starts on first use. It ends on `close`, or when its parent's end closes the pipe."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._closed = False

    def call(self, function: Callable[[Argument], Result], argument: Argument) -> Result | None:
        """Return `function(argument)`, or None after `close`. It blocks, so call it on a worker thread."""
        with self._lock:
            try:
                return None if self._closed else self._request(function, argument)
            except (OSError, EOFError, pickle.PickleError, TypeError, AttributeError):
                self._end_process()
        # Fall back to this process. The worker may not know a node kind that a user's script declared, for
        # example.
        return None if self._closed else function(argument)

    def close(self) -> None:
        self._closed = True
        if process := self._process:
            process.kill()
        with self._lock:
            self._end_process()

    def _request(self, function: Callable[[Argument], Result], argument: Argument) -> Result:
        request = io.BytesIO()
        _ProjectPickler(request).dump((function, argument))
        if self._process is None:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _SCRIPT, language(), *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        stdin, stdout = self._process.stdin, self._process.stdout
        assert stdin
        assert stdout
        stdin.write(request.getvalue())
        stdin.flush()
        result: Result = pickle.load(stdout)
        return result

    def _end_process(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


def serve() -> None:
    """Answer each pickled pair of a function and its argument from stdin, until that is closed."""
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    # With the default threshold, a third of a long program's check would go to collecting garbage.
    gc.set_threshold(100_000)
    with suppress(EOFError):
        while True:
            function, argument = pickle.load(sys.stdin.buffer)
            pickle.dump(function(argument), answers)
            answers.flush()
