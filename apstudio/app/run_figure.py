"""A figure of a run at one clock: the diagram with its activity above the activity plots."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray
from pyqtgraph.functions import ndarray_from_qimage
from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QColor, QImage, QPainter

from apstudio import theme
from apstudio.canvas import style
from apstudio.canvas.figure import DiagramFigure, draw_image
from apstudio.canvas.idle_task import Steps
from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.plots.activity.figure import ActivityFigure
from apstudio.simulation.live.snapshot import Snapshot

MAX_CLOCKS = 2000
_WIDTHS = (720, 1600)
_PLOTS_WIDTH = 900
_MAX_DIAGRAM_HEIGHT = 1000
_CAPTION_HEIGHT = 24
_FUTURE_VEIL = QColor(255, 255, 255, 225)
_PNG_FRAME_SCALE = 2


def check_recorded(clocks: Iterable[int], earliest: int, latest: int) -> None:
    """Raise `ActionError` unless a run from `earliest` to `latest` has all these clocks."""
    for clock in clocks:
        if not earliest <= clock <= latest:
            message = _("Cannot go to clock {clock}: the history reaches from clock {earliest} to {latest}.")
            raise ActionError(message.format(clock=clock, earliest=earliest, latest=latest))


def check_length(clocks: range) -> None:
    if len(clocks) > MAX_CLOCKS:
        message = _(
            "A figure takes up to {most:,} clocks, not {count:,}. Choose some with --clock FIRST:LAST."
        )
        raise ActionError(message.format(most=MAX_CLOCKS, count=len(clocks)))


class RunFigure:
    """A figure of the diagram, the activity plots or both at one clock. The plots fade out later clocks."""

    def __init__(
        self, diagram: DiagramFigure | None, plots: ActivityFigure | None, outer_key: str | None = None
    ) -> None:
        """Create the figure. If `diagram` shows the graph inside a node, `outer_key` is that node's key."""
        self._diagram, self._plots, self._outer_key = diagram, plots, outer_key
        self._clock: int | None = None
        width, self._plots_top, self._zoom = _PLOTS_WIDTH, 0, 1.0
        if diagram:
            size = diagram.size
            self._zoom = min(1, _WIDTHS[1] / size.width(), _MAX_DIAGRAM_HEIGHT / size.height())
            width = max(math.ceil(size.width() * self._zoom), _WIDTHS[0] if plots else 120)
            self._plots_top = math.ceil(size.height() * self._zoom) + _CAPTION_HEIGHT
        if plots:
            plots.draw(width)
            width = plots.width()
        self.size = QSizeF(width, self._plots_top + (plots.height() if plots else 0))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._clock = snapshot.clock
        if self._diagram:
            self._diagram.show_snapshot(snapshot, self._outer_key)

    def frames(self, snapshots: Iterable[Snapshot], for_gif: bool) -> Iterator[NDArray[np.uint8] | None]:
        """Yield the figure for each snapshot, as an RGB array of shape (height, width, 3).

        None is yielded between the steps of drawing a frame, so that the caller can pause there.
        """
        scale = 1 if for_gif else _PNG_FRAME_SCALE
        for snapshot in snapshots:
            self.show_snapshot(snapshot)
            image = (yield from draw_image(self, scale)).convertToFormat(QImage.Format.Format_RGB888)
            yield ndarray_from_qimage(image).copy()

    def paint(self, painter: QPainter) -> Steps[None]:
        if diagram := self._diagram:
            painter.save()
            painter.translate((self.size.width() - diagram.size.width() * self._zoom) // 2, 0)
            painter.scale(self._zoom, self._zoom)
            yield from diagram.paint(painter)
            painter.restore()
            box = QRectF(6, self._plots_top - _CAPTION_HEIGHT, self.size.width(), _CAPTION_HEIGHT)
            caption = _("Clock {clock}").format(clock=self._clock)
            style.draw_text(painter, box, caption, theme.LIGHT.text, bold=True)
        if plots := self._plots:
            painter.translate(0, self._plots_top)
            plots.paint(painter)
            if self._clock is not None:
                painter.fillRect(plots.area_after(self._clock), _FUTURE_VEIL)
