"""Reading and replacing files, with failures as `FileError`."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from apstudio.errors import FileError, suggestion
from apstudio.i18n import _

AnyPath: TypeAlias = str | os.PathLike[str]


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


@contextmanager
def staged(target: Path, write: Callable[[BinaryIO], object]) -> Iterator[Path]:
    """A finished file beside `target`, with its mode, ready to be moved over it. Removed if it is not."""
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise file_error(target, _("It is read-only or not a plain file. Save under another name."))
    draft = target.with_name(f".apstudio-{secrets.token_hex(6)}.tmp")
    try:
        with draft.open("xb") as file:
            # Before the content, so that a private file is never open to others. Some disks have no modes.
            with suppress(OSError):
                shutil.copymode(target, draft)
            write(file)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    finally:
        draft.unlink(missing_ok=True)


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
