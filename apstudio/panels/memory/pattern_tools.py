"""The controls that add and remove patterns. All pattern edits run here, so errors show in one place."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QToolButton, QWidget

from apstudio.app.services import FileDialogs
from apstudio.app.style import named, plain_label
from apstudio.app.widgets import tool_button
from apstudio.errors import Error
from apstudio.i18n import _
from apstudio.panels.memory.drawing import Drawing
from apstudio.panels.memory.gallery import Gallery
from apstudio.panels.memory.pictures import image_suffixes

_TABLE_SUFFIXES = ("csv", "tsv", "txt", "xlsx", "xls", "ods")


class PatternTools(QWidget):
    """The Memory panel sets the editor to use, and puts this widget's error label into its layout."""

    def __init__(self, file_dialogs: FileDialogs, gallery: Gallery) -> None:
        super().__init__()
        self.drawing: Drawing | None = None
        self.refusal = named(plain_label(role="notice", wrap=True), "refusal")
        self.refusal.hide()
        self._file_dialogs = file_dialogs
        self._gallery = gallery
        self._letters = named(QLineEdit(maxLength=200), "letters")
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)
        self._row.setSpacing(4)
        self._row.addWidget(self._letters)
        add_blank = partial(self._add, Drawing.add_blank)
        self._add_button("new", "plus", _("Add an empty pattern to draw on."), add_blank)
        self._add_button("import", "file-import-outline", _("Import images or tables…"), self._import_files)
        self._image = self._add_button(
            "image", "image-outline", _("Fill layer B of this pair from an image…"), self._import_layer_b
        )
        self._remove = self._add_button(
            "remove", "delete-outline", _("Remove this pattern."), partial(self.edit_chosen, Drawing.remove)
        )
        self._letters.returnPressed.connect(self._add_letters)
        gallery.shelf.renamed.connect(partial(self.edit, Drawing.rename))
        gallery.chosen.connect(self._update_controls)

    def edit(self, edit: Callable[..., None], *args: object) -> None:
        try:
            edit(self.drawing, *args)
        except Error as error:
            self.refusal.setText(str(error))
            self.refusal.show()

    def edit_chosen(self, edit: Callable[..., None], *args: object) -> None:
        self.edit(edit, self._gallery.place, *args)

    def _add_button(self, name: str, picture: str, tooltip: str, act: Callable[[], object]) -> QToolButton:
        button = tool_button(name, picture, tooltip, act)
        self._row.addWidget(button)
        return button

    def _update_controls(self) -> None:
        paired = len(self._gallery.shelf.layers) > 1
        self._letters.setPlaceholderText(
            _("Type pairs: A=1 B=2") if paired else _("Type letters, then Enter")
        )
        self._image.setVisible(paired)
        self._image.setEnabled(self._gallery.is_editable)
        self._remove.setEnabled(self._gallery.is_editable)

    def _add(self, edit: Callable[..., None], *args: object) -> None:
        count = self._gallery.shelf.drawn
        self.edit(edit, *args)
        if self._gallery.shelf.drawn > count:
            self._gallery.choose(count)

    def _add_letters(self) -> None:
        self._add(Drawing.add_letters, self._letters.text())
        self._letters.clear()

    def _import_files(self) -> None:
        if paths := self._choose_files(
            _("Images and tables"), [*image_suffixes(), *_TABLE_SUFFIXES], many=True
        ):
            self._add(Drawing.add_files, paths)

    def _import_layer_b(self) -> None:
        for path in self._choose_files(_("Images"), image_suffixes(), many=False):
            self.edit_chosen(Drawing.fill_partner, path)

    def _choose_files(self, description: str, suffixes: list[str], many: bool) -> list[Path]:
        name_filter = f"{description} ({' '.join(f'*.{suffix}' for suffix in suffixes)})"
        return self._file_dialogs.choose_files(_("Import patterns"), name_filter, many)
