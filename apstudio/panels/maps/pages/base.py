"""The base classes of the panels and tabs that show a cognitive map."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from apstudio.app.services.latest_task import LatestTask
from apstudio.i18n import _
from apstudio.networks.progress import Progress
from apstudio.panels.maps.controller import MapController
from apstudio.panels.maps.controls import create_hint_label
from apstudio.panels.maps.dialogs.chart import ChartDialog
from apstudio.panels.maps.result_view import ResultSet, ResultView
from apstudio.widgets import LayoutPart, tool_button, vbox


class MapPage(QWidget):
    """A widget that refreshes lazily: only while visible, and once for a burst of changes."""

    def __init__(self, controller: MapController) -> None:
        super().__init__()
        self.controller = controller
        self._stale = True
        self._refresh_timer = QTimer(self, singleShot=True)
        self._refresh_timer.timeout.connect(self._refresh_if_stale)
        controller.changed.connect(self.invalidate)
        controller.comparison_ready.connect(self.invalidate)
        # A click that is already queued must not meet the controls of the previous map.
        controller.concepts_changed.connect(self._refresh_if_stale)

    def refresh(self) -> None:
        raise NotImplementedError

    def invalidate(self) -> None:
        self._stale = True
        self._refresh_timer.start()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh_if_stale()

    def lay_out(self, *parts: LayoutPart) -> None:
        self.setLayout(vbox(*parts, spacing=4, margins=(4, 4, 4, 2)))

    def _refresh_if_stale(self) -> None:
        if self._stale and self.isVisible():
            self._stale = False
            self.refresh()


class ResultPage(MapPage):
    """A tab that computes a table in the background.

    A subclass lays out `view`, `summary` and `chart_button`, and calls `request` when it refreshes.
    """

    def __init__(self, controller: MapController, table_name: str) -> None:
        super().__init__(controller)
        self.view = ResultView(table_name, controller.file_dialogs)
        self.summary = create_hint_label("summary")
        self.chart_button = tool_button("chart", "chart-bar", _("Export a chart"), self._export_chart)
        self.result, self._scenario = ResultSet((), [], ""), ""
        self._task = LatestTask(self, controller.tasks, controller.document)
        self._task.progressed.connect(self._show_progress)

    def request(self, listing: Callable[..., ResultSet], *options: object, runs_map: bool = False) -> None:
        """Call `listing(map, *options)` in the background and show the table that it returns.

        Nothing is done if the same request was already made. `runs_map` says that `listing` runs inference,
        so it waits for the compiled kernels and takes a progress callback as its last argument.
        """
        controller = self.controller
        self._scenario = controller.scenario if runs_map else ""
        if (key := (listing, options, *controller.inputs)) == self._task.key:
            return
        for widget in (self.view, self.view.save_button, self.chart_button):
            widget.setEnabled(False)
        self.summary.setText(_("Working…"))
        self._task.cancel()
        cognitive_map = controller.cognitive_map.for_scenario(controller.scenario)

        def work(progress: Progress) -> ResultSet:
            return listing(cognitive_map, *options, *([progress] if runs_map else []))

        # Until the scenarios have run, the kernels may still be compiling.
        if controller.comparison or not runs_map:
            self._task.start(
                work, self.show_result, lambda why: self.show_result(ResultSet((), [], why)), key
            )

    def show_result(self, result: ResultSet) -> None:
        self.result = result
        self.view.setEnabled(True)
        self.view.show_result(result)
        self.summary.setText(result.summary)
        self.chart_button.setEnabled(bool(result.chart and result.chart.concepts))

    def _show_progress(self, done: float) -> None:
        if done:
            self.summary.setText(f"{_('Working…')} {done:.0%}")

    def _export_chart(self) -> None:
        if self.result.chart:
            ChartDialog(self.controller, self.result.chart.for_scenario(self._scenario)).open()
