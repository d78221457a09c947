"""The row of buttons that switches between the start page and the workspaces."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QButtonGroup, QToolButton, QWidget

from apstudio.app.frame.layouts import WORKSPACES
from apstudio.app.frame.workspaces import WorkspaceManager
from apstudio.app.services import Command, CommandRegistry
from apstudio.app.style import named
from apstudio.app.widgets import hbox
from apstudio.i18n import N_

START_PAGE = Command(
    "view.start_page", N_("Start page"), N_("Show the recent files and the examples."), "home-outline", (), -1
)


class WorkspaceBar(QWidget):
    def __init__(self, workspaces: WorkspaceManager, commands: CommandRegistry) -> None:
        super().__init__()
        self._workspaces, self._commands = workspaces, commands
        commands.add(START_PAGE, workspaces.show_start_page)
        self._group = QButtonGroup(self)
        self._start = self._create_button(START_PAGE.id)
        self._start.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
        self._buttons = {each: self._create_button(f"view.workspace_{each}") for each in WORKSPACES}
        self.setLayout(hbox(self._start, *self._buttons.values(), spacing=2, margins=(0, 0, 6, 0)))
        workspaces.changed.connect(self._refresh)
        self._refresh()

    def _create_button(self, command_id: str) -> QToolButton:
        action = self._commands[command_id]
        button = named(QToolButton(), command_id)
        button.setIconSize(QSize(16, 16))
        button.setProperty("role", "workspace")
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setFixedHeight(self.fontMetrics().height() + 6)
        button.setCheckable(True)
        button.setIcon(action.icon())
        button.setText(action.text())
        button.setToolTip(action.toolTip())
        button.clicked.connect(action.trigger)
        self._group.addButton(button)
        return button

    def _refresh(self) -> None:
        workspaces = self._workspaces
        (self._start if workspaces.on_start_page else self._buttons[workspaces.current.id]).setChecked(True)
