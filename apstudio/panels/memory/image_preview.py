"""The page of the Memory panel on which the user checks imported images and sets their thresholds."""

import math
from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QRect, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QPushButton, QSlider, QWidget

from apstudio import theme
from apstudio.app.style import named, plain_label
from apstudio.app.widgets import create_combo, hbox, set_combo_items
from apstudio.i18n import _
from apstudio.panels.memory.image_import import MIN_THRESHOLD, ImportedImage
from apstudio.panels.memory.pixel_grid import PixelGrid

# The slider is logarithmic, because a thin line covers only a small share of a cell.
_STEPS_PER_DECADE = 40


class _ImageView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()

    def paintEvent(self, event: QPaintEvent) -> None:
        box = QRect()
        box.setSize(
            self.image.size().scaled(self.width() - 2, self.height() - 2, Qt.AspectRatioMode.KeepAspectRatio)
        )
        box.moveCenter(self.rect().center())
        with QPainter(self) as painter:
            shrunk = self.image.width() > box.width()
            smooth = self.image.scaled(box.size(), mode=Qt.TransformationMode.SmoothTransformation)
            painter.drawImage(box, smooth if shrunk else self.image)
            painter.setPen(QColor(theme.current().outline))
            painter.drawRect(box)


class ImagePreview(QWidget):
    accepted = Signal()
    rejected = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.images: Sequence[ImportedImage] = ()
        self._names = create_combo("image_name", _("The image that is shown. Each has its own threshold."), 7)
        self._original = _ImageView()
        self._result = named(PixelGrid(erased_value=-1), "result")
        self._result.editable = False
        self._result.unsetCursor()
        tooltip = _("A neuron is on if at least this share of its cell is dark. Lower it to keep thin lines.")
        self._slider = named(QSlider(Qt.Orientation.Horizontal), "threshold", tooltip)
        self._slider.setRange(_to_position(MIN_THRESHOLD), -1)
        self._threshold = named(plain_label(), "threshold_value", tooltip)
        self._invert = named(QCheckBox(_("Invert")), "invert", _("For a light drawing on a dark background."))
        self._accept = named(QPushButton(_("Import")), "accept")
        cancel = named(QPushButton(_("Cancel")), "cancel")
        grid = QGridLayout(self)
        grid.setContentsMargins(8, 6, 8, 6)
        grid.addWidget(self._names, 0, 0, 1, 2)
        for column, (title, view) in enumerate(((_("Image"), self._original), (_("Pattern"), self._result))):
            grid.addWidget(plain_label(title, "help"), 1, column, Qt.AlignmentFlag.AlignHCenter)
            grid.addWidget(view, 2, column)
            grid.setColumnStretch(column, 1)
        grid.setRowStretch(2, 1)
        grid.addWidget(self._threshold, 3, 0)
        grid.addWidget(self._slider, 3, 1)
        grid.addLayout(hbox((self._invert, 1), self._accept, cancel), 4, 0, 1, 2)
        self._names.currentIndexChanged.connect(self._show_current)
        self._slider.valueChanged.connect(self._set_threshold)
        self._invert.clicked.connect(self._set_inverted)
        self._accept.clicked.connect(self.accepted)
        cancel.clicked.connect(self.rejected)

    def show_images(self, images: Sequence[ImportedImage]) -> None:
        self.images = images
        names = [f"{each.name} ({number}/{len(images)})" for number, each in enumerate(images, 1)]
        set_combo_items(self._names, ((name, number) for number, name in enumerate(names)))
        self._accept.setText(_("Import all") if len(images) > 1 else _("Import"))
        self._show_current()

    @property
    def _current(self) -> ImportedImage:
        return self.images[self._names.currentIndex()]

    def _set_threshold(self, position: int) -> None:
        self._current.threshold = 10 ** (position / _STEPS_PER_DECADE)
        self._show_current()

    def _set_inverted(self, inverted: bool) -> None:
        self._current.inverted = inverted
        self._current.choose_threshold()
        self._show_current()

    def _show_current(self) -> None:
        image = self._current
        with QSignalBlocker(self._slider):
            self._slider.setValue(_to_position(image.threshold))
        self._threshold.setText(_("Threshold: {percent:.2g}%").format(percent=100 * image.threshold))
        self._invert.setChecked(image.inverted)
        self._original.image = image.thumbnail
        self._original.update()
        self._result.show_shades((replace(image.layer, start=0),), image.signs)


def _to_position(threshold: float) -> int:
    return round(_STEPS_PER_DECADE * math.log10(threshold))
