"""The examples as a grid of pictures, which are drawn one by one after the window has appeared."""

from pathlib import Path

from PySide6.QtCore import QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QGraphicsItem, QListView, QListWidget, QListWidgetItem

from apstudio import theme
from apstudio.app.style import plain_tooltip
from apstudio.canvas import style
from apstudio.canvas.editing.editor import Editor, InnerEditor
from apstudio.canvas.scene.scene import DiagramScene
from apstudio.examples import example_texts
from apstudio.formats.projects.storage import load
from apstudio.i18n import _
from apstudio.model.project import Project

_PICTURE = QSize(320, 180)
_MARGIN = 12
_MIN_COLUMNS = 5
_MIN_CELL_WIDTH, _MAX_CELL_WIDTH = 170, 320
_GAP = 14
_PAUSE_MS = 15


def draw_thumbnail(project: Project | None, pixel_ratio: float) -> QPixmap:
    """Return a framed picture of the structure, or of the graph inside its only node."""
    pixmap = style.blank_pixmap(_PICTURE, pixel_ratio)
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
    """A grid of the examples' pictures. Each item holds the path of its example in `UserRole`."""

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
            blank = QIcon(draw_thumbnail(None, self.devicePixelRatioF()))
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
        picture = draw_thumbnail(project, self.devicePixelRatioF())
        icon = QIcon(picture)
        icon.addPixmap(picture, QIcon.Mode.Selected)
        item.setIcon(icon)
