"""The table in which the user sets the goals and the levers of goal seeking."""

from functools import partial
from typing import Any

from PySide6.QtCore import QModelIndex, Signal

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.networks.maps.names import name_key
from apstudio.panels.maps.controller import MapController
from apstudio.panels.maps.page import MapPage, create_search_box, parse_typed_number
from apstudio.panels.maps.result_view import ResultCell, ResultView, named_row, number_cell

_GOAL, _LEVER, _FROM, _TO = 1, 2, 3, 4


class GoalsEditor(MapPage):
    changed = Signal()

    def __init__(self, controller: MapController) -> None:
        super().__init__(controller)
        self.column.setContentsMargins(0, 0, 0, 0)
        self._goals: dict[str, float] = {}
        self._bounds: dict[str, dict[int, float]] = {}
        """The lowest and highest clamp that were typed for each lever concept, by column."""
        self._search, self._view = create_search_box(controller.document), ResultView("goals")
        self._search.textChanged.connect(self.invalidate)
        self._view.table.editors = {column: partial(self._on_typed, column) for column in (_GOAL, _FROM, _TO)}
        self._view.clicked.connect(self._on_clicked)
        self.column.addWidget(self._search)
        self.column.addWidget(self._view)
        controller.document.opened.connect(self._goals.clear)
        controller.document.opened.connect(self._bounds.clear)

    @property
    def goals(self) -> dict[str, float]:
        concepts = set(self.controller.cognitive_map.concepts)
        return {name: level for name, level in self._goals.items() if name in concepts}

    @property
    def levers(self) -> dict[str, tuple[float, float]]:
        """The range within which each lever may be clamped, by default that of the activation function."""
        concepts, lowest = set(self.controller.cognitive_map.concepts), self.controller.recipe.lowest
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
