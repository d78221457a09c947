"""The Palette panel, which lists the kinds of node and the blocks that the diagram on the canvas can hold."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QWidget

from apstudio.app.services import Document
from apstudio.canvas.gestures.adding import insert_block
from apstudio.canvas.palette import Palette
from apstudio.canvas.view import Canvas
from apstudio.i18n import _
from apstudio.panels.palette.user_blocks import UserBlocks

_WIDEST = 400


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
    """List what the diagram can hold. Inside a map or a net, keep the palette as narrow as it can be."""
    palette.set_diagram(document.diagram)
    width = palette.sizeHint().width()
    palette.setMinimumWidth(width)
    palette.setMaximumWidth(width if document.diagram.compact else _WIDEST)


def _reveal(palette: Palette, path: Path) -> None:
    for row in range(palette.count()):
        if (file := palette.block_file(row)) and file.path == path:
            palette.setCurrentRow(row)
            palette.scrollToItem(palette.item(row))


def _show_menu(palette: Palette, blocks: UserBlocks, position: QPoint) -> None:
    menu = QMenu(palette)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if file := palette.block_file(palette.indexAt(position).row()):
        menu.addAction(_("&Rename the block…"), partial(blocks.rename, file)).setEnabled(bool(file.block))
        menu.addAction(_("&Delete the block…"), partial(blocks.delete, file))
        menu.addSeparator()
    menu.addAction(_("&Open the folder of blocks"), blocks.open_folder)
    menu.popup(palette.viewport().mapToGlobal(position))
