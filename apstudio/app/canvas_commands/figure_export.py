"""Saving the diagram on the canvas as a figure."""

from functools import partial

from apstudio.app.canvas_commands.base import CanvasCommands
from apstudio.app.services import Command, CommandRegistry, Document, FileDialogs
from apstudio.canvas.view import Canvas
from apstudio.errors import Error
from apstudio.i18n import N_, _

EXPORT_FIGURE = Command(
    "file.figure",
    N_("Export the &diagram…"),
    N_("Save it as SVG, PDF or PNG."),
    "image-outline",
    ("Ctrl+Shift+E",),
    5,
)
EXPORT_MONOCHROME = Command(
    "file.plain_figure",
    N_("Export the diagram in &black and white…"),
    N_("Save it for print, with no colour."),
    group=5,
)

_FORMATS = {".svg": "SVG (*.svg)", ".pdf": "PDF (*.pdf)", ".png": "PNG (*.png)"}


class FigureCommands(CanvasCommands):
    def __init__(
        self, document: Document, commands: CommandRegistry, file_dialogs: FileDialogs, canvas: Canvas
    ) -> None:
        super().__init__(document, commands, canvas)
        self._file_dialogs = file_dialogs
        commands.add(EXPORT_FIGURE, partial(self._export, False))
        commands.add(EXPORT_MONOCHROME, partial(self._export, True))

    def _export(self, black_and_white: bool) -> None:
        from apstudio.canvas.figure import save_figure

        document, file_dialogs = self._document, self._file_dialogs
        document.finish_typing()
        if path := file_dialogs.choose_named(
            _("Export the diagram"), document.entered_node or document.name, _FORMATS
        ):
            try:
                save_figure(
                    document.diagram, path, black_and_white, self.canvas.diagram_scene.automatic_places
                )
            except Error as error:
                file_dialogs.report_failure(path, str(error))
            else:
                file_dialogs.report_success(path)
