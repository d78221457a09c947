"""The start page: three ways to begin, the recent files, and the examples as pictures."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFont, QShowEvent
from PySide6.QtWidgets import (
    QCommandLinkButton,
    QFrame,
    QLabel,
    QListWidget,
    QListWidgetItem,
)

from apstudio import theme
from apstudio.app.frame.example_gallery import ExampleGallery
from apstudio.app.persistence.file_commands import NEW, OPEN, FileCommands
from apstudio.app.services import CommandRegistry, Document
from apstudio.app.style import icon, named, plain_label, plain_tooltip
from apstudio.app.widgets import hbox, tool_button, vbox
from apstudio.i18n import N_, _
from apstudio.model.project import Project

_WAYS_IN = (
    (NEW.id, "vector-polyline", N_("Draw a structure"), N_("Link coders and fields, and teach them.")),
    ("data.learn", "table", N_("Learn from data"), N_("Classify or predict from a table.")),
    ("maps.import", "graph-outline", N_("Import cognitive maps"), N_("Merge and analyse experts' maps.")),
)
_SIDE_WIDTH = 310


def _heading(text: str, scale: float = 1.2) -> QLabel:
    label = plain_label(text)
    font = label.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setWeight(QFont.Weight.Bold)
    label.setFont(font)
    return label


class StartPage(QFrame):
    def __init__(self, document: Document, files: FileCommands, commands: CommandRegistry) -> None:
        super().__init__()
        self.setObjectName("start_page")
        self._document, self._files, self._commands = document, files, commands
        self._recent = named(QListWidget(), "recent")
        self._recent.setFrameShape(QFrame.Shape.NoFrame)
        self._recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._recent.setAccessibleName(_("Recent files"))
        gallery = ExampleGallery()
        self._open_on_click(self._recent, files.open)
        self._open_on_click(gallery, files.open_example)
        examples = vbox(_heading(_("Examples")), gallery, margins=(20, 16, 0, 0))
        self.setLayout(hbox(self._create_side(), examples, spacing=0))

    def showEvent(self, event: QShowEvent) -> None:
        self._recent.clear()
        for path in self._files.recent_files():
            item = QListWidgetItem(icon("file-outline"), f"{path.stem}  —  {path.parent.name}", self._recent)
            item.setToolTip(plain_tooltip(str(path)))
            item.setData(Qt.ItemDataRole.UserRole, str(path))
        if not self._recent.count():
            QListWidgetItem(_("No files yet"), self._recent).setFlags(Qt.ItemFlag.NoItemFlags)

    def _create_side(self) -> QFrame:
        side = named(QFrame(), "start_side")
        side.setFixedWidth(_SIDE_WIDTH)
        column = vbox(_heading("apstudio", 2), spacing=8, margins=(20, 14, 20, 14))
        side.setLayout(column)
        for command_id, icon_name, title, description in _WAYS_IN:
            button = named(QCommandLinkButton(_(title), _(description)), command_id)
            button.setIcon(icon(icon_name, theme.current().accent))
            button.setIconSize(QSize(28, 28))
            button.setFixedHeight(5 * self.fontMetrics().height())
            button.clicked.connect(partial(self._begin, command_id))
            column.addWidget(button)
        column.addSpacing(12)
        browse = tool_button(OPEN.id, OPEN.icon, _(OPEN.help), self._commands[OPEN.id].trigger)
        column.addLayout(hbox((_heading(_("Recent files")), 1), browse))
        column.addWidget(self._recent, 1)
        return side

    def _begin(self, command_id: str) -> None:
        """Trigger the command in an empty project, so that nothing is added to the one that was open."""

        def begin() -> None:
            self._document.open(Project())
            self._commands[command_id].trigger()

        project = self._document.project
        if command_id != NEW.id and (project.graph or self._document.path):
            self._files.maybe_save(begin)
        else:
            self._commands[command_id].trigger()

    def _open_on_click(self, view: QListWidget, open_file: Callable[[Path], None]) -> None:
        def open_item(item: QListWidgetItem) -> None:
            # On systems where one click activates an item, `itemClicked` and `itemActivated` both fire, and
            # the first hides the page.
            if self.isVisible() and (path := item.data(Qt.ItemDataRole.UserRole)):
                open_file(Path(path))

        view.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        view.itemClicked.connect(open_item)
        view.itemActivated.connect(open_item)
