"""Exporting the diagram as an SVG, PDF or PNG figure, in colour or in black and white."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem

from apstudio import theme
from apstudio.canvas import style
from apstudio.canvas.idle_task import Steps, run_to_end
from apstudio.canvas.items.link import LinkItem
from apstudio.canvas.scene.overlay import Overlay
from apstudio.canvas.scene.scene import DiagramScene, ViewFilter
from apstudio.errors import ModelError
from apstudio.formats.files import file_error, write_file
from apstudio.i18n import _
from apstudio.model.arranging.layout import Point
from apstudio.model.diagram import Diagram
from apstudio.plots.image_export import encode_png, svg_bytes, svg_generator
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
# A small figure, such as a row of three nodes, is padded if its long side over its short side exceeds this.
_MAX_FIGURE_ASPECT = 2.9
_SMALL_FIGURE = 1000
_UNITS_PER_INCH = 96
_PNG_SCALE = 3
_MAX_PIXELS = 60e6
_STRIP_PIXELS = 750_000
# Qt paints no image wider than 32,767 pixels, and readers of PDF take no page over 200 inches.
_LONGEST_SIDE = {".png": 30_000, ".pdf": 200 * _UNITS_PER_INCH, ".svg": math.inf}


class Figure(Protocol):
    size: QSizeF

    def paint(self, painter: QPainter) -> Steps[None]:
        """Paint the figure at the painter's origin, yielding between parts so that the caller can pause."""


class DiagramFigure:
    """The diagram as it is exported: on white, and without activity until a snapshot is shown."""

    def __init__(
        self,
        diagram: Diagram,
        black_and_white: bool = False,
        places: Mapping[str, Point] | None = None,
        view_filter: ViewFilter | None = None,
        routed: bool = True,
    ) -> None:
        """Create a figure of the diagram. `places` has positions for the nodes that do not store their own.

        If `routed` is false, the slow routing of links is left to the caller, who must run `route` before
        reading `size`.
        """
        if not (diagram.graph or diagram.annotations.notes):
            raise ModelError(_("The diagram is empty, so there is nothing to draw."))
        self._theme = _BLACK_AND_WHITE if black_and_white else _COLOUR
        with style.export_theme(self._theme):
            scene = self.scene = DiagramScene(diagram, places, view_filter)
            scene.detach()
            scene.link_manager.set_large(False)
        self._overlay, self._area = Overlay(scene), QRectF()
        if routed:
            run_to_end(self.route())

    def route(self) -> Steps[None]:
        """Route the links and place their labels, yielding between steps. Afterwards `size` is set."""
        routing = self.scene.link_manager.routing
        while routing.running:
            with style.export_theme(self._theme):
                routing.run_slice()
            yield
        if self._area.isNull():
            with style.export_theme(self._theme):
                self._area = _pad_if_flat(self.scene.extent()).adjusted(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN)
            self.size = self._area.size()

    def show_snapshot(self, snapshot: Snapshot, outer_key: str | None = None) -> None:
        """Draw a simulation's activity. For a diagram inside a node, `outer_key` is that node's key."""
        for item in self.scene.nodes.values():
            item.exports_activity = True
        with style.export_theme(self._theme):
            self._overlay.show_snapshot(snapshot, outer_key)

    def paint(self, painter: QPainter) -> Steps[None]:
        """Paint one item in each step. `QGraphicsScene.render` would paint them all in one long call."""
        yield from self.route()
        option = QStyleOptionGraphicsItem()
        option.exposedRect = self._area
        items = [item for item in self.scene.items(Qt.SortOrder.AscendingOrder) if item.isVisible()]
        for item in items:
            with self._painting(painter, item):
                item.paint(painter, option)
            yield
        for link in (item for item in items if isinstance(item, LinkItem)):
            with self._painting(painter, link):
                link.draw_marks(painter, link.colour())
            yield

    @contextmanager
    def _painting(self, painter: QPainter, item: QGraphicsItem) -> Iterator[None]:
        painter.save()
        painter.translate(item.pos() - self._area.topLeft())
        with style.export_theme(self._theme):
            yield
        painter.restore()


def save_figure(figure: Figure, path: Path) -> None:
    run_to_end(figure_writer(figure, path))()


def figure_writer(figure: Figure, path: Path) -> Steps[Callable[[], None]]:
    """Draw the figure in memory, yielding between steps, and return a function that saves it to `path`.

    Drawing needs the GUI thread, but the returned function can run on any thread.
    """
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise file_error(path, _("A figure's name must end in .svg, .pdf or .png."))
    width, height = figure.size.width(), figure.size.height()
    scale = min(_PNG_SCALE, math.sqrt(_MAX_PIXELS / (width * height))) if suffix == ".png" else 1
    scale = min(scale, _LONGEST_SIDE[suffix] / max(width, height))
    if suffix == ".png":
        image = yield from draw_image(figure, scale)
        return lambda: write_file(path, encode_png(image))
    data = yield from _draw_vectors(figure, suffix, scale)
    return lambda: write_file(path, data)


def draw_image(figure: Figure, scale: float) -> Steps[QImage]:
    image = QImage((figure.size * scale).toSize().expandedTo(QSize(1, 1)), QImage.Format.Format_RGB32)
    rows = math.ceil(_STRIP_PIXELS / image.width())
    # Even filling a large image takes too long for one step.
    for top in range(0, image.height(), rows):
        with QPainter(image) as painter:
            painter.fillRect(0, top, image.width(), rows, _WHITE)
        yield
    yield from _paint(figure, image, scale)
    image.setDotsPerMeterX(round(scale * _UNITS_PER_INCH / 0.0254))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


def _pad_if_flat(area: QRectF) -> QRectF:
    short_side = min(max(area.width(), area.height()), _SMALL_FIGURE) / _MAX_FIGURE_ASPECT
    across, down = (max(0, short_side - side) / 2 for side in (area.width(), area.height()))
    return area.adjusted(-across, -down, across, down)


def _draw_vectors(figure: Figure, suffix: str, scale: float) -> Steps[bytes]:
    size = (figure.size * scale).toSize().expandedTo(QSize(1, 1))
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix == ".pdf":
        writer = QPdfWriter(buffer)
        writer.setResolution(_UNITS_PER_INCH)
        exact = QPageSize.SizeMatchPolicy.ExactMatch
        writer.setPageSize(QPageSize(QSizeF(size) / _UNITS_PER_INCH, QPageSize.Unit.Inch, "", exact))
        writer.setPageMargins(QMarginsF())
        yield from _paint(figure, writer, scale)
        return bytes(buffer.data().data())
    yield from _paint(figure, svg_generator(buffer, size, _UNITS_PER_INCH), scale)
    return svg_bytes(buffer)


def _paint(figure: Figure, device: QPaintDevice, scale: float) -> Steps[None]:
    with QPainter(device) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        painter.scale(scale, scale)
        if not isinstance(device, QImage):
            painter.fillRect(QRectF(QPointF(), figure.size), _WHITE)
        yield from figure.paint(painter)
