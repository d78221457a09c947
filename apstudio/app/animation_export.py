"""Exports a range of the run's clocks (time steps) as an animated GIF or as numbered frames."""

from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from queue import Empty, Queue
from threading import Event
from time import perf_counter
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QProgressDialog,
    QSpinBox,
    QWidget,
)

from apstudio.app import dialogs
from apstudio.app.run_figure import MAX_CLOCKS, RunFigure
from apstudio.app.services import BackgroundTasks, Document, FileDialogs, LiveRun, Notifier
from apstudio.canvas.figure import DiagramFigure
from apstudio.canvas.interactive_view import Canvas
from apstudio.errors import Error
from apstudio.i18n import N_, _
from apstudio.plots.activity.figure import ActivityFigure, LaneSpec, figure_request
from apstudio.simulation.live.snapshot import Snapshot, Trace, read_snapshots, read_trace

if TYPE_CHECKING:
    from apstudio.formats.animation import Pixels

_FORMATS = {".gif": N_("Animated GIF (*.gif)"), ".png": N_("Numbered PNG frames (*.png)")}
_FRAMES_AHEAD = 2
_PAUSE_MS = 5
_SLICE_SECONDS = 0.03
_WRITER_TIMEOUT_SECONDS = 0.1


class AnimationDialog(QDialog):
    def __init__(self, history: range, in_view: range, has_plots: bool, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Export an animation"))
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("x" * 48))
        self._history = history
        self.first = QSpinBox(minimum=history[0], maximum=history[-1], value=in_view[0])
        self.last = QSpinBox(minimum=history[0], maximum=history[-1], value=in_view[-1])
        self.fps = QSpinBox(minimum=1, maximum=50, value=4)
        self.plots = QCheckBox(_("With the activity plots"))
        self.plots.setChecked(has_plots)
        self.plots.setEnabled(has_plots)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel, self
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow(_("From clock"), self.first)
        form.addRow(_("To clock"), self.last)
        form.addRow(_("Clocks a second"), self.fps)
        form.addRow(self.plots)
        form.addRow(buttons)
        self.first.valueChanged.connect(self._limit_last)
        self._limit_last(self.first.value())

    @property
    def clocks(self) -> range:
        return range(self.first.value(), self.last.value() + 1)

    def _limit_last(self, first: int) -> None:
        self.last.setRange(first, min(first + MAX_CLOCKS - 1, self._history[-1]))


class _AnimationProgress(QProgressDialog):
    """A progress dialog that draws frames between events, and queues them for the thread that writes."""

    def __init__(self, count: int, parent: QWidget) -> None:
        super().__init__(_("Writing the animation…"), _("Cancel"), 0, count, parent)
        # The dialog is modal, so that nothing changes the diagram or the history meanwhile.
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setAutoReset(False)
        self.stopped = Event()
        self._count, self._drawn = count, 0
        self._queue: Queue[Pixels] = Queue(_FRAMES_AHEAD)
        self._frames: Iterator[Pixels | None] = iter(())
        self._timer = QTimer(self, interval=_PAUSE_MS)
        self._timer.timeout.connect(self._draw_next)
        self.canceled.connect(self.finish)

    def start(self, frames: Iterator["Pixels | None"]) -> None:
        self._frames = frames
        self._timer.start()

    def finish(self) -> None:
        self.stopped.set()
        self._timer.stop()
        self._frames = iter(())
        self.hide()

    def drawn_frames(self) -> Iterator["Pixels"]:
        """Yield each frame once it is drawn, or raise `CancelledError`. The writing thread calls this."""
        left = self._count
        while left:
            if self.stopped.is_set():
                raise CancelledError
            with suppress(Empty):
                yield self._queue.get(timeout=_WRITER_TIMEOUT_SECONDS)
                left -= 1

    def _draw_next(self) -> None:
        deadline = perf_counter() + _SLICE_SECONDS
        for frame in () if self._queue.full() else self._frames:
            if frame is not None:
                self._queue.put(frame)
                self._drawn += 1
                self.setValue(self._drawn)
            if frame is not None or perf_counter() > deadline:
                return


