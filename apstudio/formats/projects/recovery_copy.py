"""Autosaved copies of unsaved work, from which it is recovered after a crash.

A copy is a folder with an ordinary project and a record of which file it came from. Each file is replaced
atomically but separately, so the project file may be newer than the learned state. That is harmless, because
a node loads only a state that still fits it.
"""

import json
import secrets
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from apstudio.formats.files import make_folder, write_file
from apstudio.formats.projects import state_file
from apstudio.formats.projects.project_toml import dumps
from apstudio.formats.projects.storage import FileStamp, state_path
from apstudio.i18n import _
from apstudio.model.project import Project
from apstudio.runtime.state import RunState


@dataclass(frozen=True)
class RecoveryOrigin:
    name: str
    path: str | None
    """The path of the project's file, or None if it was never saved."""
    stamp: FileStamp
    """The digests of the project's files when the window last loaded or saved them."""


class RecoveryCopy:
    """The folder of one autosaved project. Only one thread may write to it or remove it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.design = folder / "work.aps"
        self._state = state_path(self.design)
        self._origin_file = folder / "origin.json"
        self._removed = False

    @classmethod
    def create(cls, store: Path) -> "RecoveryCopy":
        make_folder(store, mode=0o700)
        return cls(store / f"work-{secrets.token_hex(6)}")

    @classmethod
    def find_all(cls, store: Path) -> list["RecoveryCopy"]:
        return [cls(folder) for folder in store.glob("work-*") if not folder.suffix]

    @property
    def has_design(self) -> bool:
        return self.design.exists()

    @property
    def has_state(self) -> bool:
        return self._state.exists()

    @property
    def modified_time(self) -> float:
        """The time of the last write, in seconds since the epoch."""
        seconds = 0.0
        with suppress(OSError):
            for file in (self.design, self._state):
                seconds = max(seconds, file.stat().st_mtime)
        return seconds

    @property
    def origin(self) -> RecoveryOrigin:
        """The name and file of the autosaved project, or “Untitled” if that record is unreadable."""
        try:
            record = json.loads(self._origin_file.read_bytes())
            return RecoveryOrigin(
                str(record["name"]), record["path"] and str(record["path"]), FileStamp(*record["stamp"])
            )
        except (OSError, ValueError, LookupError, TypeError):
            return RecoveryOrigin(_("Untitled"), None, FileStamp())

    def write_design(self, project: Project, origin: RecoveryOrigin) -> None:
        if self._removed:
            return
        make_folder(self.folder)
        if not self._origin_file.exists():
            write_file(self._origin_file, json.dumps(asdict(origin)).encode())
        write_file(self.design, dumps(project).encode(errors="replace"))

    def write_state(self, state: RunState) -> None:
        if not self._removed:
            write_file(self._state, lambda file: state_file.write_state(file, state, project_digest=""))

    def remove(self) -> None:
        """Delete the copy, and ignore any later writes to it."""
        self._removed = True
        # Delete the project file first: without it, whatever a crash leaves here is not offered for recovery.
        with suppress(OSError):
            self.design.unlink()
        shutil.rmtree(self.folder, ignore_errors=True)
