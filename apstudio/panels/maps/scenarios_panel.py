"""The Scenarios panel, which compares all scenarios with the baseline in a bar chart and a table."""

import html

from PySide6.QtCore import QPoint, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QStackedWidget,
    QTabBar,
    QVBoxLayout,
)

from apstudio import theme
from apstudio.app.style import named, plain_tooltip
from apstudio.app.widgets import tool_button
from apstudio.i18n import _
from apstudio.panels.maps.bar_chart import BarChart, ScenarioSeries
from apstudio.panels.maps.controller import MANUAL_SCENARIO, MapController
from apstudio.panels.maps.page import MapPage, create_hint_label
from apstudio.panels.maps.pages.what_if import change_cells, level_cells
from apstudio.panels.maps.result_view import ResultCell, ResultRow, ResultView

_SIDE_WIDTH = 180


class ScenariosPanel(MapPage):
    def __init__(self, controller: MapController) -> None:
        super().__init__(controller)
        self._hidden: set[str] = set()
        self._shown: list[ScenarioSeries] = []
        self._legend = named(QListWidget(), "legend")
        self._legend.setFixedWidth(_SIDE_WIDTH)
        self._legend.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._legend.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self._legend.itemChanged.connect(self._toggle_scenario)
        self.bar_chart, self.view = named(BarChart(), "bars"), ResultView("changes")
        self._footnote = create_hint_label("key")
        self._export = tool_button("picture", "image-outline", _("Export a picture"), self._save_picture)
        tabs, stack = named(QTabBar(), "form"), QStackedWidget()
        for title, widget in ((_("Chart"), self.bar_chart), (_("Table"), self.view)):
            tabs.addTab(title)
            stack.addWidget(widget)
        tabs.setFixedWidth(_SIDE_WIDTH)
        tabs.currentChanged.connect(stack.setCurrentIndex)
        whole = QHBoxLayout()
        whole.addLayout(side := QVBoxLayout())
        whole.addLayout(main := QVBoxLayout(), 1)
        side.addWidget(tabs)
        side.addWidget(self._legend, 1)
        main.addWidget(stack, 1)
        main.addLayout(below := QHBoxLayout())
        below.addWidget(self._footnote, 1)
        below.addWidget(self._export)
        self.column.addLayout(whole)
        theme.changed.connect(self.invalidate)

    def refresh(self) -> None:
        comparison, concepts = self.controller.comparison, self.controller.cognitive_map.concepts
        if comparison is None:
            return
        palette = theme.current().series
        effects = sorted(comparison.scenarios.items(), key=lambda pair: pair[0] == MANUAL_SCENARIO)
        all_series = [
            ScenarioSeries(name or _("Clamps by hand"), palette[number % len(palette)], effect)
            for number, (name, effect) in enumerate(effects)
            if len(effect.run.clamped)
        ]
        self._fill_legend(all_series)
        self._shown = shown = [each for each in all_series if each.name not in self._hidden]
        self.bar_chart.show_series(concepts, shown)
        columns = [level_cells(comparison.baseline), *(change_cells(each.effect) for each in shown)]
        rows = [
            ResultRow(name, (ResultCell(name), *entries))
            for name, *entries in zip(concepts, *columns, strict=True)
        ]
        self.view.show_rows((_("Concept"), _("Baseline"), *(each.name for each in shown)), rows)
        runs = [(_("Baseline"), comparison.baseline), *((each.name, each.effect.run) for each in shown)]
        key = [_("◆ marks a clamped concept.")]
        if unsettled := [f"{name}: {run}" for name, run in runs if run.period != 1]:
            key += [_("A dashed bar is a swing, not a level."), *unsettled[:2]]
        if own := [each.name for each in shown if each.effect.baseline is not comparison.baseline]:
            key.append(
                _("Compared with the baseline of their own recipe: {names}.").format(names=", ".join(own))
            )
        self._footnote.setText(" ".join(key))
        self._footnote.setVisible(bool(shown))
        self._export.setVisible(bool(shown))

    def _save_picture(self) -> None:
        chart, colours = self.bar_chart.copy_for_export(), theme.current()
        names = " &nbsp; ".join(
            f"<span style='color: {each.colour}'>■</span>&nbsp;{html.escape(each.name)}"
            for each in self._shown
        )
        legend = QLabel(f"<p>{names}<br>{html.escape(self._footnote.text())}</p>", wordWrap=True, margin=6)
        legend.setStyleSheet(f"background: {colours.surface}; color: {colours.text}")
        legend.resize(chart.width(), legend.heightForWidth(chart.width()))
        self.controller.file_dialogs.export_picture(
            "scenarios", [(chart, QPoint()), (legend, QPoint(0, chart.height()))]
        )

    def _fill_legend(self, series: list[ScenarioSeries]) -> None:
        with QSignalBlocker(self._legend):
            self._legend.clear()
            for name, colour, effect in series:
                swatch = QPixmap(12, 12)
                swatch.fill(QColor(colour))
                item = QListWidgetItem(QIcon(swatch), name, self._legend)
                item.setToolTip(plain_tooltip(f"{name}: {effect.run}"))
                item.setCheckState(Qt.CheckState.Unchecked if name in self._hidden else Qt.CheckState.Checked)

    def _toggle_scenario(self, item: QListWidgetItem) -> None:
        self._hidden ^= {item.text()}
        self.invalidate()
