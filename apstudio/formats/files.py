"""Reading files and replacing them atomically. Failures are raised as `FileError`."""

import os
import secrets
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from apstudio.errors import FileError, FileInUseError, did_you_mean
from apstudio.i18n import _

AnyPath: TypeAlias = str | os.PathLike[str]

_TEMPORARY_NAME = ".apstudio-{}.tmp"
_STALE_SECONDS = 24 * 3600
_RETRY_SECONDS = (0.02, 0.05, 0.1, 0.2)


def file_error(name: AnyPath, message: str, place: str = "") -> FileError:
    return FileError(": ".join(part for part in (str(name), place, message) if part))


@contextmanager
def as_file_errors(kind: type[Exception], name: AnyPath, place: str = "") -> Iterator[None]:
    """Raise an error of this kind in the block as a `FileError` that names the file and the place in it."""
    try:
        yield
    except kind as error:
        raise file_error(name, str(error), place) from None


def require_path(path: object) -> Path:
    """Return the argument of a public function as a `Path`, or raise `FileError` if it is no path."""
    if not isinstance(path, str | os.PathLike):
        raise FileError(_("The path of a file is needed, not {value}.").format(value=f"{path!r:.60}"))
    return Path(path)


def real_path(path: AnyPath) -> Path:
    # Unlike Path.resolve before Python 3.13, this does not raise on a loop of links.
    return Path(os.path.realpath(require_path(path)))


@contextmanager
def open_for_reading(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            yield file
    except FileNotFoundError:
        neighbours = (other.name for other in path.parent.glob("*"))
        raise file_error(path, _("There is no such file.") + did_you_mean(path.name, neighbours)) from None
    except OSError as error:
        message = _("The file cannot be read ({reason}).")
        raise file_error(path, message.format(reason=error.strerror or error)) from error


def read_bytes(path: Path, most: int) -> bytes:
    # Joining the chunks releases the GIL, while growing and copying a large bytearray would hold it.
    chunks, size = [], 0
    with open_for_reading(path) as file:
        while chunk := file.read(1 << 20):
            chunks.append(chunk)
            check_size(path, size := size + len(chunk), most)
    return b"".join(chunks)


def check_size(name: AnyPath, size: int, most: int) -> None:
    if size > most:
        message = _("The content is over the limit of {megabytes:,} MB for such a file.")
        raise file_error(name, message.format(megabytes=most // 10**6))


@contextmanager
def as_write_errors(path: AnyPath, message: str = "") -> Iterator[None]:
    """Raise an `OSError` in the block as a `FileError`. `message` is an optional text with a `{reason}`."""
    try:
        yield
    except OSError as error:
        if held := _file_in_use(error):
            message = _("“{name}” seems to be open in another program. Close it there, and try again.")
            raise FileInUseError(f"{path}: {message.format(name=held.name)}") from error
        message = message or _("The file cannot be written ({reason}). Try another folder or name.")
        raise file_error(path, message.format(reason=error.strerror or error)) from error


def _file_in_use(error: OSError) -> Path | None:
    """Return the file that the error is about, if Windows refused it although it is not read-only.

    Windows gives the same "access denied" for an open file as for missing rights, so this is not certain.
    """
    name = error.filename2 or error.filename
    is_refusal = sys.platform == "win32" and isinstance(error, PermissionError) and name
    return Path(name) if is_refusal and os.access(name, os.W_OK) and Path(name).is_file() else None


def make_folder(path: Path, mode: int = 0o777) -> None:
    with as_write_errors(path):
        path.mkdir(mode, parents=True, exist_ok=True)


def write_file(path: AnyPath, content: bytes | Callable[[BinaryIO], object]) -> None:
    """Atomically replace the file with `content`: bytes, or a function that writes to an open file."""
    target = real_path(path)
    with as_write_errors(path), staged_file(target, content) as temporary:
        durable_rename(temporary, target)


@contextmanager
def staged_file(target: Path, content: bytes | Callable[[BinaryIO], object]) -> Iterator[Path]:
    """Write `content` to a temporary file beside `target`, and yield its path for the caller to rename.

    If the caller does not rename the temporary file, it is deleted on exit.
    """
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise file_error(target, _("It is read-only or not a plain file. Save under another name."))
    _remove_stale_temporary_files(target.parent)
    temporary = target.with_name(_TEMPORARY_NAME.format(secrets.token_hex(6)))
    try:
        with temporary.open("xb") as file:
            # Set the mode first, so that private content is never exposed. Some disks have no modes.
            with suppress(OSError):
                shutil.copymode(target, temporary)
            if isinstance(content, bytes):
                file.write(content)
            else:
                content(file)
            file.flush()
            os.fsync(file.fileno())
        yield temporary
    finally:
        temporary.unlink(missing_ok=True)


def _remove_stale_temporary_files(folder: Path) -> None:
    """Delete day-old temporary files left by crashes. Newer ones may belong to another process."""
    for temporary in folder.glob(_TEMPORARY_NAME.format("*")):
        with suppress(OSError):
            if time.time() - temporary.stat().st_mtime > _STALE_SECONDS:
                temporary.unlink()


def check_not_in_use(path: Path) -> None:
    """Raise `OSError` if Windows would refuse to replace the file because a program has it open."""
    if sys.platform == "win32" and path.is_file():
        durable_rename(path, path)


def durable_rename(source: Path, target: Path) -> None:
    """Rename `source` to `target`, and flush the rename to disk before returning."""
    # Virus scanners and sync clients on Windows hold a file for a moment after it changes.
    for pause in (*_RETRY_SECONDS, None):
        try:
            source.replace(target)
            break
        except PermissionError as error:
            if pause is None or not _file_in_use(error):
                raise
            time.sleep(pause)
    # Windows and some network disks cannot sync a folder.
    with suppress(OSError):
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
