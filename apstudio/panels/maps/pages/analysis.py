"""The Analysis tab: metrics, loops, levers, uncertainty, goal seeking, pulses and consonance."""

from functools import partial
from itertools import pairwise
from typing import Any

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QSpinBox, QWidget

from apstudio.errors import ModelError
from apstudio.i18n import N_, _
from apstudio.networks.maps import CognitiveMap
from apstudio.networks.maps.cognitive_map import name_key, natural_key
from apstudio.networks.maps.structure import FeedbackLoop, metrics
from apstudio.panels.maps import analyses
from apstudio.panels.maps.controller import MANUAL_SCENARIO, MapController
from apstudio.panels.maps.controls import (
    create_search_box,
    create_spread_box,
    create_wide_combo,
    parse_typed_number,
)
from apstudio.panels.maps.pages.base import MapPage, ResultPage
from apstudio.panels.maps.result_view import ResultCell, ResultSet, ResultView, named_row, number_cell
from apstudio.style import named
from apstudio.widgets import hbox, set_combo_items, tool_button, vbox

_ANALYSES = {
    "metrics": N_("Metrics"),
    "loops": N_("Feedback loops"),
    "influence": N_("Levers"),
    "confidence": N_("Uncertainty"),
    "goals": N_("Goal seeking"),
    "pulse": N_("Pulse"),
    "consonance": N_("Consonance"),
}
_GOAL, _LEVER, _FROM, _TO = 1, 2, 3, 4


class GoalsEditor(MapPage):
    """The table of goal seeking: the wanted levels, and the concepts (levers) that may be clamped."""

    changed = Signal()

    def __init__(self, controller: MapController) -> None:
        super().__init__(controller)
        self._goals: dict[str, float] = {}
        self._bounds: dict[str, dict[int, float]] = {}
        """The lowest and highest clamp that were typed for each lever concept, by column."""
        self._search, self._view = create_search_box(controller.document), ResultView("goals")
        self._search.textChanged.connect(self.invalidate)
        self._view.table.editors = {column: partial(self._on_typed, column) for column in (_GOAL, _FROM, _TO)}
        self._view.clicked.connect(self._on_clicked)
        self.setLayout(vbox(self._search, self._view, spacing=4))
        controller.document.opened.connect(self._goals.clear)
        controller.document.opened.connect(self._bounds.clear)

    @property
    def goals(self) -> dict[str, float]:
        concepts = set(self.controller.cognitive_map.concepts)
        return {name: level for name, level in self._goals.items() if name in concepts}

    @property
    def levers(self) -> dict[str, tuple[float, float]]:
        """The (lowest, highest) clamp of each ticked concept, by default the activation function's range."""
        shown = self.controller.cognitive_map
        concepts, lowest = set(shown.concepts), shown.recipe.lowest
        return {
            name: (typed.get(_FROM, lowest), typed.get(_TO, 1))
            for name, typed in self._bounds.items()
            if name in concepts
        }

    def refresh(self) -> None:
        goals, levers, wanted = self.goals, self.levers, name_key(self._search.text())
        no_goal = ResultCell("…", tip=_("Click to type a level"), faint=True)
        tip = _("Whether the plan may clamp this concept")
        rows = [
            named_row(
                name,
                number_cell(goals[name]) if name in goals else no_goal,
                ResultCell("☑", 1, tip=tip) if name in levers else ResultCell("☐", 0, tip=tip),
                *(map(number_cell, levers[name]) if name in levers else [ResultCell("")] * 2),
            )
            for name in self.controller.cognitive_map.concepts
            if wanted in name_key(name)
        ]
        self._view.show_rows((_("Concept"), _("Goal"), _("Lever"), _("Lowest"), _("Highest")), rows)

    def _on_clicked(self, index: QModelIndex) -> None:
        if index.column() == _LEVER:
            if self._bounds.pop(self._view.subject, None) is None:
                self._bounds[self._view.subject] = {}
            self._notify_changed()
        elif index.column():
            self._view.edit(index)

    def _on_typed(self, column: int, concept: str, text: str) -> None:
        try:
            number = parse_typed_number(text)
        except ModelError as error:
            self.controller.edit_failed.emit(str(error))
            return
        values: dict[Any, float] = self._goals if column == _GOAL else self._bounds.setdefault(concept, {})
        key = concept if column == _GOAL else column
        if number is None:
            values.pop(key, None)
        else:
            values[key] = number
        self._notify_changed()

    def _notify_changed(self) -> None:
        self.controller.edit_failed.emit("")
        self.invalidate()
        self.changed.emit()


