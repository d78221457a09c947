"""The What if tab, where the user clamps concepts and sees the effect on the others."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QInputDialog, QLineEdit

from apstudio.app.style import named
from apstudio.app.widgets import offer, tool_button
from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.networks.maps import CognitiveMap
from apstudio.networks.maps.names import name_key, tidy
from apstudio.networks.maps.what_if import Effect
from apstudio.networks.maps.wording import format_levels, number_text, span_text
from apstudio.panels.maps.controls import remark, typed_number, wide_chooser
from apstudio.panels.maps.focus import BY_HAND, Focus
from apstudio.panels.maps.page import Page
from apstudio.panels.maps.rows import Entry, Row, RowsView, figure
from apstudio.plots.activity.node_lanes import Cell

if TYPE_CHECKING:
    from apstudio.networks.maps.inference import Run

_LOWER, _CLAMP, _RAISE = 1, 2, 3
_SEARCH_THRESHOLD = 15


class WhatIfPage(Page):
    def __init__(self, focus: Focus) -> None:
        super().__init__(focus)
        self._scenario = wide_chooser("scenario", _("Scenario"))
        self._scenario.activated.connect(lambda: focus.choose(self._scenario.currentData()))
        keep = tool_button("keep", "plus", _("Keep these clamps as a new scenario"), self._add_scenario)
        self._rename = tool_button(
            "rename", "pencil-outline", _("Rename the scenario"), self._rename_scenario
        )
        self._delete = tool_button(
            "delete", "delete-outline", _("Delete the scenario"), self._delete_scenario
        )
        self._release = tool_button(
            "release", "pin-off-outline", _("Release all"), lambda: focus.set_clamps({})
        )
        tip = _("Take this run under the clock, to step back through it and see it in the plots")
        play = tool_button("play", "play-outline", tip, focus.play)
        self._why = tool_button(
            "why", "help-circle-outline", _("Why is the chosen concept at this level?"), self._explain_level
        )
        self.add_row(self._scenario, keep, self._rename, self._delete, self._release, play, self._why)
        self._search = named(QLineEdit(placeholderText=_("Find a concept"), clearButtonEnabled=True), "find")
        self._search.textChanged.connect(self.renew)
        self.view = RowsView("concepts")
        self.view.allow_typing(_CLAMP, self._on_clamp_edited)
        self.view.clicked.connect(self._on_clicked)
        self.view.picked.connect(self._on_row_selected)
        self._outcome = remark("outcome")
        for widget in (self._search, self.view, self._outcome):
            self.column.addWidget(widget)
        # Remember the clamps that the arrows removed, so that one outside the usual range can be restored.
        self._released: dict[tuple[object, ...], float] = {}
        focus.document.opened.connect(self._released.clear)

    def refresh(self) -> None:
        focus, chart = self.focus, self.focus.chart
        titles = [(_("Clamps by hand"), BY_HAND), *((name, name) for name in chart.scenarios)]
        offer(self._scenario, titles, focus.scenario)
        for each in (self._rename, self._delete):
            each.setEnabled(focus.scenario != BY_HAND)
        self._release.setEnabled(bool(focus.clamps))
        self._search.setVisible(len(chart.concepts) > _SEARCH_THRESHOLD or bool(self._search.text()))
        effect = focus.comparison.scenarios[focus.scenario] if focus.comparison else None
        blank = [Entry("")] * len(chart.concepts)
        levels, changes = (level_entries(effect.run), change_entries(effect)) if effect else (blank, blank)
        clamps, wanted = focus.clamps, name_key(self._search.text())
        rows = [
            Row(
                name,
                (
                    Entry(name, tip=chart.notes.get(name, "")),
                    *self._clamp_cells(name, clamps.get(name)),
                    *result,
                ),
            )
            for name, *result in zip(chart.concepts, levels, changes, strict=True)
            if not wanted or wanted in name_key(name)
        ]
        self.view.show_rows((_("Concept"), "", _("Clamp"), "", _("Level"), _("Change")), rows)
        self._why.setEnabled(self.view.subject is not None)
        self._show_outcome()

    def _clamp_cells(self, concept: str, level: float | None) -> tuple[Entry, Entry, Entry]:
        low, high = (self._arrow_level(concept, column, level) for column in (_LOWER, _RAISE))
        tip = _("Clamp at {level}, or release")
        down, up = level == low, level == high
        return (
            Entry("▼" if down else "▽", tint=-down, faint=not down, tip=tip.format(level=number_text(low))),
            Entry("", tip=_("Click to type a level")) if level is None else figure(level),
            Entry("▲" if up else "△", tint=up, faint=not up, tip=tip.format(level=number_text(high))),
        )

    def _arrow_level(self, concept: str, column: int, held: float | None) -> float:
        """Return the level that an arrow sets: the limit of the activation range, or a clamp beyond it.

        For example, Mental Modeler's scenarios clamp at −1 although their sigmoid ends at 0.
        """
        furthest, end = (max, 1.0) if column == _RAISE else (min, self.focus.recipe.lowest)
        if held is not None and furthest(held, end) == held:
            return held
        return furthest(end, self._released.get(self._arrow_key(concept, column), end))

    def _arrow_key(self, concept: str, column: int) -> tuple[object, ...]:
        return self.focus.node and self.focus.node.key, self.focus.scenario, concept, column

    def _press_arrow(self, concept: str, column: int) -> None:
        held = self.focus.clamps.get(concept)
        if held is not None:
            self._released[self._arrow_key(concept, _RAISE if held > 0 else _LOWER)] = held
        level = self._arrow_level(concept, column, held)
        self._set_clamp(concept, None if held == level else level)

    def _show_outcome(self) -> None:
        focus = self.focus
        if focus.comparison is None:
            self._outcome.setText(_("Working…"))
            return
        effect = focus.comparison.scenarios[focus.scenario]
        run, baseline = effect.run, effect.baseline
        lines = [str(run)]
        if focus.recipe != focus.chart.recipe:
            lines.append(_("This scenario has its own recipe: {recipe}.").format(recipe=focus.recipe))
        if not focus.clamps:
            lines.append(_("Click △ or ▽ to clamp a concept."))
        elif baseline.period != 1:
            lines.append(_("Baseline: {outcome}").format(outcome=baseline))
        self._outcome.setText(" ".join(lines))
        self._outcome.setProperty("role", "help" if run.period == baseline.period == 1 else "notice")
        self._outcome.style().polish(self._outcome)

    def _on_row_selected(self, concept: str) -> None:
        self._why.setEnabled(True)
        # Select only from the name column: the canvas zooms in, but clamps are best seen on the whole map.
        if not self.view.currentIndex().column():
            self.focus.point_at([concept])

    def _on_clicked(self, index: QModelIndex) -> None:
        if index.column() == _CLAMP:
            self.view.edit(index)
        elif index.column() in (_LOWER, _RAISE):
            self._press_arrow(self.view.subject, index.column())

    def _on_clamp_edited(self, concept: str, text: str) -> None:
        try:
            self._set_clamp(concept, typed_number(text))
        except ModelError as error:
            self.focus.refused.emit(str(error))

    def _set_clamp(self, concept: str, level: float | None) -> None:
        others = {name: held for name, held in self.focus.clamps.items() if name != concept}
        self.focus.refused.emit("")
        self.focus.set_clamps(others if level is None else others | {concept: level})

    def _add_scenario(self) -> None:
        focus, clamps = self.focus, self.focus.clamps
        proposed = ", ".join(f"{name} {number_text(level, signed=True)}" for name, level in clamps.items())
        name = self._ask_name(_("New scenario"), proposed[:60])
        own = {name: focus.recipe} if focus.scenario in focus.chart.scenario_recipes else {}

        def add(chart: CognitiveMap) -> CognitiveMap:
            return chart.replace(
                scenarios={**chart.scenarios, name: clamps},
                scenario_recipes={**chart.scenario_recipes, **own},
            )

        if name and focus.edit(_("Add a scenario"), add):
            if focus.scenario == BY_HAND:
                focus.set_clamps({})
            focus.choose(name)

    def _rename_scenario(self) -> None:
        old = self.focus.scenario

        def rename(chart: CognitiveMap) -> CognitiveMap:
            return chart.replace(
                scenarios={new if key == old else key: each for key, each in chart.scenarios.items()},
                scenario_recipes={
                    new if key == old else key: each for key, each in chart.scenario_recipes.items()
                },
            )

        new = self._ask_name(_("Rename the scenario"), old, old)
        if new and self.focus.edit(_("Rename a scenario"), rename):
            self.focus.choose(new)

    def _delete_scenario(self) -> None:
        kept = {
            name: each for name, each in self.focus.chart.scenarios.items() if name != self.focus.scenario
        }
        self.focus.edit(_("Delete a scenario"), lambda chart: chart.replace(scenarios=kept))

    def _ask_name(self, title: str, proposed: str, own: str = "") -> str:
        text, accepted = QInputDialog.getText(self, title, _("The scenario's name:"), text=proposed)
        name = tidy(text) if accepted else ""
        if name != own and name in self.focus.chart.scenarios:
            self.focus.refused.emit(_("There is already a scenario “{name}”.").format(name=name))
            return ""
        return name

    def _explain_level(self) -> None:
        focus = self.focus
        if focus.node is None or self.view.subject is None:
            return
        node, concept = focus.node.id, np.array([focus.chart.index(self.view.subject)], np.int32)
        if not (focus.is_played() and focus.run.snapshot.clock):
            focus.play()
        focus.run.when_idle(
            lambda: focus.navigator.explanation_requested.emit(Cell(node, focus.run.snapshot.clock, concept))
        )


def level_entries(run: "Run") -> list[Entry]:
    return list(map(Entry, format_levels(run.ending), run.ending.mean(axis=0).tolist()))


def change_entries(effect: Effect) -> list[Entry]:
    """Return a cell with each concept's change from the baseline, as a range if it oscillates."""
    scale = max(np.abs(effect.least).max(initial=0), np.abs(effect.greatest).max(initial=0)) or 1
    entries = [
        Entry(span_text(least, most, signed=True), change, (min(least, 0) / scale, max(most, 0) / scale))
        for change, least, most in zip(
            *(each.tolist() for each in (effect.change, effect.least, effect.greatest)), strict=True
        )
    ]
    for concept in effect.run.clamped:
        entries[concept] = Entry(_("clamped"), faint=True)
    return entries
