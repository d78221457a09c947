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
from apstudio.panels.memory.gallery import PatternGallery
from apstudio.panels.memory.pattern_editor import PatternEditor
from apstudio.panels.memory.pictures import image_suffixes

_TABLE_SUFFIXES = ("csv", "tsv", "txt", "xlsx", "xls", "ods")


class PatternTools(QWidget):
    """The Memory panel sets the editor to use, and puts this widget's error label into its layout."""

    def __init__(self, file_dialogs: FileDialogs, gallery: PatternGallery) -> None:
        super().__init__()
        self.editor: PatternEditor | None = None
        self.error_label = named(plain_label(role="notice", wrap=True), "refusal")
        self.error_label.hide()
        self._file_dialogs = file_dialogs
        self._gallery = gallery
        self._letters = named(QLineEdit(maxLength=200), "letters")
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)
        self._row.setSpacing(4)
        self._row.addWidget(self._letters)
        add_blank = partial(self._add, PatternEditor.add_blank)
        self._add_button("new", "plus", _("Add an empty pattern to draw on."), add_blank)
        self._add_button("import", "file-import-outline", _("Import images or tables…"), self._import_files)
        self._image = self._add_button(
            "image", "image-outline", _("Fill layer B of this pair from an image…"), self._import_layer_b
        )
        self._remove = self._add_button(
            "remove",
            "delete-outline",
            _("Remove this pattern."),
            partial(self.edit_current, PatternEditor.remove),
        )
        self._letters.returnPressed.connect(self._add_letters)
        gallery.pattern_model.renamed.connect(partial(self.edit, PatternEditor.rename))
        gallery.current_changed.connect(self._update_controls)

    def edit(self, edit: Callable[..., None], *args: object) -> None:
        try:
            edit(self.editor, *args)
        except Error as error:
            self.error_label.setText(str(error))
            self.error_label.show()

    def edit_current(self, edit: Callable[..., None], *args: object) -> None:
        self.edit(edit, self._gallery.current_row, *args)

    def _add_button(self, name: str, picture: str, tooltip: str, act: Callable[[], object]) -> QToolButton:
        button = tool_button(name, picture, tooltip, act)
        self._row.addWidget(button)
        return button

    def _update_controls(self) -> None:
        paired = len(self._gallery.pattern_model.layers) > 1
        self._letters.setPlaceholderText(
            _("Type pairs: A=1 B=2") if paired else _("Type letters, then Enter")
        )
        self._image.setVisible(paired)
        self._image.setEnabled(self._gallery.is_editable)
        self._remove.setEnabled(self._gallery.is_editable)

    def _add(self, edit: Callable[..., None], *args: object) -> None:
        count = self._gallery.pattern_model.editable_count
        self.edit(edit, *args)
        if self._gallery.pattern_model.editable_count > count:
            self._gallery.select_row(count)

    def _add_letters(self) -> None:
        self._add(PatternEditor.add_letters, self._letters.text())
        self._letters.clear()

    def _import_files(self) -> None:
        if paths := self._choose_files(
            _("Images and tables"), [*image_suffixes(), *_TABLE_SUFFIXES], many=True
        ):
            self._add(PatternEditor.add_files, paths)

    def _import_layer_b(self) -> None:
        for path in self._choose_files(_("Images"), image_suffixes(), many=False):
            self.edit_current(PatternEditor.load_layer_b, path)

    def _choose_files(self, description: str, suffixes: list[str], many: bool) -> list[Path]:
        name_filter = f"{description} ({' '.join(f'*.{suffix}' for suffix in suffixes)})"
        return self._file_dialogs.choose_files(_("Import patterns"), name_filter, many)
