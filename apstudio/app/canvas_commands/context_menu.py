"""All the commands that work on the canvas, and its context menu."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu

from apstudio.app.canvas_commands.adding import Building
from apstudio.app.canvas_commands.arranging import Tidying
from apstudio.app.canvas_commands.clipboard import Clipboard
from apstudio.app.canvas_commands.figure_export import Figures
from apstudio.app.canvas_commands.navigation import Finding
from apstudio.app.session import Session
from apstudio.canvas.view import Canvas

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
