"""The Experts tab: each expert's weights in a merged map, their disagreements, and similar names."""

from functools import partial

import numpy as np

from apstudio.app.widgets import set_combo_items, tool_button
from apstudio.i18n import N_, _
from apstudio.networks.maps import CognitiveMap
from apstudio.networks.maps.formatting import describe_link_with_opinions
from apstudio.networks.maps.likeness import NearDuplicate, near_duplicates
from apstudio.networks.maps.merging import OpinionMatrix, join_concepts, repool
from apstudio.networks.maps.recipe import Pooling
from apstudio.panels.maps.commands import MERGE
from apstudio.panels.maps.controller import MapController
from apstudio.panels.maps.page import (
    MapPage,
    create_hint_label,
    create_method_combo,
    create_rescale_box,
    create_wide_combo,
    parse_typed_number,
)
from apstudio.panels.maps.result_view import ResultCell, ResultRow, ResultSet, ResultView, number_cell

_VIEWS = {
    "disagreements": N_("Disagreements of sign"),
    "links": N_("Who said what"),
    "names": N_("Similar names"),
    "experts": N_("Experts' weights"),
}
_MAX_VALUES = 100_000


class ExpertsPage(MapPage):
    def __init__(self, controller: MapController) -> None:
        super().__init__(controller)
        self._shown = create_wide_combo("shown", _("What to list"))
        self._shown.activated.connect(self.invalidate)
        self._join = tool_button(
            "join", "set-merge", _("Make the two one concept"), self._join_selected, _("Join")
        )
        merge = tool_button(
            "merge", MERGE.icon, _(MERGE.help), controller.commands[MERGE.id].trigger, _("Merge…")
        )
        self.add_row(self._shown, self._join, merge)
        self.view, self._summary = ResultView("opinions"), create_hint_label("summary")
        self.view.row_selected.connect(self._on_row_selected)
        self.column.addWidget(self.view, 1)
        self.column.addWidget(self._summary)
        self._method, self._rescale = create_method_combo(), create_rescale_box()
        self._method.activated.connect(self._on_pooling_changed)
        self._rescale.clicked.connect(self._on_pooling_changed)
        self.add_row(self._method, self._rescale)
        self._request: object = None

    def refresh(self) -> None:
        cognitive_map = self.controller.cognitive_map
        views = [
            (_(title), name) for name, title in _VIEWS.items() if cognitive_map.experts or name == "names"
        ]
        set_combo_items(
            self._shown, views, self._shown.currentData() if self._shown.count() == len(views) else None
        )
        self._method.setCurrentIndex(self._method.findData(cognitive_map.pooling.method))
        self._rescale.setChecked(cognitive_map.pooling.rescale)
        for each in (self._method, self._rescale):
            each.setVisible(bool(cognitive_map.experts))
        shown = self._shown.currentData()
        if (
            request := (shown, cognitive_map.concepts, cognitive_map.links, cognitive_map.experts)
        ) != self._request:
            self._request = request
            self.controller.tasks.compute(
                self, partial(_create_table, shown, cognitive_map), partial(self._show_result, shown)
            )

    def _show_result(self, shown: str, listing: ResultSet) -> None:
        headers, rows, summary, lines = listing
        self.view.set_editable_column(1, self._set_expert_weight if shown == "experts" else None)
        self.view.show_rows(headers, rows, lines)
        self._summary.setText(summary)
        self._join.setVisible(shown == "names")
        self._join.setEnabled(self.view.subject is not None)

    def _on_row_selected(self, subject: object) -> None:
        if isinstance(subject, NearDuplicate):
            self._join.setEnabled(True)
            self.controller.select_on_canvas(subject[:2])
        elif isinstance(subject, tuple):
            self.controller.select_on_canvas(links=[subject])
            if all(name in self.controller.cognitive_map for name in subject):
                self._summary.setText(describe_link_with_opinions(self.controller.cognitive_map, *subject))

    def _join_selected(self) -> None:
        if isinstance(pair := self.view.subject, NearDuplicate):
            self.controller.edit(
                _("Join concepts"), lambda cognitive_map: join_concepts(cognitive_map, {pair.name: pair.like})
            )

    def _on_pooling_changed(self) -> None:
        pooling = Pooling(self._method.currentData(), self._rescale.isChecked())
        self.controller.edit(
            _("Merge in another way"), lambda cognitive_map: repool(cognitive_map, pooling=pooling)
        )

    def _set_expert_weight(self, name: str, text: str) -> None:
        def reweighed(cognitive_map: CognitiveMap) -> CognitiveMap:
            weight = parse_typed_number(text)
            experts = [
                each.replace(credibility=weight) if each.name == name else each
                for each in cognitive_map.experts
            ]
            return repool(cognitive_map, experts=experts)

        self.controller.edit(_("Change an expert's weight"), reweighed)


def _create_table(shown: str, cognitive_map: CognitiveMap) -> ResultSet:
    if shown == "names":
        rows = [
            ResultRow(pair, (ResultCell(pair.name), ResultCell(pair.like, is_name=True)))
            for pair in near_duplicates(cognitive_map)
        ]
        advice = (
            _("Choose a row and press Join: the links of the two add up.")
            if rows
            else _("No names look alike.")
        )
        if not cognitive_map.experts:
            advice += " " + _("Merge maps to see here what each expert said.")
        return ResultSet((_("Concept"), _("Looks like")), rows, advice)
    if shown == "experts":
        rows = [
            ResultRow(
                each.name,
                (
                    ResultCell(each.name),
                    *map(number_cell, (each.credibility, len(each.concepts), len(each.links))),
                ),
            )
            for each in cognitive_map.experts
        ]
        return ResultSet(
            (_("Expert"), _("Weight"), _("Concepts"), _("Links")),
            rows,
            _("Double-click a weight to change it."),
        )
    ballot = OpinionMatrix(cognitive_map)
    if shown == "disagreements":
        columns = ballot.disputed()
        summary = _("Links that some drew as raising and others as lowering: {count:,}.")
    else:
        columns, summary = list(range(len(ballot.pairs))), _("Links that any expert drew: {count:,}.")
    summary = summary.format(count=len(columns))
    if len(columns) > (limit := _MAX_VALUES // len(cognitive_map.experts)):
        summary += " " + _("The first {count:,} are listed.").format(count=limit)
    scale, rows = np.abs(ballot.values).max(initial=0), []
    for column in columns[:limit]:
        ends = ballot.ends(column)
        weights = ballot.values[:, column].tolist()
        values = (
            number_cell(value, signed=True, tint=value / scale) if value else ResultCell("")
            for value in weights
        )
        rows.append(
            ResultRow(
                ends,
                (
                    ResultCell("\n→ ".join(ends)),
                    number_cell(ballot.current_weights[column], signed=True),
                    *values,
                ),
            )
        )
    return ResultSet(
        (_("Link"), _("Merged"), *(each.name for each in cognitive_map.experts)), rows, summary, lines=2
    )
