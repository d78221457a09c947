"""The list of a memory's stored patterns. Thumbnails are drawn only for the visible ones."""

from collections.abc import Sequence, Set
from typing import Any

from PySide6.QtCore import QAbstractListModel, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPainter, QPixmap
from PySide6.QtWidgets import QListView

from apstudio import theme
from apstudio.i18n import _
from apstudio.networks.memories.patterns import Layer, Signs
from apstudio.panels.memory.pixel_grid import layer_image, layer_rects
from apstudio.style import blank_pixmap, plain_tooltip
from apstudio.widgets import Index, Role

_THUMBNAIL_SIZE = 32


class PatternListModel(QAbstractListModel):
    renamed = Signal(int, str)

    def __init__(self) -> None:
        super().__init__()
        self.layers: Sequence[Layer] = ()
        self.names: list[str] = []
        self.rows: list[Signs] = []
        self.editable_count = 0
        """The number of leading patterns that are stored in the project. The rest were learned in the run."""
        self.unstable: Set[str] = frozenset()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.names)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if index.row() < self.editable_count else flags

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        name = self.names[index.row()]
        if role in (Role.DisplayRole, Role.EditRole):
            return name
        if role == Role.DecorationRole:
            return self._thumbnail(self.rows[index.row()], name in self.unstable)
        if role == Role.ForegroundRole and name in self.unstable:
            return QColor(theme.current().error)
        if role == Role.ToolTipRole:
            drawn = index.row() < self.editable_count
            text = _("“{name}”. Double-click to rename it.") if drawn else _("“{name}”, learned in this run.")
            warning = " " + _("It is not stable.") if name in self.unstable else ""
            return plain_tooltip(text.format(name=name) + warning)
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        self.renamed.emit(index.row(), value)
        return True

    def _thumbnail(self, signs: Signs, unstable: bool) -> QPixmap:
        colours, size = theme.current(), QSize(_THUMBNAIL_SIZE * len(self.layers), _THUMBNAIL_SIZE)
        pixel_ratio = max(screen.devicePixelRatio() for screen in QGuiApplication.screens())
        pixmap = blank_pixmap(size, pixel_ratio)
        boxes = layer_rects(self.layers, QRectF(0, 0, size.width(), size.height()).adjusted(1, 1, -1, -1), 3)
        with QPainter(pixmap) as painter:
            painter.setPen(QColor(colours.error if unstable else colours.grid))
            for layer, box in zip(self.layers, boxes, strict=True):
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, layer.columns > box.width())
                painter.drawImage(box, layer_image(layer, signs))
                painter.drawRect(box.adjusted(-1, -1, 0, 0))
        return pixmap


class PatternGallery(QListView):
    current_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.pattern_model = PatternListModel()
        self.setModel(self.pattern_model)
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setWrapping(False)
        self.setUniformItemSizes(True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setStyleSheet("QScrollBar:horizontal { height: 8px; }")
        self._item_height = _THUMBNAIL_SIZE + self.fontMetrics().height() + 6
        self.setFixedHeight(self._item_height + 10)
        self.selectionModel().currentChanged.connect(self.current_changed)

    @property
    def current_row(self) -> int:
        """The index of the selected pattern, or −1 if there is none."""
        return self.currentIndex().row()

    @property
    def is_editable(self) -> bool:
        """Whether the selected pattern can be edited. Those that were learned during the run cannot."""
        return 0 <= self.current_row < self.pattern_model.editable_count

    def select_row(self, place: int) -> None:
        self.setCurrentIndex(self.pattern_model.index(min(max(place, 0), len(self.pattern_model.names) - 1)))

    def show_patterns(self, layers: Sequence[Layer], names: list[str], rows: list[Signs], drawn: int) -> None:
        pattern_model, place = self.pattern_model, self.current_row
        is_new = (names, layers) != (pattern_model.names, pattern_model.layers)
        if is_new:
            pattern_model.beginResetModel()
        pattern_model.layers, pattern_model.names, pattern_model.rows = layers, names, rows
        pattern_model.editable_count = drawn
        if is_new:
            pattern_model.endResetModel()
            self.setIconSize(QSize(_THUMBNAIL_SIZE * len(layers), _THUMBNAIL_SIZE))
            self.setGridSize(QSize(_THUMBNAIL_SIZE * len(layers) + 12, self._item_height))
            self.select_row(place)
        self.viewport().update()
        self.current_changed.emit()

    def mark_unstable(self, names: Set[str]) -> None:
        if names != self.pattern_model.unstable:
            self.pattern_model.unstable = names
            self.viewport().update()
