"""The commands that choose data to learn from."""

from pathlib import Path

from PySide6.QtCore import QObject

from apstudio.app.import_source import TABLE_FILES
from apstudio.app.services import Command, CommandRegistry, FileDialogs, Navigator
from apstudio.i18n import N_, _

LEARN = Command(
    "data.learn",
    N_("&Learn from a file…"),
    N_("Train and test a classifier on a table, or on pictures in an IDX or NPZ file."),
    "table-large",
)
LEARN_PICTURES = Command(
    "data.learn_pictures",
    N_("Learn from a &folder of pictures…"),
    N_("Train and test a classifier on a folder that has a folder of pictures for each class."),
    "folder-multiple-image",
)


class LearnCommands(QObject):
    def __init__(self, commands: CommandRegistry, navigator: Navigator, file_dialogs: FileDialogs) -> None:
        super().__init__()
        self._navigator = navigator
        commands.add(LEARN, lambda: self._open(choose_data_file(file_dialogs, _("Learn from data"))))
        commands.add(LEARN_PICTURES, lambda: self._open(file_dialogs.choose_folder(_("Learn from data"))))

    def _open(self, path: Path | None) -> None:
        if path:
            self._navigator.panel_requested.emit("learn")
            self._navigator.data_requested.emit(path)


def choose_data_file(file_dialogs: FileDialogs, title: str) -> Path | None:
    patterns = f"{TABLE_FILES} *.npz *.idx *ubyte *ubyte.gz"
    kinds = _("Tables and sets of pictures ({patterns})").format(patterns=patterns)
    return next(iter(file_dialogs.choose_files(title, kinds)), None)
