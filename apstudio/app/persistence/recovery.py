"""Crash recovery, which offers to restore the copies that autosave left behind."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QMenu, QWidget

from apstudio.app import dialogs
from apstudio.app.dialogs import Button
from apstudio.app.persistence.autosave import Autosave
from apstudio.app.persistence.file_commands import FileCommands
from apstudio.app.persistence.recovery_lock import RecoveryLock, find_abandoned
from apstudio.app.services import Command, CommandRegistry, Document, LiveRun, Notifier
from apstudio.errors import Error
from apstudio.formats.projects.recovery_copy import RecoveryCopy
from apstudio.formats.projects.storage import load
from apstudio.i18n import N_, _
from apstudio.style import escape_mnemonic

RECOVER = Command(
    "file.recover",
    N_("Reco&ver unsaved work"),
    N_("Open work that was not saved when apstudio last ended."),
    "backup-restore",
)


class CrashRecovery(QObject):
    """Starts autosave and restores its copies. It touches no files until `start` is called."""

    def __init__(
        self,
        document: Document,
        run: LiveRun,
        commands: CommandRegistry,
        notifier: Notifier,
        window: QWidget,
        files: FileCommands,
    ) -> None:
        super().__init__()
        self._document, self._run, self._notifier, self._window = document, run, notifier, window
        self._files = files
        self._store: Path | None = None
        self._postponed: set[Path] = set()
        commands.add_submenu(RECOVER, self._fill_menu)

    def start(self, store: Path) -> None:
        """Start autosaving into the folder `store`, and offer to recover the work that a crash left there."""
        self._store = store
        self._autosave = Autosave(self._document, self._run, self._notifier, self._files, store)
        QTimer.singleShot(0, self, self._check_at_startup)

    def close(self) -> None:
        """Stop autosaving. Keep the recovery copy if the window is open, as no one was asked to save."""
        if self._store:
            self._autosave.close(keep_copy=self._window.isVisible())

    def _abandoned(self) -> list[RecoveryCopy]:
        return find_abandoned(self._store) if self._store else []

    def _fill_menu(self, menu: QMenu) -> None:
        for copy in self._abandoned():
            menu.addAction(
                escape_mnemonic(f"{copy.origin.name}  —  {_format_time(copy)}"),
                partial(self._ask_to_recover, copy),
            )
        if menu.isEmpty():
            menu.addAction(_("Nothing to recover")).setEnabled(False)

    def _check_at_startup(self) -> None:
        for copy in sorted(self._abandoned(), key=self._is_of_open_file, reverse=True):
            if self._ask_to_recover(copy):
                break
        self._document.opened.connect(lambda: QTimer.singleShot(0, self, self._check_open_file))

    def _check_open_file(self) -> None:
        for copy in filter(self._is_of_open_file, self._abandoned()):
            if copy.folder in self._postponed or self._document.unsaved_edits or self._ask_to_recover(copy):
                return

    def _is_of_open_file(self, copy: RecoveryCopy) -> bool:
        return self._document.path is not None and copy.origin.path == str(self._document.path)

    def _ask_to_recover(self, copy: RecoveryCopy) -> bool:
        """Offer to restore work that a crash left unsaved. Return False if the user discards it."""
        origin = copy.origin
        details = [
            _("apstudio ended before this work was saved. A copy was kept at {time}.").format(
                time=_format_time(copy)
            ),
            _("It includes what was learned.") if copy.has_state else "",
            _("The file {path} stays as it is until you save.").format(path=origin.path)
            if origin.path
            else "",
        ]
        if len(self._abandoned()) > 1:
            details.append(_("There is more under File ▸ Recover unsaved work."))
        answers = {Button.Open: _("&Recover"), Button.Discard: _("Throw it away"), Button.Cancel: _("&Later")}
        question = _("Recover unsaved work on “{name}”?").format(name=origin.name)
        answer = dialogs.ask_question(
            self._window, question, " ".join(filter(None, details)), answers, Button.Open
        )
        if answer == Button.Discard:
            self._with_lock(copy, RecoveryLock.discard)
            return False
        self._postponed.add(copy.folder)
        if answer == Button.Open:
            self._files.maybe_save(partial(self._with_lock, copy, self._recover))
        return True

    def _with_lock(self, copy: RecoveryCopy, then: Callable[[RecoveryLock], None]) -> None:
        lock = RecoveryLock(copy)
        if lock.acquire() and copy.has_design:
            then(lock)
        else:
            lock.release()
            self._notifier.status.emit(_("Another window has already taken that work."))

    def _recover(self, lock: RecoveryLock) -> None:
        copy = lock.copy
        try:
            project = load(copy.design)
        except Error as error:
            lock.release()
            dialogs.show_error(self._window, _("The work could not be recovered."), str(error))
            return
        self._files.restore(project, copy.origin, copy.design if copy.has_state else None)
        self._autosave.adopt_copy(lock)
        self._notifier.status.emit(_("The work is recovered. Save it to keep it."))


def _format_time(copy: RecoveryCopy) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(copy.modified_time))
