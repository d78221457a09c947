"""The base class of the tabs that compute a table in the background, and can save it or chart it."""

from collections.abc import Callable

from apstudio.app.services.latest_task import LatestTask
from apstudio.i18n import _
from apstudio.networks.progress import Progress
from apstudio.panels.maps.controller import MapController
from apstudio.panels.maps.controls import MapPage, create_hint_label
from apstudio.panels.maps.dialogs.chart import ChartDialog
from apstudio.panels.maps.result_view import ResultSet, ResultView
from apstudio.widgets import tool_button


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
        self._task.progressed.connect(lambda done: self.summary.setText(f"{_('Working…')} {done:.0%}"))

    def request(self, listing: Callable[..., ResultSet], *options: object, runs_map: bool = False) -> None:
        """Compute `listing(map, *options)` in the background and show it, unless it is already shown.

        With `runs_map`, the work waits until the map can be run, and also gets a progress callback.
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

    def _export_chart(self) -> None:
        if self.result.chart:
            ChartDialog(self.controller, self.result.chart.for_scenario(self._scenario)).open()