class AnalysisPage(ResultPage):
    def __init__(self, controller: MapController) -> None:
        super().__init__(controller, "findings")
        self._kind = create_wide_combo("analysis", _("Analysis"), _ANALYSES)
        self._target = create_wide_combo("target", _("Concept"))
        self._direction = create_wide_combo("direction", _("Which paths to follow"))
        set_combo_items(self._direction, [(_("Paths from"), False), (_("Paths to"), True)])
        self._source = create_wide_combo("source", _("What is uncertain"))
        self._spread = create_spread_box()
        self._steps = named(QSpinBox(minimum=1, maximum=200, value=10, prefix=_("Steps: ")), "steps")
        self._goals = GoalsEditor(controller)
        self._try = tool_button(
            "try_plan", "pin-outline", _("Make this plan the clamps by hand"), self._try_plan, _("Apply")
        )
        top = hbox(self._kind, self._try, self.chart_button, self.view.save_button)
        options = hbox(self._direction, self._target, self._steps, self._source, self._spread)
        self.lay_out(top, options, (self._goals, 3), (self.view, 2), self.summary)
        for combo in (self._kind, self._target, self._direction, self._source):
            combo.activated.connect(self.invalidate)
        for signal in (self._spread.valueChanged, self._steps.valueChanged, self._goals.changed):
            signal.connect(self.invalidate)
        self.view.row_selected.connect(self._on_row_selected)
        # Unused controls are hidden at once, or they would widen the panel until the tab is first shown.
        self._show_controls(CognitiveMap(), self._kind.currentData())

    def refresh(self) -> None:
        self._show_controls(self.controller.cognitive_map, kind := self._kind.currentData())
        clamps, target = self.controller.clamps, self._target.currentData()
        match kind:
            case "metrics":
                self.request(analyses.list_metrics)
            case "loops":
                self.request(analyses.list_loops)
            case "influence":
                self.controller.lever_target = target
                self.request(analyses.list_levers, target, clamps, runs_map=True)
            case "confidence":
                spread = self._spread.value() / 100 if self._source.currentData() == "weights" else None
                self.request(analyses.list_uncertainty, clamps, spread, runs_map=True)
            case "goals":
                # A plan is applied as clamps by hand, which run by the map's settings and not a scenario's.
                recipe = self.controller.cognitive_map.recipe
                self.request(analyses.list_plan, recipe, self._goals.goals, self._goals.levers, runs_map=True)
            case "pulse":
                self.request(analyses.list_pulse, target, self._steps.value())
            case "consonance":
                self.request(analyses.list_consonance, target, self._direction.currentData())

    def show_result(self, result: ResultSet) -> None:
        super().show_result(result)
        self._try.setEnabled(bool(result.rows))

    def _show_controls(self, cognitive_map: CognitiveMap, kind: str) -> None:
        concepts = cognitive_map.concepts
        central = concepts[metrics(cognitive_map).in_degree.argmax()] if concepts else None
        names = ((name, name) for name in sorted(concepts, key=natural_key))
        set_combo_items(self._target, names, self._target.currentData(), central)
        sources = [(_("Resample the experts"), "experts"), (_("Vary the weights"), "weights")]
        sources = sources[len(cognitive_map.experts) < 2 :]
        kept = self._source.currentData() if self._source.count() == len(sources) else None
        set_combo_items(self._source, sources, kept)
        shown: dict[QWidget, bool] = {
            self._target: kind in ("influence", "pulse", "consonance"),
            self._direction: kind == "consonance",
            self._steps: kind == "pulse",
            self._source: kind == "confidence",
            self._spread: kind == "confidence" and self._source.currentData() == "weights",
            self._goals: kind == "goals",
            self._try: kind == "goals",
            self.chart_button: kind not in ("goals", "loops"),
        }
        for widget, is_shown in shown.items():
            widget.setVisible(is_shown)

    def _try_plan(self) -> None:
        if self.view.isEnabled():
            levels = {row.subject: row.cells[1].number for row in self.result.rows}
            self.controller.choose_scenario(MANUAL_SCENARIO)
            self.controller.set_clamps({name: level for name, level in levels.items() if level is not None})
            self.controller.what_if_requested.emit()

    def _on_row_selected(self, subject: str | FeedbackLoop) -> None:
        if isinstance(subject, FeedbackLoop):
            names = subject.concepts
            self.controller.select_on_canvas(names, pairwise((*names, names[0])))
        else:
            self.controller.select_on_canvas([subject])
