"""The Palette panel, which lists node kinds and blocks (reusable groups of nodes), and its commands."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QFile, QFileSystemWatcher, QPoint, Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from apstudio.app.canvas_commands.base import CanvasCommands
from apstudio.app.dialogs import ask_name, confirm, show_error
from apstudio.app.services import BackgroundTasks, Command, CommandRegistry, Document, Notifier
from apstudio.canvas.gestures.adding import insert_block
from apstudio.canvas.interactive_view import Canvas
from apstudio.canvas.palette_list import Palette
from apstudio.formats.projects import block_files
from apstudio.formats.projects.block_files import BlockFile
from apstudio.i18n import N_, _
from apstudio.model.copying.blocks import create_block_project
from apstudio.model.copying.procedures import ProgramOutline, is_valid_syntax, own_procedures
from apstudio.model.project import Project
from apstudio.style import named, plain_label
from apstudio.widgets import CheckList, create_popup_menu

SAVE_BLOCK = Command(
    "edit.save_block",
    N_("Sa&ve as a block…"),
    N_("Put the selected group or nodes, with their procedures, in the palette of every project."),
    group=2,
)
_MAX_PALETTE_WIDTH = 400
_TITLE_MARGIN = 50
"""The width that a dock's title bar needs for its padding and its close button."""
_DIALOG_WIDTH = 420
_MAX_TITLE = 100


