"""A project on disk: NAME.aps, with what it has learned beside it in NAME.apstate.

Two files cannot be replaced at once. So a save puts the new state under a pending name, replaces the
project, and only then renames the state. A state carries the digest of its project file, which tells
whether a pending one belongs to a save that got as far as the project.
"""

import hashlib
import os
import shutil
from contextlib import ExitStack, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from apstudio.errors import FileError, ModelError
from apstudio.formats.files import AnyPath, check_size, file_error, move, read_bytes, reading, staged
from apstudio.formats.projects import state_file
from apstudio.formats.projects.old_state import OldState, dropped_learning
from apstudio.formats.projects.project_file import dumps, loads
from apstudio.formats.projects.toml_reading import check_bulk
from apstudio.i18n import _
from apstudio.model.project import Project
from apstudio.runtime.fields.scales import lacks_scales, with_scales_of
from apstudio.runtime.revisions import Revision
from apstudio.runtime.state import RunState

MAX_BYTES = 200 * 10**6

_STATE_TAIL = 1 << 20


class Stamp(NamedTuple):
    """Digests of what a project's two files hold. A file that is missing or unreadable has None."""

    design: str | None = None
    state: str | None = None


def load(path: AnyPath) -> Project:
    """The design in a project file. Loading runs nothing."""
    if Path(path).suffix.lower() == ".apstate":
        message = _("This holds what a project has learned. Open the project itself, “{name}”.")
        raise file_error(path, message.format(name=Path(path).with_suffix(".aps").name))
    return _decode(read_bytes(Path(path), MAX_BYTES), path)


def load_state(path: AnyPath) -> RunState | None:
    """What was saved beside the project at `path`, or None if nothing was."""
    source = _state_in_force(Path(path))
    if not os.path.lexists(source):
        return None
    state = state_file.read_state(source)
    if lacks_scales(state):
        with suppress(FileError):
            design = read_bytes(Path(path), MAX_BYTES)
            if state_file.project_digest_in(source) == _digest(design):
                return with_scales_of(_decode(design, path), state)
    return state


def saved_revisions(path: AnyPath) -> list[Revision]:
    """The revisions saved beside the project at `path`. A missing or unreadable state has none."""
    with suppress(FileError):
        return state_file.revisions_in(_state_in_force(Path(path)))
    return []


def state_path(path: AnyPath) -> Path:
    """Where the project at `path` keeps what it has learned."""
    project = real_path(path)
    stem = project.stem if project.suffix.lower() == ".aps" else project.name
    return real_path(project.parent / f"{stem}.apstate")


def stamp(path: AnyPath) -> Stamp:
    """Taken before a load or after a save, it lets `changed_since` notice what others write."""
    return Stamp(_end_digest(Path(path), MAX_BYTES), _end_digest(_state_in_force(Path(path)), _STATE_TAIL))


def changed_since(seen: Stamp, path: AnyPath) -> list[Path]:
    """The files whose content, unseen so far, a save at `path` would destroy."""
    files = zip((Path(path), state_path(path)), stamp(path), seen, strict=True)
    return [file for file, now, then in files if now not in (None, then)]


def save(project: Project, path: AnyPath, state: RunState | None = None) -> OldState | None:
    """Save the design, and the state if one is given, so that a crash leaves the old pair or the new.

    If the state on disk holds learning that `state` lacks, the old pair is kept as NAME.old-1.aps and
    NAME.old-1.apstate, or the next free number. The caller must then tell the user.
    """
    target, data = real_path(path), _encode(project, path)
    try:
        if pending := _committed_pending(target):
            move(pending, state_path(target))
        # Left there, the state of a save that was cut short would come to life with a later design.
        _pending(state_path(target)).unlink(missing_ok=True)
        return _replace(target, data, state)
    except OSError as error:
        message = _("The project cannot be saved ({reason}). Try another folder or name.")
        raise file_error(path, message.format(reason=error.strerror or error)) from error


def _replace(target: Path, data: bytes, state: RunState | None) -> OldState | None:
    """Write everything first, so that only renames can be cut short."""
    kept = _same_project_on_disk(target, data)
    learned = state_path(target)
    old = None
    with ExitStack() as drafts:
        moves = [] if kept else [(drafts.enter_context(staged(target, data)), target)]
        if state is not None:
            check_size(learned, state_file.size_of(state), state_file.MAX_BYTES)
            digest = _digest(kept or data)
            draft = drafts.enter_context(
                staged(learned, lambda file: state_file.write_state(file, state, digest))
            )
            moves = [(draft, _pending(learned)), *moves, (_pending(learned), learned)]
            if (dropped := dropped_learning(learned, state)) is not None:
                old = OldState(_free_old_name(learned), dropped)
                # Copied and not renamed, so that the old project is never without its state.
                for source, name in ((target, old.path.with_suffix(".aps")), (learned, old.path)):
                    if source.is_file():
                        with source.open("rb") as file:
                            copy = drafts.enter_context(staged(learned, partial(shutil.copyfileobj, file)))
                        moves.insert(0, (copy, name))
        for source, destination in moves:
            move(source, destination)
    return old


def _free_old_name(learned: Path) -> Path:
    names = (learned.with_suffix(f".old-{number}.apstate") for number in count(1))
    return next(name for name in names if not any(map(os.path.lexists, (name, name.with_suffix(".aps")))))


def _same_project_on_disk(target: Path, data: bytes) -> bytes | None:
    """The file's own bytes, with the user's comments and layout, if they mean the same as `data`."""
    if target.is_file():
        with suppress(FileError):
            on_disk = read_bytes(target, MAX_BYTES)
            if on_disk == data:
                return on_disk
            there = _decode(on_disk, target)
            if dumps(there).encode() == data or (
                there.comments and dumps(there, comments=False).encode() == data
            ):
                return on_disk
    return None


def _end_digest(path: Path, length: int) -> str | None:
    """A zip ends with the checksums of all its members, so a huge state need not be read whole."""
    if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises in a folder that is closed to us
        with suppress(FileError), reading(path) as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - length))
            return _digest(file.read())
    return None


def _state_in_force(path: Path) -> Path:
    return _committed_pending(path) or state_path(path)


def _committed_pending(path: Path) -> Path | None:
    pending = _pending(state_path(path))
    if os.path.lexists(pending):
        with suppress(FileError):
            if state_file.project_digest_in(pending) == _digest(read_bytes(path, MAX_BYTES)):
                return pending
    return None


def _encode(project: Project, path: AnyPath) -> bytes:
    """Held to the limits of reading, so that whatever is saved opens again."""
    text = dumps(project)
    try:
        data = text.encode()
        check_size(path, len(data), MAX_BYTES)
        check_bulk(text)
    except UnicodeEncodeError as error:
        message = _("The project holds a broken character after “{text}”. Delete it and save again.")
        raise file_error(path, message.format(text=text[: error.start][-30:])) from None
    except ModelError as error:
        raise file_error(path, str(error)) from None
    return data


def _decode(data: bytes, path: AnyPath) -> Project:
    try:
        return loads(data.decode(), str(path))
    except UnicodeDecodeError as error:
        line = _("line {number}").format(number=data.count(b"\n", 0, error.start) + 1)
        message = _("This is not UTF-8 text. If it is a project (.aps), save it again as UTF-8.")
        raise file_error(path, message, line) from None


def _pending(learned: Path) -> Path:
    return learned.with_name(learned.name + ".pending")


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def real_path(path: AnyPath) -> Path:
    # Unlike Path.resolve before Python 3.13, this does not raise on a loop of links.
    return Path(os.path.realpath(path))
