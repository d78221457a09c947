"""New, Open, Save, recent files and examples. Nothing replaces unsaved work without asking."""

import logging
import os
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtWidgets import QMenu, QWidget

import apstudio
from apstudio.app import dialogs
from apstudio.app.services import Command, CommandRegistry, Document, FileDialogs, LiveRun, Notifier
from apstudio.errors import Error
from apstudio.examples import example_texts
from apstudio.formats.files import real_path
from apstudio.formats.projects.recovery_copy import RecoveryOrigin
from apstudio.formats.projects.storage import FileStamp, StateBackup, changed_since, load, read_stamp
from apstudio.i18n import N_, _
from apstudio.model.project import Project
from apstudio.style import escape_mnemonic

NEW = Command("file.new", N_("&New"), N_("Start an empty project."), "file-outline", ("Ctrl+N",))
OPEN = Command(
    "file.open",
    N_("&Open…"),
    N_("Open a project with what it has learned."),
    "folder-open-outline",
    ("Ctrl+O",),
)
RECENT = Command("file.recent", N_("Open &recent"), N_("Open a project that you used lately."), "history")
EXAMPLES = Command("file.examples", N_("&Examples"), N_("Open a copy of an example."), "school-outline")
SAVE = Command(
    "file.save",
    N_("&Save"),
    N_("Save the project and what it has learned."),
    "content-save-outline",
    ("Ctrl+S",),
    1,
)
SAVE_AS = Command("file.save_as", N_("Save &as…"), N_("Save under another name."), "", ("Ctrl+Shift+S",), 1)
QUIT = Command("file.quit", N_("&Quit"), N_("Close the window."), "", ("Ctrl+Q",), 9)

_PROJECTS = N_("Projects (*.aps)")
_MAX_RECENT = 10
Callback = Callable[[], object]


def is_inside_package(path: Path) -> bool:
    """Return whether the file is inside the installed package, where nothing may be written."""
    return path.resolve().is_relative_to(Path(apstudio.__file__).resolve().parent)


