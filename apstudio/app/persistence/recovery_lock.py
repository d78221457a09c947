"""The locks that tell the recovery copies of open windows from those that a crash left behind."""

from pathlib import Path

from PySide6.QtCore import QLockFile

from apstudio.formats.projects.recovery_copy import RecoveryCopy

# Qt never takes a lock from a live process, whatever its age. A short stale time also frees a lock whose
# process ID has been reused by another process.
_STALE_MS = 1000


class RecoveryLock:
    """The lock by which a window owns a recovery copy. An unlocked copy was left by a crash."""

    def __init__(self, copy: RecoveryCopy) -> None:
        self.copy = copy
        self._lock = QLockFile(str(copy.folder.with_suffix(".lock")))
        self._lock.setStaleLockTime(_STALE_MS)

    def acquire(self) -> bool:
        """Try to take the lock, and return False only if another window holds it."""
        # Any other failure, such as a full disk, must not block recovery.
        return self._lock.tryLock(0) or self._lock.error() != QLockFile.LockError.LockFailedError

    def release(self) -> None:
        self._lock.unlock()

    def discard(self) -> None:
        self.copy.remove()
        self.release()


def find_abandoned(store: Path) -> list[RecoveryCopy]:
    """Return the unlocked recovery copies, newest first, and delete those without a project file."""
    abandoned = []
    for copy in RecoveryCopy.find_all(store):
        lock = RecoveryLock(copy)
        if not lock.acquire():
            continue
        if copy.has_design:
            lock.release()
            abandoned.append(copy)
        else:
            lock.discard()
    return sorted(abandoned, key=lambda copy: copy.modified_time, reverse=True)
