"""Console output and exit statuses. Results go to stdout and everything else to stderr."""

import errno
import io
import os
import sys
from pathlib import Path
from typing import TextIO

from apstudio.errors import AssertError, Error, FileError
from apstudio.i18n import _
from apstudio.model.problems import Problem

DONE, FAILED, BAD_INPUT = 0, 1, 2
_CLOSED_PIPE = 141  # This is the status that a shell reports for a program ended by SIGPIPE.


def set_up_streams() -> None:
    """Write UTF-8 to files and pipes. Windows would use a code page, which lacks most alphabets."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            keep_encoding = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=None if keep_encoding else "utf-8", errors="backslashreplace")


def print_result(line: str) -> None:
    _write(line, sys.stdout)


def print_error(line: str) -> None:
    _write(line, sys.stderr)


def _write(line: str, stream: TextIO) -> None:
    try:
        print(line, file=stream, flush=True)
    except OSError as error:
        # Redirect the stream, or Python would fail again when it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        # Windows reports a closed pipe as an invalid argument.
        if error.errno == errno.EPIPE or (sys.platform == "win32" and error.errno == errno.EINVAL):
            sys.exit(_CLOSED_PIPE)
        print_error(_("The output cannot be written ({reason}).").format(reason=error.strerror))
        sys.exit(BAD_INPUT)


def format_error(file: Path, error: Error) -> str:
    """Return the error's message, prefixed with the project's file unless it already names a file."""
    return str(error) if isinstance(error, FileError) else f"{file}: {error}"


def report_failure(file: Path, error: Error) -> SystemExit:
    """Print the error, and return a `SystemExit` with the matching status for the caller to raise."""
    print_error(format_error(file, error))
    return SystemExit(FAILED if isinstance(error, AssertError) else BAD_INPUT)


def format_problem(file: Path, problem: Problem) -> str:
    severity = _("error") if problem.severity == "error" else _("warning")
    return f"{file}: {problem.place}: {severity}: {problem.message}"


def compile_once() -> None:
    from apstudio.runtime.compiling import compile_now, is_compiled

    if not is_compiled():
        print_error(_("Compiling the clock for this computer. Later runs start at once."))
        compile_now()
