"""Saving the diagram on the canvas as a figure."""

from collections.abc import Callable
from functools import partial

from apstudio.app.canvas_commands.base import CanvasCommands
from apstudio.app.services import Command, CommandRegistry, Document, FileDialogs, LiveRun
from apstudio.canvas.idle_task import Steps
from apstudio.canvas.interactive_view import Canvas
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
EXPORT_WITH_ACTIVITY = Command(
    "file.active_figure",
    N_("Export the diagram at this c&lock…"),
    N_("Save it with the activity that it shows now."),
    group=5,
)

_FORMATS = {".svg": "SVG (*.svg)", ".pdf": "PDF (*.pdf)", ".png": "PNG (*.png)"}


class FigureCommands(CanvasCommands):
    def __init__(
        self,
        document: Document,
        run: LiveRun,
        commands: CommandRegistry,
        file_dialogs: FileDialogs,
        canvas: Canvas,
    ) -> None:
        super().__init__(document, commands, canvas)
        self._run, self._file_dialogs = run, file_dialogs
        commands.add(EXPORT_FIGURE, self._export)
        commands.add(EXPORT_MONOCHROME, partial(self._export, black_and_white=True))
        commands.add(EXPORT_WITH_ACTIVITY, partial(self._export, with_activity=True))

    def _export(self, *, black_and_white: bool = False, with_activity: bool = False) -> None:
        from apstudio.canvas.figure import DiagramFigure, figure_writer

        document, file_dialogs = self._document, self._file_dialogs
        document.finish_typing()
        # The snapshot is taken first, because the run goes on behind the dialog.
        snapshot, name = self._run.snapshot, document.entered_node or document.name
        name = f"{name}-{snapshot.clock}" if with_activity else name
        if path := file_dialogs.choose_named(_("Export the diagram"), name, _FORMATS):
            try:
                scene = self.canvas.diagram_scene
                figure = DiagramFigure(
                    document.diagram, black_and_white, scene.automatic_places, scene.view_filter, routed=False
                )
            except Error as error:
                file_dialogs.report_failure(path, str(error))
                return
            if with_activity:
                figure.show_snapshot(snapshot, document.entered_key)

            def draw() -> Steps[Callable[[], None]]:
                yield from figure.route()
                return (yield from figure_writer(figure, path))

            file_dialogs.export_in_steps(path, draw())