class AnimationExporter:
    def __init__(
        self,
        document: Document,
        run: LiveRun,
        tasks: BackgroundTasks,
        file_dialogs: FileDialogs,
        notifier: Notifier,
        canvas: Canvas,
        window: QWidget,
    ) -> None:
        self._document, self._run, self._tasks, self._notifier = document, run, tasks, notifier
        self._file_dialogs, self._canvas, self._window = file_dialogs, canvas, window

    def export(self, lanes: Sequence[LaneSpec], in_view: range, signals: bool) -> None:
        """Pause the run, ask for a range of clocks and a file, and write an animation of the diagram.

        `lanes` are the plots to draw under it, `in_view` is the proposed range, and `signals` adds the plot
        of control signals.
        """
        self._document.finish_typing()
        self._run.pause()
        self._run.when_idle(lambda: self._ask(lanes, in_view, signals))

    def _ask(self, lanes: Sequence[LaneSpec], in_view: range, signals: bool) -> None:
        history = range(self._run.snapshot.earliest, self._run.snapshot.latest + 1)
        if len(history) < 2:
            self._notifier.status.emit(_("Run some clocks first: an animation has a frame for each."))
            return
        dialog = AnimationDialog(history, in_view, bool(lanes), self._window)
        accepted = dialog.exec()
        clocks, fps, lanes = dialog.clocks, dialog.fps.value(), lanes if dialog.plots.isChecked() else ()
        dialog.deleteLater()
        if accepted and (path := self._choose_path(clocks)):
            self._write(path, clocks, fps, lanes, signals)

    def _choose_path(self, clocks: range) -> Path | None:
        from apstudio.formats.animation import frame_paths

        path = self._file_dialogs.choose_export(_("Export an animation"), _("run"), _FORMATS)
        if path is None or path.suffix.lower() == ".gif":
            return path
        if path.suffix.lower() not in _FORMATS:
            self._file_dialogs.report_failure(path, _("An animation's name must end in .gif or .png."))
            return None
        if existing := next(filter(Path.exists, frame_paths(path, clocks)), None):
            details = _("“{name}” already exists.").format(name=existing.name)
            if not dialogs.confirm(self._window, _("Replace the frames?"), details, _("&Overwrite")):
                return None
        return path

    def _write(self, path: Path, clocks: range, fps: int, lanes: Sequence[LaneSpec], signals: bool) -> None:
        from apstudio.formats.animation import frame_paths, write_animation

        document, scene = self._document, self._canvas.diagram_scene
        try:
            diagram = DiagramFigure(
                scene.diagram, False, scene.automatic_places, scene.view_filter, routed=False
            )
        except Error as error:
            self._file_dialogs.report_failure(path, str(error))
            return
        is_gif, request = path.suffix.lower() == ".gif", figure_request(lanes, clocks, signals)
        progress = _AnimationProgress(len(clocks), self._window)

        def finish(written: bool = False, failure: str = "") -> None:
            progress.finish()
            progress.deleteLater()
            if written:
                self._file_dialogs.report_success(path if is_gif else frame_paths(path, clocks)[0])
            elif failure:
                self._file_dialogs.report_failure(path, failure)

        def fail(reason: str) -> None:
            finish(failure=reason)

        def write() -> bool:
            with suppress(CancelledError):
                write_animation(path, progress.drawn_frames(), clocks, fps)
                return True
            return False

        def frames(snapshots: list[Snapshot], trace: Trace) -> Iterator["Pixels | None"]:
            yield from diagram.route()
            plots = ActivityFigure(document.project, lanes, trace, clocks) if lanes else None
            yield from RunFigure(diagram, plots, document.entered_key).frames(snapshots, is_gif)

        def draw(recorded: tuple[list[Snapshot], Trace]) -> None:
            progress.start(frames(*recorded))
            self._tasks.compute(progress, write, finish, fail)

        progress.show()
        self._run.ask(self, lambda sim: (read_snapshots(sim, clocks), read_trace(sim, request)), draw, fail)
