"""The What if tab, where the user clamps concepts and sees the effect on the others."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QModelIndex

from apstudio.app.dialogs import ask_name
from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import name_key, normalize_name
from apstudio.networks.maps.formatting import format_levels, format_number, format_range
from apstudio.networks.maps.what_if import Effect
from apstudio.panels.maps.controller import MANUAL_SCENARIO, MapController
from apstudio.panels.maps.controls import (
    create_hint_label,
    create_search_box,
    create_wide_combo,
    parse_typed_number,
)
from apstudio.panels.maps.pages.base import MapPage
from apstudio.panels.maps.result_view import ResultCell, ResultView, named_row, number_cell
from apstudio.plots.activity.node_lanes import RasterCell
from apstudio.widgets import hbox, set_combo_items, tool_button

if TYPE_CHECKING:
    from apstudio.networks.maps.inference import Run

_LOWER, _CLAMP, _RAISE, _LEVEL, _CHANGE = 1, 2, 3, 4, 5
_SEARCH_THRESHOLD = 15
# Tiny levels would widen the columns. Saved tables keep every digit, except in ranges.
_DECIMALS = 4


class WhatIfPage(MapPage):
    def __init__(self, controller: MapController) -> None:
        super().__init__(controller)
        self._scenario = create_wide_combo("scenario", _("Scenario"))
        self._scenario.activated.connect(lambda: controller.choose_scenario(self._scenario.currentData()))
        keep = tool_button("keep", "plus", _("Keep these clamps as a new scenario"), self._add_scenario)
        rename = tool_button("rename", "pencil-outline", _("Rename the scenario"), self._rename)
        delete = tool_button("delete", "delete-outline", _("Delete the scenario"), self._delete)
        self._scenario_buttons = rename, delete
        self._release = tool_button("release", "pin-off-outline", _("Release all"), self._release_all)
        tip = _("Take this run under the clock, to step back through it and see it in the plots")
        play = tool_button("play", "play-outline", tip, controller.play)
        self._why = tool_button(
            "why", "help-circle-outline", _("Why is the chosen concept at this level?"), self._explain_level
        )
        top = hbox(self._scenario, keep, rename, delete, self._release, play, self._why)
        self._search = create_search_box(controller.document)
        self._search.textChanged.connect(self.invalidate)
        self.view = ResultView("concepts", controller.file_dialogs)
        self.view.table.editors = {_CLAMP: self._on_clamp_edited}
        self.view.reserved_texts = {_LEVEL: "−0.0000", _CHANGE: "−0.00000"}
        self.view.clicked.connect(self._on_clicked)
        self.view.row_selected.connect(self._on_row_selected)
        self._outcome = create_hint_label("outcome")
        self.lay_out(top, self._search, (self.view, 1), hbox(self._outcome, self.view.save_button))
        self._released: dict[tuple[object, ...], float] = {}
        """The clamp that each △ or ▽ last removed, so that a click can restore an unusually large one."""
        controller.document.opened.connect(self._released.clear)

    def refresh(self) -> None:
        controller, cognitive_map = self.controller, self.controller.cognitive_map
        titles = [(_("Clamps by hand"), MANUAL_SCENARIO), *((name, name) for name in cognitive_map.scenarios)]
        set_combo_items(self._scenario, titles, controller.scenario)
        for each in self._scenario_buttons:
            each.setEnabled(controller.scenario != MANUAL_SCENARIO)
        self._release.setEnabled(bool(controller.clamps))
        self._search.setVisible(len(cognitive_map.concepts) > _SEARCH_THRESHOLD or bool(self._search.text()))
        effect = controller.comparison.scenarios[controller.scenario] if controller.comparison else None
        blank = [ResultCell("")] * len(cognitive_map.concepts)
        levels, changes = (level_cells(effect.run), change_cells(effect)) if effect else (blank, blank)
        clamps, notes, wanted = controller.clamps, cognitive_map.notes, name_key(self._search.text())
        rows = [
            named_row(name, *self._clamp_cells(name, clamps.get(name)), *result, tip=notes.get(name, ""))
            for name, *result in zip(cognitive_map.concepts, levels, changes, strict=True)
            if wanted in name_key(name)
        ]
        self.view.show_rows((_("Concept"), "", _("Clamp"), "", _("Level"), _("Change")), rows)
        self._why.setEnabled(self.view.subject is not None)
        self._show_outcome()

    def _clamp_cells(self, concept: str, level: float | None) -> tuple[ResultCell, ResultCell, ResultCell]:
        def arrow(column: int, shapes: str, tint: int) -> ResultCell:
            is_on = level == (end := self._arrow_level(concept, column, level))
            tip = _("Clamp at {level}, or release").format(level=format_number(end))
            return ResultCell(shapes[is_on], tint=tint * is_on, faint=not is_on, tip=tip)

        typed = ResultCell("", tip=_("Click to type a level")) if level is None else number_cell(level)
        return arrow(_LOWER, "▽▼", -1), typed, arrow(_RAISE, "△▲", 1)

    def _arrow_level(self, concept: str, column: int, held: float | None) -> float:
        """Return the clamp level of a concept's △ or ▽ button in `column`. `held` is its present clamp.

        The level is the end of the activation function's range, or the concept's present or earlier clamp if
        that lies beyond the end. For example, Mental Modeler's scenarios clamp at −1 although their sigmoid
        ends at 0.
        """
        furthest, end = (max, 1.0) if column == _RAISE else (min, self.controller.recipe.lowest)
        if held is not None and furthest(held, end) == held:
            return held
        return furthest(end, self._released.get(self._arrow_key(concept, column), end))

    def _arrow_key(self, concept: str, column: int) -> tuple[object, ...]:
        return self.controller.node and self.controller.node.key, self.controller.scenario, concept, column

    def _press_arrow(self, concept: str, column: int) -> None:
        held = self.controller.clamps.get(concept)
        if held is not None:
            self._released[self._arrow_key(concept, _RAISE if held > 0 else _LOWER)] = held
        level = self._arrow_level(concept, column, held)
        self._set_clamp(concept, None if held == level else level)

    def _show_outcome(self) -> None:
        controller = self.controller
        if controller.comparison is None:
            self._outcome.setText(_("Working…"))
            return
        effect = controller.comparison.scenarios[controller.scenario]
        run, baseline = effect.run, effect.baseline
        lines = [str(run)]
        if controller.recipe != controller.cognitive_map.recipe:
            text = _("This scenario has its own inference settings: {settings}.")
            lines.append(text.format(settings=controller.recipe))
        if controller.replaced_clamps:
            lines.append(_("The scenario is changed. To keep both versions, press +."))
        if not controller.clamps:
            lines.append(_("Click △ or ▽ to clamp a concept."))
        elif baseline.period != 1:
            lines.append(_("Baseline: {outcome}").format(outcome=baseline))
        self._outcome.setText(" ".join(lines))
        self._outcome.setProperty("role", "help" if run.period == baseline.period == 1 else "notice")
        self._outcome.style().polish(self._outcome)

    def _on_row_selected(self, concept: str) -> None:
        self._why.setEnabled(True)
        # Selecting on the canvas zooms in, so a click on the name selects, but one that clamps does not.
        if not self.view.currentIndex().column():
            self.controller.select_on_canvas([concept])

    def _on_clicked(self, index: QModelIndex) -> None:
        if index.column() == _CLAMP:
            self.view.edit(index)
        elif index.column() in (_LOWER, _RAISE):
            self._press_arrow(self.view.subject, index.column())

    def _on_clamp_edited(self, concept: str, text: str) -> None:
        try:
            self._set_clamp(concept, parse_typed_number(text))
        except ModelError as error:
            self.controller.edit_failed.emit(str(error))

    def _set_clamp(self, concept: str, level: float | None) -> None:
        others = {name: held for name, held in self.controller.clamps.items() if name != concept}
        self.controller.edit_failed.emit("")
        self.controller.set_clamps(others if level is None else others | {concept: level})

    def _release_all(self) -> None:
        """Unclamp all concepts by switching to an empty unsaved scenario. No saved scenario is changed."""
        self.controller.choose_scenario(MANUAL_SCENARIO)
        self.controller.set_clamps({})

    def _add_scenario(self) -> None:
        """Ask for a name, and save the current clamps as a new scenario.

        As with Save As, a saved scenario that the user had been changing gets its earlier clamps back.
        """
        controller, clamps = self.controller, self.controller.clamps
        proposed = ", ".join(f"{name} {format_number(level, signed=True)}" for name, level in clamps.items())
        if not (name := self._ask_scenario_name(_("New scenario"), proposed[:60])):
            return
        restored = {controller.scenario: before} if (before := controller.replaced_clamps) else {}
        scenarios = {**controller.cognitive_map.scenarios, **restored, name: clamps}
        recipes = dict(controller.cognitive_map.scenario_recipes)
        if controller.has_own_recipe:
            recipes[name] = controller.recipe
        if controller.replace(_("Add a scenario"), scenarios=scenarios, scenario_recipes=recipes):
            if controller.scenario == MANUAL_SCENARIO:
                controller.set_clamps({})
            controller.choose_scenario(name)

    def _rename(self) -> None:
        controller, old = self.controller, self.controller.scenario
        new = self._ask_scenario_name(_("Rename the scenario"), old, old)
        scenarios, recipes = (
            {new if name == old else name: value for name, value in each.items()}
            for each in (controller.cognitive_map.scenarios, controller.cognitive_map.scenario_recipes)
        )
        if new and controller.replace(_("Rename a scenario"), scenarios=scenarios, scenario_recipes=recipes):
            controller.choose_scenario(new)

    def _delete(self) -> None:
        scenarios = dict(self.controller.cognitive_map.scenarios)
        scenarios.pop(self.controller.scenario, None)
        self.controller.replace(_("Delete a scenario"), scenarios=scenarios)

    def _ask_scenario_name(self, title: str, proposed: str, own: str = "") -> str:
        name = normalize_name(ask_name(self, title, _("The scenario's name:"), proposed) or "")
        if name != own and name in self.controller.cognitive_map.scenarios:
            self.controller.edit_failed.emit(_("There is already a scenario “{name}”.").format(name=name))
            return ""
        return name

    def _explain_level(self) -> None:
        controller = self.controller
        if controller.node is None or self.view.subject is None:
            return
        node = controller.node.id
        concept = np.array([controller.cognitive_map.index(self.view.subject)], np.int32)
        run, explain = controller.run, controller.navigator.explanation_requested.emit
        if not (controller.is_played() and run.snapshot.clock):
            controller.play()
        run.when_idle(lambda: explain(RasterCell(node, run.snapshot.clock, concept)))


def level_cells(run: "Run") -> list[ResultCell]:
    texts = format_levels(run.final_states.round(_DECIMALS))
    return list(map(ResultCell, texts, run.final_states.mean(axis=0).tolist()))


def change_cells(effect: Effect) -> list[ResultCell]:
    """Return a cell with each concept's change from the baseline, as a range if it oscillates."""
    scale = max(np.abs(effect.least).max(initial=0), np.abs(effect.greatest).max(initial=0)) or 1
    cells = []
    for change, least, most in np.transpose([effect.change, effect.least, effect.greatest]).tolist():
        text = format_range(round(least, _DECIMALS), round(most, _DECIMALS), signed=True)
        cells.append(ResultCell(text, change, (min(least, 0) / scale, max(most, 0) / scale)))
    for concept in effect.run.clamped:
        cells[concept] = ResultCell(_("clamped"), faint=True)
    return cells