class SaveBlockDialog(QDialog):
    """A dialog that names a new block (a reusable group of nodes) and chooses the procedures to include."""

    def __init__(
        self, parent: QWidget, title: str, procedures: Sequence[str], chosen: Collection[str]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Save as a block"))
        self.setMinimumWidth(_DIALOG_WIDTH)
        self._title = named(QLineEdit(maxLength=_MAX_TITLE), "title")
        self._description = named(QLineEdit(), "description", _("Shown in the block's tooltip."))
        tip = _("A procedure brings along all that it calls, and the nodes that it needs.")
        self._procedures = named(CheckList("procedures", procedures), "procedures", tip)
        self._procedures.set_checked_rows(row for row, name in enumerate(procedures) if name in chosen)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel, self
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        save = buttons.button(QDialogButtonBox.StandardButton.Save)
        save.setEnabled(False)
        self._title.textChanged.connect(lambda: save.setEnabled(bool(self.title)))
        self._title.setText(title)
        self._title.selectAll()
        form = QFormLayout(self)
        form.addRow(_("Name"), self._title)
        form.addRow(_("Description"), self._description)
        none = _("No procedure uses these nodes.")
        form.addRow(_("Procedures"), self._procedures if procedures else plain_label(none, "help"))
        form.addRow(buttons)
        self._title.setFocus()

    @property
    def title(self) -> str:
        return self._title.text().strip()

    @property
    def description(self) -> str:
        return self._description.text().strip()

    @property
    def procedures(self) -> list[str]:
        return [self._procedures.item(row).text() for row in self._procedures.checked_rows()]


class UserBlocks(CanvasCommands):
    """Saves, renames and deletes the blocks (reusable groups of nodes) that the user has made."""

    changed = Signal()
    saved = Signal(object)
    """Emitted with the path of a block's file after the block is saved or renamed."""

    def __init__(
        self,
        window: QWidget,
        document: Document,
        commands: CommandRegistry,
        notifier: Notifier,
        tasks: BackgroundTasks,
        canvas: Canvas,
    ) -> None:
        super().__init__(document, commands, canvas)
        self._window, self._notifier, self._tasks = window, notifier, tasks
        self.files: list[BlockFile] = []
        self.add(SAVE_BLOCK, self._save, lambda: not document.entered_node and self._selected_ids())
        folder = block_files.user_folder()
        # A folder can be watched only if it exists. If it cannot be made, saving will say why.
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            QFileSystemWatcher([str(folder)], self).directoryChanged.connect(self._refresh)
            if any(folder.iterdir()):
                self._refresh()
        # Opening a project drops all tasks, and the first reading of the folder may be among them.
        document.opened.connect(self._refresh)

    def rename(self, file: BlockFile) -> None:
        text = ask_name(self._window, _("Rename the block"), _("Name"), file.title)
        if not (text and (title := text.strip())):
            return
        if block_files.find_user_block(title) in (None, file.path):
            self._write(title, partial(block_files.rename_block, file.path, title))
        else:
            show_error(
                self._window,
                _("There is already a block “{name}”.").format(name=title),
                _("Pick another name."),
            )

    def delete(self, file: BlockFile) -> None:
        question = _("Delete the block “{name}”?").format(name=file.title)
        if confirm(self._window, question, _("Projects that use it keep their copies."), _("Delete")):
            # Some disks have no trash.
            path = QFile(file.path)
            if not (path.moveToTrash() or path.remove()):
                show_error(self._window, _("The block cannot be deleted."), path.errorString())
            self._refresh()

    def open_folder(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(block_files.user_folder()))

    def _selected_ids(self) -> list[str]:
        scene = self.canvas.diagram_scene
        return [item.node.id for item in scene.nodes_in(scene.selection)]

    def _save(self) -> None:
        project, node_ids = self._document.project, self._selected_ids()
        if not is_valid_syntax(project.program):
            reason = _("The program has a syntax error, so its procedures cannot be saved. Correct it first.")
            show_error(self._window, _("The block cannot be saved."), reason)
            return
        keys = {project.node(each).key for each in node_ids}
        groups = project.annotations.outermost_first()
        dialog = SaveBlockDialog(
            self._window,
            next((group.title for group in groups if group.members == keys), ""),
            ProgramOutline(project.program, project.graph).procedures_using(node_ids),
            own_procedures(project, node_ids),
        )
        while dialog.exec():
            path = block_files.find_user_block(dialog.title)
            if path is None or self._confirm_replacing(dialog.title):
                places = {item.node.id: item.place for item in self.canvas.diagram_scene.nodes.values()}
                create = partial(
                    create_block_project,
                    project.copy(),
                    node_ids,
                    dialog.title,
                    dialog.description,
                    dialog.procedures,
                    self.canvas.selected_annotations(),
                    places,
                )
                self._write(dialog.title, partial(_save_created, create, path))
                break
        dialog.deleteLater()

    def _confirm_replacing(self, title: str) -> bool:
        question = _("There is already a block “{name}”.").format(name=title)
        return confirm(self._window, question, _("Projects that use it keep their copies."), _("Replace"))

    def _write(self, title: str, write: Callable[[], Path]) -> None:
        def on_done(result: tuple[Path, list[BlockFile]]) -> None:
            self._set_files(result[1])
            self.saved.emit(result[0])
            self._notifier.status.emit(_("The block “{name}” is in the palette.").format(name=title))

        on_error = partial(show_error, self._window, _("The block cannot be saved."))
        self._tasks.write(lambda: (write(), block_files.read_user_blocks()), on_done, on_error)

    def _refresh(self) -> None:
        self._tasks.compute(self, block_files.read_user_blocks, self._set_files)

    def _set_files(self, files: list[BlockFile]) -> None:
        self.files = files
        self.changed.emit()


def _save_created(create: Callable[[], Project], path: Path | None) -> Path:
    return block_files.save_block(create(), path)


def create_palette(document: Document, canvas: Canvas, blocks: UserBlocks) -> QWidget:
    palette = Palette()
    _show_diagram(palette, document)
    palette.kind_activated.connect(canvas.add_node)
    palette.block_activated.connect(partial(insert_block, canvas))
    for signal in (document.opened, document.diagram_changed):
        signal.connect(partial(_show_diagram, palette, document))
    palette.set_block_files(blocks.files)
    blocks.changed.connect(lambda: palette.set_block_files(blocks.files))
    blocks.saved.connect(partial(_reveal, palette))
    palette.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    palette.customContextMenuRequested.connect(partial(_show_menu, palette, blocks))
    return palette


def _show_diagram(palette: Palette, document: Document) -> None:
    """List what can be added to the diagram on the canvas, and keep the palette narrow for a map or net."""
    palette.set_diagram(document.diagram)
    width = max(
        palette.sizeHint().width(), palette.fontMetrics().horizontalAdvance(_("Palette")) + _TITLE_MARGIN
    )
    palette.setMinimumWidth(width)
    palette.setMaximumWidth(width if document.diagram.compact else _MAX_PALETTE_WIDTH)


def _reveal(palette: Palette, path: Path) -> None:
    for row in range(palette.count()):
        if (file := palette.block_file(row)) and file.path == path:
            palette.setCurrentRow(row)
            palette.scrollToItem(palette.item(row))


def _show_menu(palette: Palette, blocks: UserBlocks, position: QPoint) -> None:
    menu = create_popup_menu(palette)
    if file := palette.block_file(palette.indexAt(position).row()):
        menu.addAction(_("&Rename the block…"), partial(blocks.rename, file)).setEnabled(bool(file.block))
        menu.addAction(_("&Delete the block…"), partial(blocks.delete, file))
        menu.addSeparator()
    menu.addAction(_("&Open the folder of blocks"), blocks.open_folder)
    menu.popup(palette.viewport().mapToGlobal(position))
