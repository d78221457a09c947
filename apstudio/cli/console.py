"""Console output and exit statuses. Results go to stdout and everything else to stderr."""

import codecs
import errno
import io
import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from apstudio.errors import AssertError, Error, FileError
from apstudio.formats.json_values import to_json_value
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


def print_json(value: object, ascii_only: bool = False) -> None:
    """Print a value as one line of JSON, with null for NaN and infinity, which JSON lacks."""
    ascii_only |= codecs.lookup(sys.stdout.encoding or "ascii").name != "utf-8"
    finite = json.loads(json.dumps(value, default=to_json_value), parse_constant=lambda _name: None)
    print_result(json.dumps(finite, ensure_ascii=ascii_only))


def format_columns(rows: Sequence[Sequence[str]], align_right: bool = False) -> str:
    """Return the rows as text in aligned columns. `align_right` applies to all but the first column."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    pad = str.rjust if align_right else str.ljust
    lines = ("  ".join((name.ljust(first), *map(pad, cells, widths))) for name, *cells in rows)
    return "\n".join(map(str.rstrip, lines))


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


@contextmanager
def exit_on_error(file: Path) -> Iterator[None]:
    """Print any `Error` from the `with` block, and exit with `BAD_INPUT`, or `FAILED` for an `assert`.

    The message starts with `file`, the project's path, unless it is a `FileError`, which names a file.
    """
    try:
        yield
    except Error as error:
        print_error(format_error(file, error))
        sys.exit(FAILED if isinstance(error, AssertError) else BAD_INPUT)


def format_problem(file: Path, problem: Problem) -> str:
    severity = _("error") if problem.severity == "error" else _("warning")
    return f"{file}: {problem.place}: {severity}: {problem.message}"


def compile_once() -> None:
    from apstudio.runtime.kernel_cache import compile_now, is_compiled

    if not is_compiled():
        print_error(_("Compiling the clock for this computer. Later runs start at once."))
        compile_now()
