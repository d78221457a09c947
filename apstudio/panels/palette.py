"""The Palette panel, which lists the kinds of node that the diagram on the canvas can hold."""

from PySide6.QtWidgets import QWidget

from apstudio.app.services import Document
from apstudio.canvas.palette import Palette
from apstudio.canvas.view import Canvas


def create_palette(document: Document, canvas: Canvas) -> QWidget:
    palette = Palette()
    palette.setMinimumWidth(palette.sizeHint().width())
    palette.kind_activated.connect(canvas.add_node)
    for signal in (document.opened, document.diagram_changed):
        signal.connect(lambda: palette.set_diagram(document.diagram))
    return palette
