"""Choosing files to import or export, and reporting how an export went."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QToolButton, QTreeView, QWidget

import apstudio
from apstudio.app import dialogs
from apstudio.app.services.background_tasks import BackgroundTasks
from apstudio.app.services.document import Document
from apstudio.app.services.requests import Notifier
from apstudio.canvas.idle_task import Steps
from apstudio.errors import Error
from apstudio.formats.files import write_file
from apstudio.i18n import N_, _, language
from apstudio.plots import image_export
from apstudio.style import icon

_PICTURE_FORMATS = {".png": N_("PNG image (*.png)"), ".svg": N_("SVG drawing (*.svg)")}
_MAX_FILTER_LENGTH = 100
_SIZE_AND_TYPE_COLUMNS = (1, 2)
_ARROW_ICONS = {"backButton": "arrow-left", "forwardButton": "arrow-right", "toParentButton": "arrow-up"}
_LAST_FOLDER_KEY = "last_folder"
_WINDOWS_FOLDER_VARIABLES = ("SYSTEMROOT", "PROGRAMFILES", "PROGRAMFILES(X86)", "PROGRAMDATA")
_UNIX_FOLDERS = ("/bin", "/etc", "/sbin", "/usr", "/Applications", "/System")


class FileDialogs:
    """Shows the dialogs that choose files, starting in the last used folder, and reports how exports went.

    A `formats` argument maps each suffix to its untranslated filter, such as ".png" to "PNG image (*.png)".
    If the user cancels, a `choose` method returns None or an empty list.
    """

    def __init__(
        self,
        document: Document,
        tasks: BackgroundTasks,
        notifier: Notifier,
        settings: QSettings,
        window: QWidget,
    ) -> None:
        self._document, self._tasks, self._notifier = document, tasks, notifier
        self._window = window
        self.start_folder = StartFolder(settings)

    def choose_files(self, title: str, name_filter: str, many: bool = False) -> list[Path]:
        """Ask for files to read. The caller translates `name_filter`, such as `Tables (*.csv *.tsv)`."""
        dialog = QFileDialog(self._window, title, str(self.start_folder.get()))
        dialog.setNameFilters([name_filter, _("All files (*)")])
        dialog.setOption(QFileDialog.Option.HideNameFilterDetails, len(name_filter) > _MAX_FILTER_LENGTH)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFiles if many else QFileDialog.FileMode.ExistingFile)
        return self._exec(dialog)

    def choose_folder(self, title: str) -> Path | None:
        dialog = QFileDialog(self._window, title, str(self.start_folder.get()))
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        return next(iter(self._exec(dialog)), None)

    def choose_save_path(self, title: str, suggested: Path, formats: Mapping[str, str]) -> Path | None:
        """Ask for a file to write. A name typed with no suffix gets the suffix of the chosen filter."""
        suffixes = {_(caption): suffix for suffix, caption in formats.items()}
        dialog = QFileDialog(self._window, title, str(suggested.parent), ";;".join(suffixes))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.selectFile(suggested.name)
        dialog.setDefaultSuffix(next(iter(formats)))
        dialog.filterSelected.connect(lambda caption: dialog.setDefaultSuffix(suffixes[caption]))
        return next(iter(self._exec(dialog)), None)

    def choose_named(self, title: str, name: str, formats: Mapping[str, str]) -> Path | None:
        """Ask for a file to write, suggesting this name in the start folder."""
        # Text after a dot in the name would be taken for a suffix.
        return self.choose_save_path(title, self.start_folder.get() / name.replace(".", "-"), formats)

    def choose_export(self, title: str, stem: str, formats: Mapping[str, str]) -> Path | None:
        """Ask for a file to write, suggesting the project's name followed by "-" and `stem`."""
        return self.choose_named(title, f"{self._document.name}-{stem}", formats)

    def export(self, path: Path, write: Callable[[], object]) -> None:
        """Call `write` off the GUI thread, and then report whether `path` was written."""
        self._tasks.write(write, lambda _done: self.report_success(path), partial(self.report_failure, path))

    def export_in_steps(self, path: Path, steps: Steps[Callable[[], object]]) -> None:
        """Export a file whose contents must be drawn on the GUI thread, and report whether it was written.

        The generator `steps` draws between the window's events, and returns the function that writes `path`.
        """

        def draw_and_export() -> Steps[None]:
            try:
                self.export(path, (yield from steps))
            except Error as error:
                self.report_failure(path, str(error))

        self._tasks.run_in_steps(draw_and_export())

    def export_picture(self, stem: str, parts: Sequence[image_export.ExportPart]) -> bool:
        """Ask for a PNG or SVG file, and draw these widgets into it. Return whether the writing began."""
        if not parts:
            self._notifier.status.emit(_("Nothing is plotted there yet, so there is no picture to export."))
            return False
        # The picture is drawn first, because the run goes on behind the dialog.
        image, svg = image_export.render_image(parts), image_export.render_svg(parts)
        if (path := self.choose_export(_("Export a picture"), stem, _PICTURE_FORMATS)) is None:
            return False
        if (suffix := path.suffix.lower()) in _PICTURE_FORMATS:
            self.export(
                path, lambda: write_file(path, svg if suffix == ".svg" else image_export.encode_png(image))
            )
        else:
            self.report_failure(
                path, _("A picture is written as .png or .svg. End its name with one of these.")
            )
        return suffix in _PICTURE_FORMATS

    def report_success(self, path: Path) -> None:
        self._notifier.status.emit(_("Exported to {path}").format(path=path))

    def report_failure(self, path: Path, reason: str) -> None:
        dialogs.show_error(self._window, _("“{name}” was not written.").format(name=path.name), reason)

    def _exec(self, dialog: QFileDialog) -> list[Path]:
        complete_translation(dialog)
        # The arrows of Qt's own dialog are black in any theme. A native dialog has no such buttons.
        for name, icon_name in _ARROW_ICONS.items():
            if button := dialog.findChild(QToolButton, name):
                button.setIcon(icon(icon_name))
        chosen = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
        dialog.deleteLater()
        if chosen:
            self.start_folder.remember(chosen[0].parent)
        return chosen


