"""Which window a copy of unsaved work belongs to. A copy that none holds was left by a crash."""

from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QLockFile

from apstudio.formats.projects.recovery import Copy

# Qt never takes a lock from a live process, whatever its age. With a short time, one whose process ID has
# since been given to another process is freed too.
_STALE_MS = 1000


class RecoveryLock:
    def __init__(self, copy: Copy) -> None:
        self.copy = copy
        self._lock = QLockFile(str(copy.folder.with_suffix(".lock")))
        self._lock.setStaleLockTime(_STALE_MS)

    def take(self) -> bool:
        """False if another window holds it. A disk with no room for a lock withholds no work."""
        return self._lock.tryLock(0) or self._lock.error() != QLockFile.LockError.LockFailedError

    def release(self) -> None:
        self._lock.unlock()

    def discard(self) -> None:
        self.copy.remove()
        self.release()


def abandoned(store: Path) -> list[Copy]:
    """The newest first. Those that a crash left with no design in them are cleared away."""
    return sorted(_abandoned(store), key=lambda copy: copy.written, reverse=True)


def _abandoned(store: Path) -> Iterator[Copy]:
    for copy in Copy.all_in(store):
        claim = RecoveryLock(copy)
        if not claim.take():
            continue
        if copy.has_design:
            claim.release()
            yield copy
        else:
            claim.discard()
