"""The base class of the tabs that compute a table in the background, and can save it or chart it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer

from apstudio.app.widgets import tool_button
from apstudio.i18n import _
from apstudio.networks.maps.links import Progress, ShouldContinue
from apstudio.panels.maps.controller import MapController
from apstudio.panels.maps.dialogs.chart import ChartDialog
from apstudio.panels.maps.page import MapPage, create_hint_label
from apstudio.panels.maps.result_view import ResultSet, ResultView

_PROGRESS_MS = 250


class ResultPage(MapPage):
    """A tab that computes a table in the background.

    A subclass lays out `view`, `summary` and `chart_button`, and calls `request` when it refreshes.
    """

    def __init__(self, controller: MapController, table_name: str) -> None:
        super().__init__(controller)
        self.view, self.summary = (
            ResultView(table_name, controller.file_dialogs),
            create_hint_label("summary"),
        )
        self.chart_button = tool_button("chart", "chart-bar", _("Export a chart"), self._export_chart)
        self.result = ResultSet((), [], "")
        self._request: object = None
        self._done = 0.0
        self._progress_timer = QTimer(self, interval=_PROGRESS_MS)
        self._progress_timer.timeout.connect(self._show_progress)
        controller.document.opened.connect(self._cancel)

    def request(self, key: object, work: Callable[[ShouldContinue, Progress], ResultSet]) -> None:
        """Compute `work` in the background and show its result, unless that of an equal `key` is shown."""
        if key == self._request:
            return
        self._request, self._done, tasks = key, 0.0, self.controller.tasks
        for widget in (self.view, self.view.save_button, self.chart_button):
            widget.setEnabled(False)
        self.summary.setText(_("Working…"))
        self._progress_timer.start()
        show = partial(self._on_result, key)
        # If no task is running, the window has closed, so the work stops.
        task = partial(work, lambda: self._request is key and bool(tasks), self._set_progress)
        tasks.compute(self, task, show, lambda why: show(ResultSet((), [], why)))

    def show_result(self, result: ResultSet) -> None:
        self.result = result
        self.view.setEnabled(True)
        self.view.show_result(result)
        self.summary.setText(result.summary)
        self.chart_button.setEnabled(bool(result.chart and result.chart.concepts))

    def _on_result(self, key: object, result: ResultSet) -> None:
        if key is self._request:
            self._progress_timer.stop()
            self.show_result(result)

    def _cancel(self) -> None:
        self._request = None
        self._progress_timer.stop()

    def _set_progress(self, done: float) -> None:
        self._done = done

    def _show_progress(self) -> None:
        if self._done:
            self.summary.setText(f"{_('Working…')} {self._done:.0%}")

    def _export_chart(self) -> None:
        if self.result.chart:
            ChartDialog(self.controller, self.window(), self.result.chart).open()
