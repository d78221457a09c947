"""Exporting the diagram as an SVG, PDF or PNG figure, in colour or in black and white."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSize, QSizeF
from PySide6.QtGui import QImage, QImageWriter, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsItem

from apstudio import theme
from apstudio.canvas import style
from apstudio.canvas.scene.overlay import Overlay
from apstudio.canvas.scene.scene import DiagramScene
from apstudio.canvas.scene.view_filter import ViewFilter
from apstudio.errors import ModelError
from apstudio.formats.files import file_error, write_file
from apstudio.i18n import _
from apstudio.model.arranging.layout import Point
from apstudio.model.diagram import Diagram
from apstudio.model.interior import Interior
from apstudio.simulation.live.snapshot import Snapshot

SUFFIXES = (".svg", ".pdf", ".png")

_WHITE, _BLACK = "#ffffff", "#000000"
_COLOUR = replace(theme.LIGHT, background=_WHITE)
_BLACK_AND_WHITE = replace(
    _COLOUR,
    running_line=_WHITE,
    series=(_BLACK,) * len(_COLOUR.series),
    **dict.fromkeys(
        ("accent", "outline", "text", "faint_text", "excitation", "inhibition", "warning"), _BLACK
    ),
)
_MARGIN = 8
# A small figure gets blank margins if it would be flatter than this, as a row of two or three nodes is.
_MAX_FIGURE_ASPECT = 2.9
_SMALL_FIGURE = 1000
_UNITS_PER_INCH = 96
_PNG_SCALE = 3
_MAX_PIXELS = 60e6
# Qt paints no image wider than 32,767 pixels, and readers of PDF take no page over 200 inches.
_LONGEST_SIDE = {".png": 30_000, ".pdf": 200 * _UNITS_PER_INCH, ".svg": math.inf}


class Figure(Protocol):
    size: QSizeF

    def paint(self, painter: QPainter) -> None:
        """Paint the figure from the origin to `size`."""


class DiagramFigure:
    """The diagram as it is exported: on white, and without activity until a snapshot is shown."""

    def __init__(
        self,
        diagram: Diagram,
        black_and_white: bool = False,
        places: Mapping[str, Point] | None = None,
        view_filter: ViewFilter | None = None,
    ) -> None:
        """`places` positions the nodes that have no position of their own."""
        if not (diagram.graph or diagram.annotations.notes):
            raise ModelError(_("The diagram is empty, so there is nothing to draw."))
        self._inks = _BLACK_AND_WHITE if black_and_white else _COLOUR
        with style.export_theme(self._inks):
            scene = self.scene = DiagramScene(diagram, places, view_filter)
            scene.detach()
            scene.link_manager.set_detail(large=False, low_detail=False)
            for item in scene.nodes.values():
                item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
            scene.finish_routing()
            self._area = _pad_if_flat(scene.extent()).adjusted(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN)
        self._overlay = Overlay(scene)
        self.size = self._area.size()

    def show_snapshot(self, snapshot: Snapshot, outer_node: str | None = None) -> None:
        """Show the activity at a clock. `outer_node` is the ID of the node whose interior is drawn."""
        diagram = self.scene.diagram
        with style.export_theme(self._inks):
            if not isinstance(diagram, Interior):
                for item in self.scene.nodes.values():
                    item.exports_activity = True
                self._overlay.show_snapshot(snapshot)
            elif state := snapshot.states.get(outer_node or ""):
                self._overlay.show_levels(diagram.activations(state), diagram.clamped(state))
                self.scene.finish_routing()

    def paint(self, painter: QPainter) -> None:
        with style.export_theme(self._inks):
            self.scene.render(painter, QRectF(QPointF(), self.size), self._area)


def save_figure(figure: Figure, path: Path) -> None:
    """Write the figure in the format that the suffix names."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise file_error(path, _("A figure's name must end in .svg, .pdf or .png."))
    write_file(path, _render(figure, suffix))


def render_image(figure: Figure, scale: float) -> QImage:
    image = QImage((figure.size * scale).toSize().expandedTo(QSize(1, 1)), QImage.Format.Format_RGB32)
    image.fill(_WHITE)
    _paint(figure, image, scale)
    image.setDotsPerMeterX(round(scale * _UNITS_PER_INCH / 0.0254))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


def _pad_if_flat(area: QRectF) -> QRectF:
    short_side = min(max(area.width(), area.height()), _SMALL_FIGURE) / _MAX_FIGURE_ASPECT
    across, down = (max(0, short_side - side) / 2 for side in (area.width(), area.height()))
    return area.adjusted(-across, -down, across, down)


def _render(figure: Figure, suffix: str) -> bytes:
    area = figure.size
    scale = (
        min(_PNG_SCALE, math.sqrt(_MAX_PIXELS / (area.width() * area.height()))) if suffix == ".png" else 1
    )
    scale = min(scale, _LONGEST_SIDE[suffix] / max(area.width(), area.height()))
    size = (area * scale).toSize().expandedTo(QSize(1, 1))
    page = QRectF(0, 0, size.width(), size.height())
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix == ".png":
        QImageWriter(buffer, b"png").write(render_image(figure, scale))
    elif suffix == ".pdf":
        writer = QPdfWriter(buffer)
        writer.setResolution(_UNITS_PER_INCH)
        exact = QPageSize.SizeMatchPolicy.ExactMatch
        writer.setPageSize(QPageSize(page.size() / _UNITS_PER_INCH, QPageSize.Unit.Inch, "", exact))
        writer.setPageMargins(QMarginsF())
        _paint(figure, writer, scale)
    else:
        generator = QSvgGenerator()
        generator.setOutputDevice(buffer)
        generator.setResolution(_UNITS_PER_INCH)
        generator.setSize(size)
        generator.setViewBox(page)
        _paint(figure, generator, scale)
        # Control characters, which a name may hold, are not allowed anywhere in XML.
        return re.sub(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]", b"", buffer.data().data())
    return bytes(buffer.data().data())


def _paint(figure: Figure, device: QPaintDevice, scale: float) -> None:
    with QPainter(device) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        painter.scale(scale, scale)
        figure.paint(painter)
