"""The commands and the menu button with which the user chooses data for the Learning panel."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QToolButton

from apstudio.app.import_source import TABLE_FILES
from apstudio.app.services import Command, CommandRegistry, Document, FileDialogs, Navigator
from apstudio.i18n import N_, _
from apstudio.style import escape_mnemonic, icon
from apstudio.widgets import set_button_menu, tool_button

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


def add_learn_commands(commands: CommandRegistry, navigator: Navigator, file_dialogs: FileDialogs) -> None:
    def learn_from(path: Path | None) -> None:
        if path:
            navigator.panel_requested.emit("learn")
            navigator.data_requested.emit(path)

    commands.add(LEARN, lambda: learn_from(choose_data_file(file_dialogs, _("Learn from data"))))
    commands.add(LEARN_PICTURES, lambda: learn_from(file_dialogs.choose_folder(_("Learn from data"))))


def choose_data_file(file_dialogs: FileDialogs, title: str) -> Path | None:
    patterns = f"{TABLE_FILES} *.npz *.idx *ubyte *ubyte.gz"
    kinds = _("Tables and sets of pictures ({patterns})").format(patterns=patterns)
    return next(iter(file_dialogs.choose_files(title, kinds)), None)


def create_source_button(
    name: str,
    title: str,
    document: Document,
    file_dialogs: FileDialogs,
    on_chosen: Callable[[Path | str], object],
) -> QToolButton:
    """Return a button whose menu chooses a file, a folder of pictures or a table of the project by name."""

    def use(source: Path | str | None) -> None:
        if source:
            on_chosen(source)

    def fill(menu: QMenu) -> None:
        menu.addAction(_("A table, IDX or NPZ file…"), lambda: use(choose_data_file(file_dialogs, title)))
        menu.addAction(_("A folder of pictures…"), lambda: use(file_dialogs.choose_folder(title)))
        menu.addSeparator()
        for table in sorted(document.project.tables):
            menu.addAction(icon("table"), escape_mnemonic(table), partial(use, table))

    button = tool_button(name, "folder-open-outline", _("You can also drop it here."), caption=title)
    set_button_menu(button, fill)
    return button
