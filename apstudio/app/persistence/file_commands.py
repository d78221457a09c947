"""New, Open, Save, recent files and examples. Nothing replaces unsaved work without asking."""

import logging
import os
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QStandardPaths, Qt, Signal
from PySide6.QtWidgets import QMenu

import apstudio
from apstudio.app import dialogs
from apstudio.app.commands import Command
from apstudio.app.session import Session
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

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.stamp = Stamp()
        """Of the project's files, when they were last opened or saved here."""
        self._saving: Path | None = None
        self._after_save: Then | None = None
        self._save_ended.connect(self._finish_save, Qt.ConnectionType.QueuedConnection)
        session.example_wanted.connect(self.open_example)
        commands = session.commands
        commands.add(NEW, lambda: self.when_safe(lambda: session.open(Project())))
        commands.add(OPEN, self._choose_and_open)
        commands.add_submenu(RECENT, self._list_recent)
        commands.add_submenu(EXAMPLES, self._list_examples)
        commands.add(SAVE, self.save)
        commands.add(SAVE_AS, partial(self.save, choose=True))
        commands.add(QUIT, session.window.close)

    @property
    def saving(self) -> bool:
        return self._saving is not None

    def open(self, path: Path) -> None:
        self.when_safe(partial(self._load, path, as_copy=is_installed(path)))

    def open_example(self, path: Path) -> None:
        self.when_safe(partial(self._load, path, as_copy=True))

    def restore(self, project: Project, origin: Origin, learned_at: Path | None) -> None:
        """Open recovered work as unsaved. Its state lies beside `learned_at`, or else its own file."""
        session, path = self._session, Path(origin.path) if origin.path else None
        session.open(project, learned_at or path, origin.name)
        if learned_at:
            session.runner.count_as_recovered(path)
        session.path, self.stamp = path, origin.stamp
        session.editor.undo_stack.resetClean()

    def when_safe(self, then: Then) -> None:
        """Call `then` once the work is saved or given up; never if the user cancels or the save fails."""
        session = self._session
        if self.saving:
            self._after_save = partial(self.when_safe, then)
            return
        session.finish_typing()
        session.pause()
        session.poll()
        if not session.unsaved:
            then()
            return
        details = (
            _("Your edits are not saved.")
            if session.unsaved_edits
            else _("What it has learned is not saved.")
        )
        answer = dialogs.ask_to_save(session.window, session.name, details)
        if answer == dialogs.Button.Save:
            self.save(then=partial(self._go_on_unless_changed, then))
        elif answer == dialogs.Button.Discard:
            then()

    def save(self, choose: bool = False, then: Then | None = None) -> None:
        session = self._session
        if self.saving:
            self._after_save = partial(self.save, choose, then)
            return
        session.finish_typing()
        path = self._choose_target() if choose or session.path is None else session.path
        while path and (changed := self._unseen_changes(path)):
            answer = dialogs.ask_to_overwrite(session.window, changed)
            if answer == dialogs.Button.Discard:
                break
            path = self._choose_target() if answer == dialogs.Button.Save else None
        if path is None:
            return
        self._saving, self._after_save = path, then
        # Marked now, so that edits made while the file is being written still count as unsaved.
        session.editor.undo_stack.setClean()
        session.status.emit(_("Saving “{name}”…").format(name=path.name))
        session.runner.save(session.project, path).add_done_callback(
            lambda outcome: self._save_ended.emit(outcome, stamp(path))
        )

    def _unseen_changes(self, path: Path) -> list[Path]:
        own = self._session.path
        if own and os.path.realpath(own) == os.path.realpath(path):
            return changed_since(self.stamp, path)
        # The file dialog has asked about replacing a project, but knows nothing of a state file alone.
        return [] if os.path.lexists(path) else changed_since(Stamp(), path)

    def _finish_save(self, outcome: "Future[OldState | None]", written: Stamp) -> None:
        session, path, then = self._session, self._saving, self._after_save
        self._saving = self._after_save = None
        assert path is not None
        if (error := outcome.exception()) is not None:
            session.editor.undo_stack.resetClean()
            session.status.emit("")
            if not isinstance(error, Error):
                logging.getLogger(__name__).error("The save failed", exc_info=error)
            dialogs.report(
                session.window, _("The project was not saved. Your work is still here."), str(error)
            )
            return
        session.path, self.stamp = path, written
        self.saved.emit()
        self._remember(path)
        session.poll()
        session.file_changed.emit()
        done, old = _("Saved “{name}”.").format(name=path.name), outcome.result()
        session.status.emit(f"{done} {old}" if old else done)
        if then:
            then()

    def _go_on_unless_changed(self, then: Then) -> None:
        """The window stays usable during a save, so there may be new work to ask about."""
        if self._session.starting_up:
            self.when_safe(then)
        else:
            self._session.runner.pause()
            self._session.when_idle(partial(self.when_safe, then))

    def _choose_target(self) -> Path | None:
        session = self._session
        offered = session.path or self._folder() / f"{session.name}.aps"
        path = dialogs.choose_new_file(session.window, _("Save the project"), offered, {_(_PROJECTS): ".aps"})
        if path and is_installed(path):
            why = _("That folder belongs to apstudio itself. Choose one of your own.")
            dialogs.report(session.window, _("The project was not saved. Your work is still here."), why)
            return None
        return path

    def _choose_and_open(self) -> None:
        for path in dialogs.choose_files(
            self._session, _("Open a project"), _(_PROJECTS), folder=self._folder()
        ):
            self.open(path)

    def _load(self, path: Path, as_copy: bool) -> None:
        seen = stamp(path)
        try:
            project = load(path)
        except Error as error:
            dialogs.report(self._session.window, _("The project could not be opened."), str(error))
            return
        if as_copy:
            self._session.open(project, name=path.stem)
        else:
            self.stamp = seen
            self._session.open(project, path.absolute())
            self._remember(path.absolute())

    def _recent(self) -> list[Path]:
        stored = self._session.settings.value("recent", [], list)
        return [Path(each) for each in stored if isinstance(each, str)] if isinstance(stored, list) else []

    def _remember(self, path: Path) -> None:
        recent = list(dict.fromkeys([path, *self._recent()]))[:_MAX_RECENT]
        self._session.settings.setValue("recent", [str(each) for each in recent])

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
