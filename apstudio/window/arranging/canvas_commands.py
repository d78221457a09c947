"""All the commands that work on the canvas, and its context menu."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu

from apstudio.canvas.view import Canvas
from apstudio.window.arranging.building import Building
from apstudio.window.arranging.clipboard import Clipboard
from apstudio.window.arranging.figures import Figures
from apstudio.window.arranging.finding import Finding
from apstudio.window.arranging.tidying import Tidying
from apstudio.window.core.session import Session

_CONTEXT_MENU = (
    ("view.enter", "edit.rename", "edit.link_to", "edit.move_head", "edit.move_tail"),
    ("edit.cut", "edit.copy", "edit.paste", "edit.duplicate", "edit.delete"),
    ("arrange.group", "arrange.ungroup", "arrange.fold", "arrange.layout"),
    ("edit.add", "edit.note", "view.leave"),
)


def add_canvas_commands(session: Session, canvas: Canvas) -> None:
    for feature in (Clipboard, Building, Tidying, Finding, Figures):
        feature(session, canvas)

    def show_menu(position: QPoint) -> None:
        menu = QMenu(canvas)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for section in _CONTEXT_MENU:
            menu.addActions([action for each in section if (action := session.commands[each]).isEnabled()])
            menu.addSeparator()
        menu.popup(position)

    canvas.menu_wanted.connect(show_menu)
