"""Crash-safe saving and loading of a project (NAME.aps) and its learned state (NAME.apstate).

Two files cannot be replaced at once. So a save writes the new state under a pending name, replaces the
project, and only then renames the state. A state holds the digest of its project file, which shows whether a
pending state belongs to a save that got as far as replacing the project.
"""

import hashlib
import os
import shutil
from contextlib import ExitStack, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from apstudio.errors import FileError, ModelError
from apstudio.formats.files import (
    AnyPath,
    as_write_errors,
    check_not_in_use,
    check_size,
    durable_rename,
    file_error,
    open_for_reading,
    read_bytes,
    real_path,
    staged_file,
)
from apstudio.formats.projects import state_file
from apstudio.formats.projects.project_toml import dumps, loads
from apstudio.formats.projects.toml_text import check_limits
from apstudio.i18n import _
from apstudio.model.project import Project
from apstudio.runtime.fields.number_scales import fill_missing_scales, lacks_scales
from apstudio.runtime.revisions import Revision, any_includes
from apstudio.runtime.state import NodeState, RunState
from apstudio.text_utils import join_names

_MAX_NAMED = 8
MAX_BYTES = 200 * 10**6

_TAIL_BYTES = 1 << 20


class StateBackup(NamedTuple):
    """A backup of a state file that a save replaced."""

    path: Path
    nodes: list[str]
    """The IDs of the nodes whose learning is only in the backup, or [] if the old file was unreadable."""

    def __str__(self) -> str:
        if not self.nodes:
            message = _("The earlier saved state could not be read. It is kept as “{file}”.")
            return message.format(file=self.path.name)
        message = _("This save leaves out what {nodes} had learned before. That is kept in “{file}”.")
        text = message.format(nodes=join_names(self.nodes, _MAX_NAMED), file=self.path.name)
        if (design := self.path.with_suffix(".aps")).exists():
            text += " " + _("To get it back, open “{file}”.").format(file=design.name)
        return text


class FileStamp(NamedTuple):
    """The SHA-256 of a project file and of the end of its state file, with None for an unreadable one."""

    design: str | None = None
    state: str | None = None


def load(path: AnyPath) -> Project:
    """Read a project file, without its learned state. No program is run."""
    if Path(path).suffix.lower() == ".apstate":
        message = _("This holds what a project has learned. Open the project itself, “{name}”.")
        raise file_error(path, message.format(name=Path(path).with_suffix(".aps").name))
    return _decode(read_bytes(Path(path), MAX_BYTES), path)


def load_state(path: AnyPath) -> RunState | None:
    """Return the learned state saved beside the project at `path`, or None if there is none."""
    source = _current_state_path(Path(path))
    if not os.path.lexists(source):
        return None
    state = state_file.read_state(source)
    if lacks_scales(state):
        with suppress(FileError):
            design = read_bytes(Path(path), MAX_BYTES)
            if state_file.read_project_digest(source) == _digest(design):
                return fill_missing_scales(_decode(design, path), state)
    return state


def saved_revisions(path: AnyPath) -> list[Revision]:
    """Return the `Revision` of each node that has learned in a project's saved state, or [] if unreadable."""
    with suppress(FileError):
        return state_file.read_revisions(_current_state_path(Path(path)))
    return []


def state_path(path: AnyPath) -> Path:
    project = real_path(path)
    stem = project.stem if project.suffix.lower() == ".aps" else project.name
    return real_path(project.parent / f"{stem}.apstate")


def read_stamp(path: AnyPath) -> FileStamp:
    """Hash a project's file and its learned state's file, to tell later if someone else wrote them."""
    return FileStamp(
        _tail_digest(Path(path), MAX_BYTES), _tail_digest(_current_state_path(Path(path)), _TAIL_BYTES)
    )


def changed_since(seen: FileStamp, path: AnyPath) -> list[Path]:
    """Return those of a project's two files that were changed on disk after `read_stamp` returned `seen`."""
    files = zip((Path(path), state_path(path)), read_stamp(path), seen, strict=True)
    return [file for file, now, then in files if now not in (None, then)]


def save(project: Project, path: AnyPath, state: RunState | None = None) -> StateBackup | None:
    """Save the project, and the state if one is given, so that a crash leaves the old pair or the new.

    If the state on disk is unreadable or holds learning that `state` lacks, the old pair is kept as
    NAME.old-1.aps and NAME.old-1.apstate, or the next free number. The caller must then tell the user.
    """
    target, data = real_path(path), _encode(project, path)
    message = _("The project cannot be saved ({reason}). Try another folder or name.")
    with as_write_errors(path, message):
        if pending := _committed_pending(target):
            durable_rename(pending, state_path(target))
        # Delete the state of an interrupted save, or it could match a later project file and be loaded.
        _pending_path(state_path(target)).unlink(missing_ok=True)
        return _replace_files(target, data, state)


