"""Saving the diagram on the canvas as a figure."""

from functools import partial

from apstudio.app.canvas_commands.base import CanvasFeature
from apstudio.app.commands import Command
from apstudio.app.exporting import choose_file, tell_exported, tell_failed
from apstudio.app.session import Session
from apstudio.canvas.view import Canvas
from apstudio.errors import Error
from apstudio.i18n import N_, _

FIGURE = Command(
    "file.figure",
    N_("Export the &diagram…"),
    N_("Save it as SVG, PDF or PNG."),
    "image-outline",
    ("Ctrl+Shift+E",),
    5,
)
PLAIN_FIGURE = Command(
    "file.plain_figure",
    N_("Export the diagram in &black and white…"),
    N_("Save it for print, with no colour."),
    group=5,
)

_FORMATS = {".svg": "SVG (*.svg)", ".pdf": "PDF (*.pdf)", ".png": "PNG (*.png)"}


class Figures(CanvasFeature):
    def __init__(self, session: Session, canvas: Canvas) -> None:
        super().__init__(session, canvas)
        session.commands.add(FIGURE, partial(self._export, False))
        session.commands.add(PLAIN_FIGURE, partial(self._export, True))

    def _export(self, black_and_white: bool) -> None:
        from apstudio.canvas.figure import save_figure

        session = self.session
        session.finish_typing()
        if path := choose_file(session, _("Export the diagram"), session.inside or session.name, _FORMATS):
            try:
                save_figure(
                    session.diagram, path, black_and_white, self.canvas.diagram_scene.automatic_places
                )
            except Error as error:
                tell_failed(session, path, str(error))
            else:
                tell_exported(session, path)