class FileCommands(QObject):
    saved = Signal()
    _save_ended = Signal(object, object)

    def __init__(
        self,
        document: Document,
        run: LiveRun,
        commands: CommandRegistry,
        notifier: Notifier,
        file_dialogs: FileDialogs,
        settings: QSettings,
        window: QWidget,
    ) -> None:
        super().__init__()
        self._document, self._run, self._notifier, self._file_dialogs = document, run, notifier, file_dialogs
        self._settings, self._window = settings, window
        self.stamp = FileStamp()
        """The digests of the project's files when last opened or saved, which reveal changes by others."""
        self._saving: Path | None = None
        self._after_save: Callback | None = None
        self._save_ended.connect(self._finish_save, Qt.ConnectionType.QueuedConnection)
        commands.add(NEW, lambda: self.maybe_save(lambda: document.open(Project())))
        commands.add(OPEN, self._choose_and_open)
        commands.add_submenu(RECENT, self._fill_recent_menu)
        commands.add_submenu(EXAMPLES, self._fill_examples_menu)
        commands.add(SAVE, self.save)
        commands.add(SAVE_AS, partial(self.save, choose=True))
        commands.add(QUIT, window.close)

    @property
    def saving(self) -> bool:
        return self._saving is not None

    def open(self, path: Path) -> None:
        self.maybe_save(partial(self._load, path, as_copy=is_inside_package(path)))

    def open_example(self, path: Path) -> None:
        self.maybe_save(partial(self._load, path, as_copy=True))

    def restore(self, project: Project, origin: RecoveryOrigin, learned_at: Path | None) -> None:
        """Open a project that was recovered after a crash, and mark it as unsaved.

        `learned_at` is the recovery copy's project file, if a learned state was autosaved with it. With None,
        the state that was saved with the original project is loaded.
        """
        document = self._document
        path = Path(origin.path) if origin.path else None
        document.open(project, learned_at or path, origin.name)
        if learned_at:
            self._run.mark_recovered(path)
        document.path, self.stamp = path, origin.stamp
        document.editor.undo_stack.resetClean()

    def maybe_save(self, then: Callback) -> None:
        """Ask to save any unsaved work, then call `then`, unless the user cancels or the save fails."""
        document, run = self._document, self._run
        if self.saving:
            self._after_save = partial(self.maybe_save, then)
            return
        document.finish_typing()
        run.pause()
        run.poll()
        if not run.unsaved_work:
            then()
            return
        details = (
            _("Your edits are not saved.")
            if document.unsaved_edits
            else _("What it has learned is not saved.")
        )
        answer = dialogs.ask_to_save(self._window, document.name, details)
        if answer == dialogs.Button.Save:
            self.save(then=partial(self._continue_after_save, then))
        elif answer == dialogs.Button.Discard:
            then()

    def save(self, choose: bool = False, then: Callback | None = None) -> None:
        document = self._document
        if self.saving:
            self._after_save = partial(self.save, choose, then)
            return
        document.finish_typing()
        path = self._choose_target() if choose or document.path is None else document.path
        while path and (changed := self._external_changes(path)):
            answer = dialogs.ask_to_overwrite(self._window, changed)
            if answer == dialogs.Button.Discard:
                break
            path = self._choose_target() if answer == dialogs.Button.Save else None
        if path is None:
            return
        self._saving, self._after_save = path, then
        # Mark the stack clean now, so that edits made during the write still count as unsaved.
        document.editor.undo_stack.setClean()
        self._notifier.status.emit(_("Saving “{name}”…").format(name=path.name))
        self._run.save(document.project, path).add_done_callback(
            lambda outcome: self._save_ended.emit(outcome, read_stamp(path))
        )

    def _external_changes(self, path: Path) -> list[Path]:
        own = self._document.path
        if own and real_path(own) == real_path(path):
            return changed_since(self.stamp, path)
        # The file dialog confirms replacing a project file, but does not notice a leftover state file.
        return [] if os.path.lexists(path) else changed_since(FileStamp(), path)

    def _finish_save(self, outcome: "Future[StateBackup | None]", written: FileStamp) -> None:
        document = self._document
        path, then = self._saving, self._after_save
        self._saving = self._after_save = None
        assert path is not None
        if (error := outcome.exception()) is not None:
            document.editor.undo_stack.resetClean()
            self._notifier.status.emit("")
            if not isinstance(error, Error):
                logging.getLogger(__name__).error("The save failed", exc_info=error)
            dialogs.show_error(
                self._window, _("The project was not saved. Your work is still here."), str(error)
            )
            return
        document.path, self.stamp = path, written
        self.saved.emit()
        self._add_recent(path)
        self._run.poll()
        document.file_changed.emit()
        done, old = _("Saved “{name}”.").format(name=path.name), outcome.result()
        self._notifier.status.emit(f"{done} {old}" if old else done)
        if then:
            then()

    def _continue_after_save(self, then: Callback) -> None:
        """Ask the user to save any work done while the last save was in progress, and then call `then`."""
        if self._run.starting_up:
            self.maybe_save(then)
        else:
            self._run.pause(keep_callbacks=True)
            self._run.when_idle(partial(self.maybe_save, then))

    def _choose_target(self) -> Path | None:
        suggested = (
            self._document.path or self._file_dialogs.start_folder.get() / f"{self._document.name}.aps"
        )
        path = self._file_dialogs.choose_save_path(_("Save the project"), suggested, {".aps": _PROJECTS})
        if path and is_inside_package(path):
            why = _("That folder belongs to apstudio itself. Choose one of your own.")
            dialogs.show_error(self._window, _("The project was not saved. Your work is still here."), why)
            return None
        return path

    def _choose_and_open(self) -> None:
        for path in self._file_dialogs.choose_files(_("Open a project"), _(_PROJECTS)):
            self.open(path)

    def _load(self, path: Path, as_copy: bool) -> None:
        seen = read_stamp(path)
        try:
            project = load(path)
        except Error as error:
            dialogs.show_error(self._window, _("The project could not be opened."), str(error))
            return
        if as_copy:
            self._document.open(project, name=path.stem)
        else:
            self.stamp = seen
            self._document.open(project, path.absolute())
            self._add_recent(path.absolute())

    def recent_files(self) -> list[Path]:
        stored = self._settings.value("recent", [], list)
        return [Path(each) for each in stored if isinstance(each, str)] if isinstance(stored, list) else []

    def _add_recent(self, path: Path) -> None:
        recent = list(dict.fromkeys([path, *self.recent_files()]))[:_MAX_RECENT]
        self._settings.setValue("recent", [str(each) for each in recent])
        self._file_dialogs.start_folder.remember(path.parent)

    def _fill_recent_menu(self, menu: QMenu) -> None:
        for path in self.recent_files():
            menu.addAction(escape_mnemonic(f"{path.name}  —  {path.parent}"), partial(self.open, path))
        if menu.isEmpty():
            menu.addAction(_("No files yet")).setEnabled(False)

    def _fill_examples_menu(self, menu: QMenu) -> None:
        # The example's name, as the manual and the command line use it, follows a tab and so appears in the
        # shortcut column.
        for path, texts in example_texts().items():
            title = escape_mnemonic(_(texts.title))
            menu.addAction(f"{title}\t{path.stem}", partial(self.open_example, path))
