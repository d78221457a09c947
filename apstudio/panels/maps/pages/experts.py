"""The Experts tab: each expert's weights in a merged map, their disagreements, and similar names."""

from functools import partial

import numpy as np

from apstudio.app.widgets import offer, tool_button
from apstudio.i18n import N_, _
from apstudio.networks.maps import CognitiveMap
from apstudio.networks.maps.likeness import NearDuplicate, near_duplicates
from apstudio.networks.maps.merging import Ballot, joined, repooled
from apstudio.networks.maps.recipe import Pooling
from apstudio.networks.maps.wording import link_story
from apstudio.panels.maps.commands import MERGE
from apstudio.panels.maps.controls import method_chooser, remark, rescale_box, typed_number, wide_chooser
from apstudio.panels.maps.focus import Focus
from apstudio.panels.maps.page import Page
from apstudio.panels.maps.rows import Entry, Listing, Row, RowsView, figure

_VIEWS = {
    "disagreements": N_("Disagreements of sign"),
    "links": N_("Who said what"),
    "names": N_("Similar names"),
    "experts": N_("Experts' weights"),
}
_MAX_VALUES = 100_000


class ExpertsPage(Page):
    def __init__(self, focus: Focus) -> None:
        super().__init__(focus)
        self._shown = wide_chooser("shown", _("What to list"))
        self._shown.activated.connect(self.renew)
        self._join = tool_button(
            "join", "set-merge", _("Make the two one concept"), self._join_selected, _("Join")
        )
        merge = tool_button("merge", MERGE.icon, _(MERGE.help), focus.commands[MERGE.id].trigger, _("Merge…"))
        self.add_row(self._shown, self._join, merge)
        self.view, self._summary = RowsView("opinions"), remark("summary")
        self.view.picked.connect(self._on_row_selected)
        self.column.addWidget(self.view, 1)
        self.column.addWidget(self._summary)
        self._method, self._rescale = method_chooser(), rescale_box()
        self._method.activated.connect(self._on_pooling_changed)
        self._rescale.clicked.connect(self._on_pooling_changed)
        self.add_row(self._method, self._rescale)
        self._request: object = None

    def refresh(self) -> None:
        chart = self.focus.chart
        views = [(_(title), name) for name, title in _VIEWS.items() if chart.experts or name == "names"]
        offer(self._shown, views, self._shown.currentData() if self._shown.count() == len(views) else None)
        self._method.setCurrentIndex(self._method.findData(chart.pooling.method))
        self._rescale.setChecked(chart.pooling.rescale)
        for each in (self._method, self._rescale):
            each.setVisible(bool(chart.experts))
        shown = self._shown.currentData()
        if (request := (shown, chart.concepts, chart.links, chart.experts)) != self._request:
            self._request = request
            self.focus.tasks.compute(
                self, partial(_create_table, shown, chart), partial(self._show_result, shown)
            )

    def _show_result(self, shown: str, listing: Listing) -> None:
        headers, rows, summary, lines = listing
        self.view.allow_typing(1, self._set_expert_weight if shown == "experts" else None)
        self.view.show_rows(headers, rows, lines)
        self._summary.setText(summary)
        self._join.setVisible(shown == "names")
        self._join.setEnabled(self.view.subject is not None)

    def _on_row_selected(self, subject: object) -> None:
        if isinstance(subject, NearDuplicate):
            self._join.setEnabled(True)
            self.focus.point_at(subject[:2])
        elif isinstance(subject, tuple):
            self.focus.point_at(links=[subject])
            if all(name in self.focus.chart for name in subject):
                self._summary.setText(link_story(self.focus.chart, *subject))

    def _join_selected(self) -> None:
        if isinstance(pair := self.view.subject, NearDuplicate):
            self.focus.edit(_("Join concepts"), lambda chart: joined(chart, {pair.name: pair.like}))

    def _on_pooling_changed(self) -> None:
        pooling = Pooling(self._method.currentData(), self._rescale.isChecked())
        self.focus.edit(_("Merge in another way"), lambda chart: repooled(chart, pooling=pooling))

    def _set_expert_weight(self, name: str, text: str) -> None:
        def reweighed(chart: CognitiveMap) -> CognitiveMap:
            weight = typed_number(text)
            experts = [
                each.replace(credibility=weight) if each.name == name else each for each in chart.experts
            ]
            return repooled(chart, experts=experts)

        self.focus.edit(_("Change an expert's weight"), reweighed)


def _create_table(shown: str, chart: CognitiveMap) -> Listing:
    if shown == "names":
        rows = [
            Row(pair, (Entry(pair.name), Entry(pair.like, is_name=True))) for pair in near_duplicates(chart)
        ]
        advice = (
            _("Choose a row and press Join: the links of the two add up.")
            if rows
            else _("No names look alike.")
        )
        if not chart.experts:
            advice += " " + _("Merge maps to see here what each expert said.")
        return Listing((_("Concept"), _("Looks like")), rows, advice)
    if shown == "experts":
        rows = [
            Row(
                each.name,
                (Entry(each.name), *map(figure, (each.credibility, len(each.concepts), len(each.links)))),
            )
            for each in chart.experts
        ]
        return Listing(
            (_("Expert"), _("Weight"), _("Concepts"), _("Links")),
            rows,
            _("Double-click a weight to change it."),
        )
    ballot = Ballot(chart)
    if shown == "disagreements":
        columns = ballot.disputed()
        summary = _("Links that some drew as raising and others as lowering: {count:,}.")
    else:
        columns, summary = list(range(len(ballot.pairs))), _("Links that any expert drew: {count:,}.")
    summary = summary.format(count=len(columns))
    if len(columns) > (limit := _MAX_VALUES // len(chart.experts)):
        summary += " " + _("The first {count:,} are listed.").format(count=limit)
    scale, rows = np.abs(ballot.values).max(initial=0), []
    for column in columns[:limit]:
        ends = ballot.ends(column)
        weights = ballot.values[:, column].tolist()
        values = (figure(value, signed=True, tint=value / scale) if value else Entry("") for value in weights)
        rows.append(
            Row(ends, (Entry("\n→ ".join(ends)), figure(ballot.present[column], signed=True), *values))
        )
    return Listing((_("Link"), _("Merged"), *(each.name for each in chart.experts)), rows, summary, lines=2)
