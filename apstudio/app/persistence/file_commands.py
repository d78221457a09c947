"""New, Open, Save, recent files and examples. Nothing replaces unsaved work without asking."""

import logging
import os
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, QStandardPaths, Qt, Signal
from PySide6.QtWidgets import QMenu, QWidget

import apstudio
from apstudio.app import dialogs
from apstudio.app.services import Command, Commands, Document, FileDialogs, LiveRun, Notifier
from apstudio.app.style import plain_caption
from apstudio.errors import Error
from apstudio.examples import examples
from apstudio.formats.projects.old_state import OldState
from apstudio.formats.projects.recovery import Origin
from apstudio.formats.projects.storage import Stamp, changed_since, load, stamp
from apstudio.i18n import N_, _
from apstudio.model.project import Project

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
Then = Callable[[], object]


def example_title(path: Path) -> str:
    return path.stem.replace("_", " ").replace("-", " ").capitalize()


def is_installed(path: Path) -> bool:
    """Whether the file lies inside the package, where nothing may be written."""
    return path.resolve().is_relative_to(Path(apstudio.__file__).resolve().parent)


class Files(QObject):
    saved = Signal()
    _save_ended = Signal(object, object)

    def __init__(
        self,
        document: Document,
        run: LiveRun,
        commands: Commands,
        notifier: Notifier,
        file_dialogs: FileDialogs,
        settings: QSettings,
        window: QWidget,
    ) -> None:
        super().__init__()
        self._document, self._run, self._notifier, self._file_dialogs = document, run, notifier, file_dialogs
        self._settings, self._window = settings, window
        self.stamp = Stamp()
        """Of the project's files, when they were last opened or saved here."""
        self._saving: Path | None = None
        self._after_save: Then | None = None
        self._save_ended.connect(self._finish_save, Qt.ConnectionType.QueuedConnection)
        commands.add(NEW, lambda: self.when_safe(lambda: document.open(Project())))
        commands.add(OPEN, self._choose_and_open)
        commands.add_submenu(RECENT, self._list_recent)
        commands.add_submenu(EXAMPLES, self._list_examples)
        commands.add(SAVE, self.save)
        commands.add(SAVE_AS, partial(self.save, choose=True))
        commands.add(QUIT, window.close)

    @property
    def saving(self) -> bool:
        return self._saving is not None

    def open(self, path: Path) -> None:
        self.when_safe(partial(self._load, path, as_copy=is_installed(path)))

    def open_example(self, path: Path) -> None:
        self.when_safe(partial(self._load, path, as_copy=True))

    def restore(self, project: Project, origin: Origin, learned_at: Path | None) -> None:
        """Open recovered work as unsaved. Its state lies beside `learned_at`, or else its own file."""
        document = self._document
        path = Path(origin.path) if origin.path else None
        document.open(project, learned_at or path, origin.name)
        if learned_at:
            self._run.mark_recovered(path)
        document.path, self.stamp = path, origin.stamp
        document.editor.undo_stack.resetClean()

    def when_safe(self, then: Then) -> None:
        """Call `then` once the work is saved or given up; never if the user cancels or the save fails."""
        document, run = self._document, self._run
        if self.saving:
            self._after_save = partial(self.when_safe, then)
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
            self.save(then=partial(self._go_on_unless_changed, then))
        elif answer == dialogs.Button.Discard:
            then()

    def save(self, choose: bool = False, then: Then | None = None) -> None:
        document = self._document
        if self.saving:
            self._after_save = partial(self.save, choose, then)
            return
        document.finish_typing()
        path = self._choose_target() if choose or document.path is None else document.path
        while path and (changed := self._unseen_changes(path)):
            answer = dialogs.ask_to_overwrite(self._window, changed)
            if answer == dialogs.Button.Discard:
                break
            path = self._choose_target() if answer == dialogs.Button.Save else None
        if path is None:
            return
        self._saving, self._after_save = path, then
        # Marked now, so that edits made while the file is being written still count as unsaved.
        document.editor.undo_stack.setClean()
        self._notifier.status.emit(_("Saving “{name}”…").format(name=path.name))
        self._run.save(document.project, path).add_done_callback(
            lambda outcome: self._save_ended.emit(outcome, stamp(path))
        )

    def _unseen_changes(self, path: Path) -> list[Path]:
        own = self._document.path
        if own and os.path.realpath(own) == os.path.realpath(path):
            return changed_since(self.stamp, path)
        # The file dialog has asked about replacing a project, but knows nothing of a state file alone.
        return [] if os.path.lexists(path) else changed_since(Stamp(), path)

    def _finish_save(self, outcome: "Future[OldState | None]", written: Stamp) -> None:
        document = self._document
        path, then = self._saving, self._after_save
        self._saving = self._after_save = None
        assert path is not None
        if (error := outcome.exception()) is not None:
            document.editor.undo_stack.resetClean()
            self._notifier.status.emit("")
            if not isinstance(error, Error):
                logging.getLogger(__name__).error("The save failed", exc_info=error)
            dialogs.report(self._window, _("The project was not saved. Your work is still here."), str(error))
            return
        document.path, self.stamp = path, written
        self.saved.emit()
        self._remember(path)
        self._run.poll()
        document.file_changed.emit()
        done, old = _("Saved “{name}”.").format(name=path.name), outcome.result()
        self._notifier.status.emit(f"{done} {old}" if old else done)
        if then:
            then()

    def _go_on_unless_changed(self, then: Then) -> None:
        """The window stays usable during a save, so there may be new work to ask about."""
        if self._run.starting_up:
            self.when_safe(then)
        else:
            self._run.pause(keep_callbacks=True)
            self._run.when_idle(partial(self.when_safe, then))

    def _choose_target(self) -> Path | None:
        offered = self._document.path or self._folder() / f"{self._document.name}.aps"
        path = self._file_dialogs.choose_save_path(_("Save the project"), offered, {".aps": _PROJECTS})
        if path and is_installed(path):
            why = _("That folder belongs to apstudio itself. Choose one of your own.")
            dialogs.report(self._window, _("The project was not saved. Your work is still here."), why)
            return None
        return path

    def _choose_and_open(self) -> None:
        for path in self._file_dialogs.choose_files(_("Open a project"), _(_PROJECTS), folder=self._folder()):
            self.open(path)

    def _load(self, path: Path, as_copy: bool) -> None:
        seen = stamp(path)
        try:
            project = load(path)
        except Error as error:
            dialogs.report(self._window, _("The project could not be opened."), str(error))
            return
        if as_copy:
            self._document.open(project, name=path.stem)
        else:
            self.stamp = seen
            self._document.open(project, path.absolute())
            self._remember(path.absolute())

    def _recent(self) -> list[Path]:
        stored = self._settings.value("recent", [], list)
        return [Path(each) for each in stored if isinstance(each, str)] if isinstance(stored, list) else []

    def _remember(self, path: Path) -> None:
        recent = list(dict.fromkeys([path, *self._recent()]))[:_MAX_RECENT]
        self._settings.setValue("recent", [str(each) for each in recent])

    def _folder(self) -> Path:
        documents = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
        folders = (*(path.parent for path in self._recent()), documents)
        return next((folder for folder in folders if folder.is_dir()), Path.home())

    def _list_recent(self, menu: QMenu) -> None:
        for path in self._recent():
            menu.addAction(plain_caption(f"{path.name}  —  {path.parent}"), partial(self.open, path))
        if menu.isEmpty():
            menu.addAction(_("No files yet")).setEnabled(False)

    def _list_examples(self, menu: QMenu) -> None:
        for path in examples():
            menu.addAction(plain_caption(example_title(path)), partial(self.open_example, path))
