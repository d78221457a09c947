"""Exporting the diagram as an SVG, PDF or PNG figure, in colour or in black and white."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize
from PySide6.QtGui import QImage, QImageWriter, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsItem

from apstudio import theme
from apstudio.canvas import style
from apstudio.canvas.scene.scene import DiagramScene
from apstudio.formats.files import file_error, write_file
from apstudio.i18n import _
from apstudio.model.arranging.layout import Point
from apstudio.model.diagram import Diagram

SUFFIXES = (".svg", ".pdf", ".png")

_WHITE, _BLACK = "#ffffff", "#000000"
_COLOUR = replace(theme.LIGHT, background=_WHITE)
_BLACK_AND_WHITE = replace(
    _COLOUR,
    running_line=_WHITE,
    series=(_BLACK,) * len(_COLOUR.series),
    **dict.fromkeys(("outline", "text", "faint_text", "excitation", "inhibition", "warning"), _BLACK),
)
_MARGIN = 8
_UNITS_PER_INCH = 96
_PNG_SCALE = 3
_MAX_PIXELS = 60e6
# Qt paints no image wider than 32,767 pixels, and readers of PDF take no page over 200 inches.
_LONGEST_SIDE = {".png": 30_000, ".pdf": 200 * _UNITS_PER_INCH, ".svg": math.inf}


def save_figure(
    diagram: Diagram, path: Path, black_and_white: bool = False, places: Mapping[str, Point] | None = None
) -> None:
    """Write the diagram in the format that the suffix names. `places` positions nodes that have none."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise file_error(path, _("A figure's name must end in .svg, .pdf or .png."))
    if not (diagram.graph or diagram.annotations.notes):
        raise file_error(path, _("The diagram is empty, so there is nothing to draw."))
    with style.export_theme(_BLACK_AND_WHITE if black_and_white else _COLOUR):
        scene = DiagramScene(diagram, places)
        scene.detach()
        scene.link_manager.set_detail(large=False, low_detail=False)
        for item in scene.nodes.values():
            item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
        content = _render(scene, suffix)
    write_file(path, content)


def _render(scene: DiagramScene, suffix: str) -> bytes:
    area = scene.extent().adjusted(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN)
    scale = (
        min(_PNG_SCALE, math.sqrt(_MAX_PIXELS / (area.width() * area.height()))) if suffix == ".png" else 1
    )
    scale = min(scale, _LONGEST_SIDE[suffix] / max(area.width(), area.height()))
    size = (area.size() * scale).toSize().expandedTo(QSize(1, 1))
    page = QRectF(0, 0, size.width(), size.height())
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix == ".png":
        image = QImage(size, QImage.Format.Format_RGB32)
        image.fill(_WHITE)
        _paint(scene, area, image, page)
        image.setDotsPerMeterX(round(scale * _UNITS_PER_INCH / 0.0254))
        image.setDotsPerMeterY(image.dotsPerMeterX())
        QImageWriter(buffer, b"png").write(image)
    elif suffix == ".pdf":
        writer = QPdfWriter(buffer)
        writer.setResolution(_UNITS_PER_INCH)
        exact = QPageSize.SizeMatchPolicy.ExactMatch
        writer.setPageSize(QPageSize(page.size() / _UNITS_PER_INCH, QPageSize.Unit.Inch, "", exact))
        writer.setPageMargins(QMarginsF())
        _paint(scene, area, writer, page)
    else:
        generator = QSvgGenerator()
        generator.setOutputDevice(buffer)
        generator.setResolution(_UNITS_PER_INCH)
        generator.setSize(size)
        generator.setViewBox(page)
        _paint(scene, area, generator, page)
    return bytes(buffer.data().data())


def _paint(scene: DiagramScene, area: QRectF, device: QPaintDevice, page: QRectF) -> None:
    with QPainter(device) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        scene.render(painter, page, area)