def complete_translation(dialog: QFileDialog) -> None:
    """Translate or hide what Qt's own file dialog would show in English. A native one follows the system."""
    if language() == "en":
        return
    dialog.setLabelText(QFileDialog.DialogLabel.LookIn, _("&Look in:"))
    dialog.setLabelText(QFileDialog.DialogLabel.FileType, _("Files of &type:"))
    if details := dialog.findChild(QTreeView):
        for column in _SIZE_AND_TYPE_COLUMNS:
            if not details.isColumnHidden(column):
                details.hideColumn(column)
                # Qt saves the columns for all programs, so they are shown again before it does.
                dialog.finished.connect(lambda _result, column=column: details.showColumn(column))


class StartFolder:
    """Chooses the folder in which a file dialog starts.

    It is the first that exists of: the folder last used in this window, the working directory if it suits the
    user's files, the folder last used in an earlier window, and the home folder.
    """

    def __init__(self, settings: QSettings) -> None:
        self._settings = settings
        self._last_used: Path | None = None

    def get(self) -> Path:
        folders = self._last_used, _working_directory(), self._settings.value(_LAST_FOLDER_KEY, "", str)
        paths = (Path(str(each)) for each in folders if each)
        # Unlike `Path.is_dir`, this does not raise for a folder that the user may not enter.
        return next(filter(os.path.isdir, paths), Path.home())

    def remember(self, folder: Path) -> None:
        self._last_used = folder
        self._settings.setValue(_LAST_FOLDER_KEY, str(folder))


def _working_directory() -> Path | None:
    """Return the working directory, or None if it is no place for the user's files.

    That rules out the root, the home folder, read-only folders, and those of the system or the installation.
    A desktop shortcut often starts a program in one of these.
    """
    try:
        folder = Path.cwd().resolve()
    except OSError:
        return None
    if folder in (folder.parent, Path.home().resolve()) or not os.access(folder, os.W_OK):
        return None
    installation = sys.prefix, sys.base_prefix, Path(apstudio.__file__).parent
    system = *_UNIX_FOLDERS, *map(os.environ.get, _WINDOWS_FOLDER_VARIABLES)
    is_reserved = any(
        folder.is_relative_to(Path(each).resolve()) for each in (*installation, *system) if each
    )
    return None if is_reserved else folder
