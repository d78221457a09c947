"""The What if tab, where the user clamps concepts and sees the effect on the others."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QInputDialog

from apstudio.app.widgets import set_combo_items, tool_button
from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.networks.maps import CognitiveMap
from apstudio.networks.maps.formatting import format_levels, format_number, format_range
from apstudio.networks.maps.names import name_key, normalize_name
from apstudio.networks.maps.what_if import Effect
from apstudio.panels.maps.controller import MANUAL_SCENARIO, MapController
from apstudio.panels.maps.page import (
    MapPage,
    create_hint_label,
    create_search_box,
    create_wide_combo,
    parse_typed_number,
)
from apstudio.panels.maps.result_view import ResultCell, ResultRow, ResultView, number_cell
from apstudio.plots.activity.node_lanes import RasterCell

if TYPE_CHECKING:
    from apstudio.networks.maps.inference import Run

_LOWER, _CLAMP, _RAISE, _LEVEL, _CHANGE = 1, 2, 3, 4, 5
_SEARCH_THRESHOLD = 15
# Tiny levels would widen the columns. Saved tables keep every digit.
_DECIMALS = 4


class WhatIfPage(MapPage):
    def __init__(self, controller: MapController) -> None:
        super().__init__(controller)
        self._scenario = create_wide_combo("scenario", _("Scenario"))
        self._scenario.activated.connect(lambda: controller.choose_scenario(self._scenario.currentData()))
        keep = tool_button("keep", "plus", _("Keep these clamps as a new scenario"), self._add_scenario)
        self._rename = tool_button(
            "rename", "pencil-outline", _("Rename the scenario"), self._rename_scenario
        )
        self._delete = tool_button(
            "delete", "delete-outline", _("Delete the scenario"), self._delete_scenario
        )
        self._release = tool_button("release", "pin-off-outline", _("Release all"), self._release_all)
        tip = _("Take this run under the clock, to step back through it and see it in the plots")
        play = tool_button("play", "play-outline", tip, controller.play)
        self._why = tool_button(
            "why", "help-circle-outline", _("Why is the chosen concept at this level?"), self._explain_level
        )
        self.add_row(self._scenario, keep, self._rename, self._delete, self._release, play, self._why)
        self._search = create_search_box(controller.document)
        self._search.textChanged.connect(self.invalidate)
        self.view = ResultView("concepts", controller.file_dialogs)
        self.view.set_editors({_CLAMP: self._on_clamp_edited})
        self.view.reserved_texts = {_LEVEL: "−0.0000", _CHANGE: "−0.00000"}
        self.view.clicked.connect(self._on_clicked)
        self.view.row_selected.connect(self._on_row_selected)
        self._outcome = create_hint_label("outcome")
        self.column.addWidget(self._search)
        self.column.addWidget(self.view, 1)
        self.add_row(self._outcome, self.view.save_button)
        # Remember the clamps that the up and down buttons removed, so that one outside the usual range can be
        # restored.
        self._released: dict[tuple[object, ...], float] = {}
        controller.document.opened.connect(self._released.clear)

    def refresh(self) -> None:
        controller, cognitive_map = self.controller, self.controller.cognitive_map
        titles = [(_("Clamps by hand"), MANUAL_SCENARIO), *((name, name) for name in cognitive_map.scenarios)]
        set_combo_items(self._scenario, titles, controller.scenario)
        for each in (self._rename, self._delete):
            each.setEnabled(controller.scenario != MANUAL_SCENARIO)
        self._release.setEnabled(bool(controller.clamps))
        self._search.setVisible(len(cognitive_map.concepts) > _SEARCH_THRESHOLD or bool(self._search.text()))
        effect = controller.comparison.scenarios[controller.scenario] if controller.comparison else None
        blank = [ResultCell("")] * len(cognitive_map.concepts)
        levels, changes = (level_cells(effect.run), change_cells(effect)) if effect else (blank, blank)
        clamps, wanted = controller.clamps, name_key(self._search.text())
        rows = [
            ResultRow(
                name,
                (
                    ResultCell(name, tip=cognitive_map.notes.get(name, "")),
                    *self._clamp_cells(name, clamps.get(name)),
                    *result,
                ),
            )
            for name, *result in zip(cognitive_map.concepts, levels, changes, strict=True)
            if not wanted or wanted in name_key(name)
        ]
        self.view.show_rows((_("Concept"), "", _("Clamp"), "", _("Level"), _("Change")), rows)
        self._why.setEnabled(self.view.subject is not None)
        self._show_outcome()

    def _clamp_cells(self, concept: str, level: float | None) -> tuple[ResultCell, ResultCell, ResultCell]:
        low, high = (self._arrow_level(concept, column, level) for column in (_LOWER, _RAISE))
        tip = _("Clamp at {level}, or release")
        down, up = level == low, level == high
        return (
            ResultCell(
                "▼" if down else "▽", tint=-down, faint=not down, tip=tip.format(level=format_number(low))
            ),
            ResultCell("", tip=_("Click to type a level")) if level is None else number_cell(level),
            ResultCell("▲" if up else "△", tint=up, faint=not up, tip=tip.format(level=format_number(high))),
        )

    def _arrow_level(self, concept: str, column: int, held: float | None) -> float:
        """Return the clamp that an up or down button sets: the end of the activation range, or an earlier
        clamp beyond it.

        For example, Mental Modeler's scenarios clamp at −1 although their sigmoid ends at 0.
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
        # Only the name column selects the concept on the canvas, since that zooms in and clamps are best seen
        # on the whole map.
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
        """Go back to the baseline, and leave a saved scenario as it is."""
        self.controller.choose_scenario(MANUAL_SCENARIO)
        self.controller.set_clamps({})

    def _add_scenario(self) -> None:
        """Save the clamps under a new name. As with Save As, the scenario they came from is not changed."""
        controller, clamps = self.controller, self.controller.clamps
        proposed = ", ".join(f"{name} {format_number(level, signed=True)}" for name, level in clamps.items())
        name = self._ask_name(_("New scenario"), proposed[:60])
        restored = {controller.scenario: before} if (before := controller.replaced_clamps) else {}
        own = (
            {name: controller.recipe}
            if controller.scenario in controller.cognitive_map.scenario_recipes
            else {}
        )

        def add(cognitive_map: CognitiveMap) -> CognitiveMap:
            return cognitive_map.replace(
                scenarios={**cognitive_map.scenarios, **restored, name: clamps},
                scenario_recipes={**cognitive_map.scenario_recipes, **own},
            )

        if name and controller.edit(_("Add a scenario"), add):
            if controller.scenario == MANUAL_SCENARIO:
                controller.set_clamps({})
            controller.choose_scenario(name)

    def _rename_scenario(self) -> None:
        old = self.controller.scenario

        def rename(cognitive_map: CognitiveMap) -> CognitiveMap:
            return cognitive_map.replace(
                scenarios={new if key == old else key: each for key, each in cognitive_map.scenarios.items()},
                scenario_recipes={
                    new if key == old else key: each for key, each in cognitive_map.scenario_recipes.items()
                },
            )

        new = self._ask_name(_("Rename the scenario"), old, old)
        if new and self.controller.edit(_("Rename a scenario"), rename):
            self.controller.choose_scenario(new)

    def _delete_scenario(self) -> None:
        kept = {
            name: each
            for name, each in self.controller.cognitive_map.scenarios.items()
            if name != self.controller.scenario
        }
        self.controller.edit(
            _("Delete a scenario"), lambda cognitive_map: cognitive_map.replace(scenarios=kept)
        )

    def _ask_name(self, title: str, proposed: str, own: str = "") -> str:
        text, accepted = QInputDialog.getText(self, title, _("The scenario's name:"), text=proposed)
        name = normalize_name(text) if accepted else ""
        if name != own and name in self.controller.cognitive_map.scenarios:
            self.controller.edit_failed.emit(_("There is already a scenario “{name}”.").format(name=name))
            return ""
        return name

    def _explain_level(self) -> None:
        controller = self.controller
        if controller.node is None or self.view.subject is None:
            return
        node, concept = (
            controller.node.id,
            np.array([controller.cognitive_map.index(self.view.subject)], np.int32),
        )
        if not (controller.is_played() and controller.run.snapshot.clock):
            controller.play()
        controller.run.when_idle(
            lambda: controller.navigator.explanation_requested.emit(
                RasterCell(node, controller.run.snapshot.clock, concept)
            )
        )


def level_cells(run: "Run") -> list[ResultCell]:
    texts = format_levels(run.final_states.round(_DECIMALS))
    return list(map(ResultCell, texts, run.final_states.mean(axis=0).tolist()))


def change_cells(effect: Effect) -> list[ResultCell]:
    """Return a cell with each concept's change from the baseline, as a range if it oscillates."""
    scale = max(np.abs(effect.least).max(initial=0), np.abs(effect.greatest).max(initial=0)) or 1
    entries = [
        ResultCell(
            format_range(round(least, _DECIMALS), round(most, _DECIMALS), signed=True),
            change,
            (min(least, 0) / scale, max(most, 0) / scale),
        )
        for change, least, most in zip(
            *(each.tolist() for each in (effect.change, effect.least, effect.greatest)), strict=True
        )
    ]
    for concept in effect.run.clamped:
        entries[concept] = ResultCell(_("clamped"), faint=True)
    return entries
