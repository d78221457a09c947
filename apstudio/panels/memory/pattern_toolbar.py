"""The Memory panel's controls that add, import and remove patterns, and report the errors of these edits."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QMenu, QToolButton, QWidget

from apstudio.app.import_source import GRID_FILES
from apstudio.app.read_prompt import ReadPrompt
from apstudio.app.services import BackgroundTasks, FileDialogs
from apstudio.errors import Error
from apstudio.i18n import _, ngettext
from apstudio.networks.memories.patterns import Signs
from apstudio.panels.memory.gallery import PatternGallery
from apstudio.panels.memory.image_import import ImagePreview, ImportedImage, image_suffixes, read_image
from apstudio.panels.memory.pattern_edits import PatternEditor
from apstudio.style import named
from apstudio.widgets import hbox, message_label, show_text, tool_button

_RANDOM_COUNTS = (1, 5, 10, 50)


class PatternTools(QWidget):
    """The row of buttons that add, import and remove a memory's patterns.

    It also creates `error_label` and the image `preview`, which its parent must add to a layout.
    """

    preview_toggled = Signal()

    def __init__(self, file_dialogs: FileDialogs, tasks: BackgroundTasks, gallery: PatternGallery) -> None:
        super().__init__()
        self.editor: PatternEditor | None = None
        self.preview = named(ImagePreview(), "image_preview")
        self._finish_import: Callable[[], None] | None = None
        self._tasks = tasks
        self.error_label = message_label("refusal", "notice")
        self._file_dialogs = file_dialogs
        self._gallery = gallery
        self._letters = named(QLineEdit(maxLength=200), "letters")
        add_blank = partial(self._add, PatternEditor.add_blank)
        remove = partial(self.edit_current, PatternEditor.remove)
        self._image = tool_button(
            "image", "image-outline", _("Fill layer B of this pair from an image…"), self._import_layer_b
        )
        self._remove = tool_button("remove", "delete-outline", _("Remove this pattern."), remove)
        adding = (
            tool_button("new", "plus", _("Add an empty pattern to draw on."), add_blank),
            self._create_random_button(),
            tool_button("import", "file-import-outline", _("Import images or tables…"), self._import_files),
        )
        self.setLayout(hbox(self._letters, *adding, self._image, self._remove, spacing=4))
        self.preview.accepted.connect(self._accept_preview)
        self.preview.rejected.connect(self._close_preview)
        self._letters.returnPressed.connect(self._add_letters)
        gallery.pattern_model.renamed.connect(partial(self.edit, PatternEditor.rename))
        gallery.current_changed.connect(self._update_controls)

    @property
    def is_previewing(self) -> bool:
        return self._finish_import is not None

    def set_editor(self, editor: PatternEditor | None) -> None:
        """Set the editor through which the buttons change patterns, and cancel any unfinished import."""
        self.editor = editor
        self._close_preview()

    def edit(self, edit: Callable[..., None], *args: object) -> None:
        try:
            edit(self.editor, *args)
        except Error as error:
            self._show_error(str(error))

    def edit_current(self, edit: Callable[..., None], *args: object) -> None:
        self.edit(edit, self._gallery.current_row, *args)

    def _create_random_button(self) -> QToolButton:
        button = tool_button("random", "dice-5-outline", _("Add random patterns."))
        menu = QMenu(button)
        for count in _RANDOM_COUNTS:
            title = ngettext("{count} random pattern", "{count} random patterns", count).format(count=count)
            menu.addAction(title, partial(self._add, PatternEditor.add_random, count))
        button.setMenu(menu)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        return button

    def _show_error(self, reason: str) -> None:
        show_text(self.error_label, reason)

    def _update_controls(self) -> None:
        paired = len(self._gallery.pattern_model.layers) > 1
        self._letters.setPlaceholderText("A=1 B=2" if paired else _("Type letters"))
        self._letters.setToolTip(_("Type pairs, then Enter") if paired else _("Type letters, then Enter"))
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
        paths = self._choose_files(_("Images and tables"), GRID_FILES, many=True)

        def on_read(*files: list[tuple[str, Signs]] | ImportedImage) -> None:
            rows = [row for file in files if isinstance(file, list) for row in file]
            images = [file for file in files if isinstance(file, ImportedImage)]
            self._preview_then(editor, images, partial(self._add, PatternEditor.add_imported, rows, images))

        if (editor := self.editor) and paths:
            start = partial(self._tasks.compute, self, on_error=self._show_error)
            ReadPrompt(self, start).read(paths, editor.read_file, on_read)

    def _import_layer_b(self) -> None:
        paths, row = self._choose_files(_("Images")), self._gallery.current_row

        def on_read(image: ImportedImage) -> None:
            self._preview_then(editor, [image], partial(self.edit, PatternEditor.fill_layer, row, image))

        if (editor := self.editor) and paths:
            self._tasks.compute(
                self, partial(read_image, paths[0], editor.layers[-1]), on_read, self._show_error
            )

    def _preview_then(
        self, editor: PatternEditor | None, images: list[ImportedImage], finish: Callable[[], None]
    ) -> None:
        """Preview the imported images, if there are any, and call `finish` once the user accepts them.

        Show an error instead if `editor`, which read the files, was replaced because the patterns changed.
        """
        if editor is not self.editor:
            self._show_error(_("The memory changed while the files were being read. Import them again."))
        elif images:
            self._finish_import = finish
            self.preview.show_images(images)
            self.preview_toggled.emit()
        else:
            finish()

    def _accept_preview(self) -> None:
        finish = self._finish_import
        self._close_preview()
        if finish:
            finish()

    def _close_preview(self) -> None:
        self._finish_import = None
        self.preview_toggled.emit()

    def _choose_files(self, description: str, *other_globs: str, many: bool = False) -> list[Path]:
        globs = " ".join((*(f"*.{suffix}" for suffix in image_suffixes()), *other_globs))
        return self._file_dialogs.choose_files(_("Import patterns"), f"{description} ({globs})", many)
