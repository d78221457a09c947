"""Reading and replacing files, with failures as `FileError`."""

import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from apstudio.errors import FileError, suggestion
from apstudio.i18n import _

AnyPath: TypeAlias = str | os.PathLike[str]

_DRAFT = ".apstudio-{}.tmp"
_ABANDONED_SECONDS = 24 * 3600


def file_error(name: AnyPath, message: str, place: str = "") -> FileError:
    return FileError(": ".join(part for part in (str(name), place, message) if part))


@contextmanager
def reading(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            yield file
    except FileNotFoundError:
        neighbours = (other.name for other in path.parent.glob("*"))
        raise file_error(path, _("There is no such file.") + suggestion(path.name, neighbours)) from None
    except OSError as error:
        message = _("The file cannot be read ({reason}).")
        raise file_error(path, message.format(reason=error.strerror or error)) from error


def read_bytes(path: Path, most: int) -> bytes:
    data = bytearray()
    with reading(path) as file:
        while chunk := file.read(1 << 20):
            data += chunk
            check_size(path, len(data), most)
    return bytes(data)


def check_size(name: AnyPath, size: int, most: int) -> None:
    if size > most:
        message = _("The content is over the limit of {megabytes:,} MB for such a file.")
        raise file_error(name, message.format(megabytes=most // 10**6))


def unwritable(path: AnyPath, error: OSError) -> FileError:
    message = _("The file cannot be written ({reason}). Try another folder or name.")
    return file_error(path, message.format(reason=error.strerror or error))


def write_file(path: AnyPath, content: bytes | Callable[[BinaryIO], object]) -> None:
    """The bytes, or what the function writes. A file that is there is replaced only by a whole one."""
    target = Path(os.path.realpath(path))
    try:
        with staged(target, content) as draft:
            move(draft, target)
    except OSError as error:
        raise unwritable(path, error) from error


@contextmanager
def staged(target: Path, content: bytes | Callable[[BinaryIO], object]) -> Iterator[Path]:
    """A finished file beside `target`, with its mode, ready to be moved over it. Removed if it is not."""
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise file_error(target, _("It is read-only or not a plain file. Save under another name."))
    _remove_abandoned_drafts(target.parent)
    draft = target.with_name(_DRAFT.format(secrets.token_hex(6)))
    try:
        with draft.open("xb") as file:
            # Before the content, so that a private file is never open to others. Some disks have no modes.
            with suppress(OSError):
                shutil.copymode(target, draft)
            if isinstance(content, bytes):
                file.write(content)
            else:
                content(file)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _remove_abandoned_drafts(folder: Path) -> None:
    """A crash leaves them, hidden and perhaps huge. A fresh one may be another process's."""
    for draft in folder.glob(_DRAFT.format("*")):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()


def move(source: Path, target: Path) -> None:
    """Rename, and have it on disk before whatever comes next."""
    source.replace(target)
    # Windows and some network disks cannot sync a folder.
    with suppress(OSError):
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