def _replace_files(target: Path, data: bytes, state: RunState | None) -> StateBackup | None:
    """Write all temporary files and then rename them, so that a crash can interrupt only the renames."""
    unchanged = _same_project_on_disk(target, data)
    apstate = state_path(target)
    old = None
    with ExitStack() as stack:
        moves = [] if unchanged else [(stack.enter_context(staged_file(target, data)), target)]
        if state is not None:
            check_size(apstate, state_file.state_size(state), state_file.MAX_BYTES)
            # Check now, because the state file is replaced last, when it is too late to keep the old project.
            check_not_in_use(apstate)
            digest = _digest(unchanged or data)
            temporary = stack.enter_context(
                staged_file(apstate, lambda file: state_file.write_state(file, state, digest))
            )
            moves = [(temporary, _pending_path(apstate)), *moves, (_pending_path(apstate), apstate)]
            if (dropped := _find_dropped_learning(apstate, state)) is not None:
                old = StateBackup(_unused_backup_path(apstate), dropped)
                # Copy instead of renaming, so that the old project is never without its state.
                for source, name in ((target, old.path.with_suffix(".aps")), (apstate, old.path)):
                    if source.is_file():
                        with source.open("rb") as file:
                            copy = stack.enter_context(
                                staged_file(apstate, partial(shutil.copyfileobj, file))
                            )
                        moves.insert(0, (copy, name))
        for source, destination in moves:
            durable_rename(source, destination)
    return old


def _find_dropped_learning(path: Path, state: RunState) -> list[str] | None:
    """Return the IDs of the nodes that have learning in the state file at `path` that `state` lacks.

    The result is None if nothing would be lost by replacing the file, and [] if it is unreadable.
    """
    if not path.is_file():
        return None
    revisions = state.revisions
    try:
        if all(any_includes(saved.id, revisions) for saved in state_file.read_revisions(path)):
            return None
        on_disk = state_file.read_state(path)
    except FileError:
        return []
    successors = {node.state_key: node for node in state.nodes}
    dropped = [
        saved.id
        for saved in on_disk.nodes
        if saved.revision and not any_includes(saved.revision.id, revisions)
        if not (saved.state_key in successors and _same_learning(saved, successors[saved.state_key]))
    ]
    return dropped or None


def _same_learning(saved: NodeState, new: NodeState) -> bool:
    """Return whether a node's `new` state has learned the same as its `saved` state.

    That happens when the same program is run again from scratch. `new` may have more labels.
    """
    if saved.scales and saved.scales != new.scales:
        return False
    names = ["synapses"] if "synapses" in saved.arrays else list(saved.arrays)
    return all(
        name in new.arrays and np.array_equal(saved.arrays[name], new.arrays[name]) for name in names
    ) and all(
        label in new.labels and np.array_equal(neurons, new.labels[label])
        for label, neurons in saved.labels.items()
    )


def _unused_backup_path(apstate: Path) -> Path:
    names = (apstate.with_suffix(f".old-{number}.apstate") for number in count(1))
    return next(name for name in names if not any(map(os.path.lexists, (name, name.with_suffix(".aps")))))


def _same_project_on_disk(target: Path, data: bytes) -> bytes | None:
    """Return the bytes of `target` if they hold the same project as `data`, however they are formatted."""
    if target.is_file():
        with suppress(FileError):
            on_disk = read_bytes(target, MAX_BYTES)
            if on_disk == data:
                return on_disk
            saved = _decode(on_disk, target)
            if dumps(saved).encode() == data or (
                saved.comments and dumps(saved, comments=False).encode() == data
            ):
                return on_disk
    return None


def _tail_digest(path: Path, length: int) -> str | None:
    """Return the SHA-256 of a file's last `length` bytes, or None if the file cannot be read.

    A zip file ends with the checksums of its members, so its end is enough to detect a change.
    """
    if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises in a folder that is closed to us
        with suppress(FileError), open_for_reading(path) as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - length))
            return _digest(file.read())
    return None


def _current_state_path(path: Path) -> Path:
    return _committed_pending(path) or state_path(path)


def _committed_pending(path: Path) -> Path | None:
    pending = _pending_path(state_path(path))
    if os.path.lexists(pending):
        with suppress(FileError):
            if state_file.read_project_digest(pending) == _digest(read_bytes(path, MAX_BYTES)):
                return pending
    return None


def _encode(project: Project, path: AnyPath) -> bytes:
    """Return the project as UTF-8 TOML. Raise `FileError` if it is too large to be opened again."""
    text = dumps(project)
    try:
        data = text.encode()
        check_size(path, len(data), MAX_BYTES)
        check_limits(text)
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


def _pending_path(apstate: Path) -> Path:
    return apstate.with_name(apstate.name + ".pending")


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
