"""The start page: three ways to begin, the recent files, and the examples as pictures."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QFont, QIcon, QPainter, QPixmap, QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QCommandLinkButton,
    QFrame,
    QGraphicsItem,
    QLabel,
    QListView,
    QListWidget,
    QListWidgetItem,
)

from apstudio import theme
from apstudio.app.persistence.file_commands import NEW, OPEN, FileCommands
from apstudio.app.services import CommandRegistry, Document
from apstudio.canvas import style
from apstudio.canvas.editing.editor import Editor, InnerEditor
from apstudio.canvas.scene.scene import DiagramScene
from apstudio.examples import example_texts
from apstudio.formats.projects.storage import load
from apstudio.i18n import N_, _
from apstudio.model.project import Project
from apstudio.style import blank_pixmap, icon, named, plain_label, plain_tooltip
from apstudio.widgets import hbox, tool_button, vbox

_START_BUTTONS = (
    (NEW.id, "vector-polyline", N_("Draw a structure"), N_("Link coders and fields, and teach them.")),
    ("data.learn", "table", N_("Learn from data"), N_("Classify or predict from a table.")),
    ("maps.import", "graph-outline", N_("Import cognitive maps"), N_("Merge and analyse experts' maps.")),
)
_SIDE_WIDTH = 310
_PICTURE = QSize(320, 180)
_MARGIN = 12
_MIN_COLUMNS = 5
_MIN_CELL_WIDTH, _MAX_CELL_WIDTH = 170, 320
_GAP = 14
_PAUSE_MS = 15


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
        for command_id, icon_name, title, description in _START_BUTTONS:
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
        """Run the command of a start page button, first replacing any open project with an empty one."""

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


def _draw_thumbnail(project: Project | None, pixel_ratio: float) -> QPixmap:
    """Return a framed picture of the project's diagram, or of the graph inside its only node."""
    pixmap = blank_pixmap(_PICTURE, pixel_ratio)
    frame = QRectF(1, 1, _PICTURE.width() - 2, _PICTURE.height() - 2)
    with QPainter(pixmap) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        painter.setPen(style.pen(theme.current().grid, 2))
        painter.setBrush(QColor(theme.current().background))
        painter.drawRoundedRect(frame, 10, 10)
        if project is not None:
            with style.export_theme(theme.current()):
                _draw_diagram(painter, frame.adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN), project)
    return pixmap


def _draw_diagram(painter: QPainter, room: QRectF, project: Project) -> None:
    editor, nodes = Editor(project), project.nodes
    if len(nodes) == 1 and nodes[0].kind.interior:
        editor = InnerEditor(editor, nodes[0])
    scene = DiagramScene(editor.diagram)
    scene.detach()
    for item in scene.nodes.values():
        item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
    area = scene.extent()
    scale = min(1, room.width() / area.width(), room.height() / area.height())
    target = QRectF(0, 0, area.width() * scale, area.height() * scale)
    target.moveCenter(room.center())
    scene.render(painter, target, area)


class ExampleGallery(QListWidget):
    """A grid of the examples' pictures, which are drawn one at a time so that the window stays responsive."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("examples")
        self.setAccessibleName(_("Examples"))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setWordWrap(True)
        for path, texts in example_texts().items():
            item = QListWidgetItem(_(texts.title), self)
            item.setToolTip(plain_tooltip(_(texts.description)))
            item.setData(Qt.ItemDataRole.UserRole, str(path))
        self._drawn = 0
        self._timer = QTimer(self, interval=_PAUSE_MS)
        self._timer.timeout.connect(self._draw_next)
        theme.changed.connect(self._redraw)

    @property
    def is_complete(self) -> bool:
        return self._drawn == self.count()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._drawn:
            self._timer.start()
        else:
            self._redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        room = self.width() - self.verticalScrollBar().sizeHint().width() - 4
        columns = max(1, min(room // _MIN_CELL_WIDTH, max(_MIN_COLUMNS, room // _MAX_CELL_WIDTH)))
        width = room // columns
        self.setIconSize(_PICTURE.scaled(width - _GAP, _PICTURE.height(), Qt.AspectRatioMode.KeepAspectRatio))
        cell = QSize(width, self.iconSize().height() + 2 * self.fontMetrics().height() + _GAP)
        self.setGridSize(cell)
        for row in range(self.count()):
            self.item(row).setSizeHint(cell - QSize(4, 4))
        super().resizeEvent(event)

    def _redraw(self) -> None:
        self._drawn = 0
        if self.isVisible():
            blank = QIcon(_draw_thumbnail(None, self.devicePixelRatioF()))
            for row in range(self.count()):
                self.item(row).setIcon(blank)
            self._timer.start()

    def _draw_next(self) -> None:
        if self.is_complete or not self.isVisible():
            self._timer.stop()
            return
        item = self.item(self._drawn)
        self._drawn += 1
        project = load(Path(item.data(Qt.ItemDataRole.UserRole)))
        picture = _draw_thumbnail(project, self.devicePixelRatioF())
        icon = QIcon(picture)
        icon.addPixmap(picture, QIcon.Mode.Selected)
        item.setIcon(icon)
