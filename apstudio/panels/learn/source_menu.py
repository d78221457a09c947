"""A button whose menu chooses a file, a folder of pictures or one of the project's tables."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QToolButton

from apstudio.app.services import Document, FileDialogs
from apstudio.i18n import _
from apstudio.panels.learn.commands import choose_data_file
from apstudio.panels.learn.sources import Source
from apstudio.style import escape_mnemonic, icon
from apstudio.widgets import tool_button


def create_source_button(
    name: str,
    title: str,
    document: Document,
    file_dialogs: FileDialogs,
    on_chosen: Callable[[Source], object],
) -> QToolButton:
    def use(source: Source | None) -> None:
        if source:
            on_chosen(source)

    def fill() -> None:
        menu.clear()
        menu.addAction(_("A table, IDX or NPZ file…"), lambda: use(choose_data_file(file_dialogs, title)))
        menu.addAction(_("A folder of pictures…"), lambda: use(file_dialogs.choose_folder(title)))
        menu.addSeparator()
        for table in sorted(document.project.tables):
            menu.addAction(icon("table"), escape_mnemonic(table), partial(use, table))

    button = tool_button(name, "folder-open-outline", _("You can also drop it here."), caption=title)
    menu = QMenu(button)
    menu.aboutToShow.connect(fill)
    button.setMenu(menu)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return button
