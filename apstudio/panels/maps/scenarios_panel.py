"""The Scenarios panel, which compares all scenarios with the baseline in a bar chart and a table."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QTabBar

from apstudio import theme
from apstudio.i18n import _
from apstudio.model.tables import unused_names
from apstudio.networks.maps import CognitiveMap
from apstudio.networks.maps.links import Clamps
from apstudio.networks.maps.what_if import SPREAD, uncertainty
from apstudio.networks.progress import Progress
from apstudio.panels.maps.analyses import describe_intervals
from apstudio.panels.maps.bar_chart import BarChart, BarSeries, ChartData
from apstudio.panels.maps.controller import MANUAL_SCENARIO, MapController
from apstudio.panels.maps.controls import create_hint_label
from apstudio.panels.maps.dialogs.chart import ChartDialog, describe_marks
from apstudio.panels.maps.pages.base import MapPage
from apstudio.panels.maps.pages.what_if import change_cells, level_cells
from apstudio.panels.maps.result_view import ResultView, named_row
from apstudio.style import named, plain_tooltip
from apstudio.widgets import check_state, hbox, stack_pages, tool_button

_MAX_LEGEND_ROWS = 6


class ScenariosPanel(MapPage):
    def __init__(self, controller: MapController) -> None:
        super().__init__(controller)
        self._hidden: set[str] = set()
        self._data = ChartData("")
        self._shown: list[str] = []
        self._legend = named(QListWidget(), "legend")
        self._legend.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._legend.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self._legend.itemChanged.connect(self._toggle_scenario)
        self.bar_chart, self.view = named(BarChart(), "bars"), ResultView("changes", controller.file_dialogs)
        self._footnote = create_hint_label("key")
        self._export = tool_button("picture", "chart-bar", _("Export a chart"), self._export_chart)
        tabs, stack = named(QTabBar(), "form"), stack_pages(self.bar_chart, self.view)
        tabs.addTab(_("Chart"))
        tabs.addTab(_("Table"))
        tabs.currentChanged.connect(stack.setCurrentIndex)
        self.lay_out(
            hbox(tabs, self._export, self.view.save_button), self._legend, (stack, 1), self._footnote
        )
        theme.changed.connect(self.invalidate)
        controller.document.opened.connect(self._hidden.clear)

    def refresh(self) -> None:
        comparison, concepts = self.controller.comparison, self.controller.cognitive_map.concepts
        if comparison is None:
            return
        ordered = sorted(comparison.scenarios.items(), key=lambda pair: pair[0] == MANUAL_SCENARIO)
        effects = {name: effect for name, effect in ordered if len(effect.run.clamped)}
        (manual_title,) = unused_names(_("Clamps by hand"), effects)
        series = {
            name: BarSeries.of_effect(name or manual_title, number, effect)
            for number, (name, effect) in enumerate(effects.items())
        }
        self._fill_legend([(each, str(effects[name].run)) for name, each in series.items()])
        self._shown = [name for name, each in series.items() if each.name not in self._hidden]
        shown = {series[name].name: effects[name] for name in self._shown}
        bars = [series[name] for name in self._shown]
        self._data = ChartData(_("Change from the baseline"), concepts, bars)
        self.bar_chart.show_data(self._data)
        columns = [level_cells(comparison.baseline), *map(change_cells, shown.values())]
        rows = list(map(named_row, concepts, *columns))
        self.view.show_rows((_("Concept"), _("Baseline"), *shown), rows)
        runs = [(_("Baseline"), comparison.baseline), *((name, each.run) for name, each in shown.items())]
        key = [describe_marks(self._data, self._data.ranked())]
        key += [f"{name}: {run}" for name, run in runs if run.period != 1][:2]
        if own := [name for name, each in shown.items() if each.baseline is not comparison.baseline]:
            text = _("Compared with the baseline of their own inference settings: {names}.")
            key.append(text.format(names=", ".join(own)))
        self._footnote.setText(" ".join(key))
        self._export.setEnabled(bool(shown))

    def _export_chart(self) -> None:
        controller = self.controller
        if controller.comparison:
            scenarios = [name or controller.manual_clamps for name in self._shown]
            # A chart of several scenarios names them in its legend.
            data = self._data.for_scenario(self._shown[0] if len(self._shown) == 1 else "")
            add_errors = partial(_with_intervals, controller.cognitive_map, scenarios, data)
            ChartDialog(controller, data, add_errors).open()

    def _fill_legend(self, series: list[tuple[BarSeries, str]]) -> None:
        with QSignalBlocker(self._legend):
            self._legend.clear()
            for each, outcome in series:
                swatch = QPixmap(12, 12)
                swatch.fill(QColor(each.colour))
                item = QListWidgetItem(QIcon(swatch), each.name, self._legend)
                item.setToolTip(plain_tooltip(f"{each.name}: {outcome}"))
                item.setCheckState(check_state(each.name not in self._hidden))
        self._legend.setVisible(bool(series))
        self._legend.setFixedHeight(min(len(series), _MAX_LEGEND_ROWS) * self._legend.sizeHintForRow(0) + 4)

    def _toggle_scenario(self, item: QListWidgetItem) -> None:
        self._hidden.symmetric_difference_update({item.text()})
        self.invalidate()


def _with_intervals(
    cognitive_map: CognitiveMap, scenarios: Sequence[Clamps | str], data: ChartData, progress: Progress
) -> ChartData:
    found = (uncertainty(cognitive_map, scenario, progress=progress) for scenario in scenarios)
    series = [
        bars._replace(errors=(each.low, each.high)) for bars, each in zip(data.series, found, strict=True)
    ]
    note = describe_intervals(None if len(cognitive_map.experts) > 1 else SPREAD)
    return data._replace(series=series, note=note)
