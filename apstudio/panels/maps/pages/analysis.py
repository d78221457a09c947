"""The Analysis tab: metrics, feedback loops, influences on a concept, and confidence intervals."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from apstudio.app.widgets import offer
from apstudio.i18n import N_, _
from apstudio.networks.maps import CognitiveMap
from apstudio.networks.maps.structure import Loop, feedback_loops, metrics
from apstudio.networks.maps.what_if import confidence, influences
from apstudio.networks.maps.wording import loop_text, loops_text, metrics_text, span_text
from apstudio.panels.maps.controls import remark, wide_chooser
from apstudio.panels.maps.focus import Focus
from apstudio.panels.maps.page import Page
from apstudio.panels.maps.rows import Entry, Listing, Row, RowsView, figure


class _AnalysisQuery(NamedTuple):
    chart: CognitiveMap
    clamps: dict[str, float]
    target: str
    wanted: Callable[[], bool]


class AnalysisPage(Page):
    def __init__(self, focus: Focus) -> None:
        super().__init__(focus)
        self._kind, self._target = (
            wide_chooser("analysis", _("Analysis")),
            wide_chooser("target", _("The concept to move")),
        )
        offer(self._kind, ((_(title), name) for name, (title, _work) in _ANALYSES.items()), None)
        self.add_row(self._kind, self._target)
        self.view, self._summary = RowsView("findings"), remark("summary")
        self.column.addWidget(self.view, 1)
        self.column.addWidget(self._summary)
        self._kind.activated.connect(self.renew)
        self._target.activated.connect(self.renew)
        self.view.picked.connect(self._on_row_selected)
        self._request: object = None

    def refresh(self) -> None:
        chart = self.focus.chart.for_scenario(self.focus.scenario)
        clamps, kind = self.focus.clamps, self._kind.currentData()
        offer(self._target, ((name, name) for name in chart.concepts), self._target.currentData())
        self._target.setVisible(kind == "influence")
        target, background_tasks = self._target.currentData(), self.focus.tasks
        request = (
            kind,
            chart.concepts,
            chart.links,
            chart.recipe,
            chart.experts,
            chart.pooling,
            clamps,
            target,
        )
        runs = kind in ("influence", "confidence")
        if request == self._request or (runs and self.focus.comparison is None):
            return
        self._request = request
        self.view.setEnabled(False)
        self._summary.setText(_("Working…"))
        # If no task is running, the window has closed or opened another project, so stop the work.
        query = _AnalysisQuery(
            chart, clamps, target, lambda: self._request is request and bool(background_tasks)
        )
        show = partial(self._show_result, request)
        background_tasks.compute(
            self, partial(_ANALYSES[kind][1], query), show, lambda why: show(Listing((), [], why))
        )

    def _show_result(self, request: object, listing: Listing) -> None:
        if request is self._request:
            self.view.setEnabled(True)
            self.view.show_rows(listing.headers, listing.rows, listing.lines)
            self._summary.setText(listing.summary)

    def _on_row_selected(self, subject: str | Loop) -> None:
        if isinstance(subject, Loop):
            self.focus.point_at(subject.concepts, pairwise((*subject.concepts, subject.concepts[0])))
        else:
            self.focus.point_at([subject])


def _list_metrics(query: _AnalysisQuery) -> Listing:
    found, names = metrics(query.chart), query.chart.concepts
    degrees = found.out_degree, found.in_degree, found.centrality
    rows = [
        Row(
            names[each],
            (Entry(names[each]), Entry(_(found.roles[each])), *(figure(d[each]) for d in degrees)),
        )
        for each in np.argsort(-found.centrality, kind="stable")
    ]
    return Listing((_("Concept"), _("Role"), _("Out"), _("In"), _("Centrality")), rows, metrics_text(found))


def _list_loops(query: _AnalysisQuery) -> Listing:
    loops = feedback_loops(query.chart)
    kinds = {1: Entry(_("reinforces"), 1, tint=0.3), -1: Entry(_("balances"), -1, tint=-0.3)}
    rows = [
        Row(loop, (Entry(loop_text(loop)), kinds[loop.sign], figure(loop.strength, signed=True)))
        for loop in loops.found
    ]
    return Listing((_("Loop"), _("Kind"), _("Strength")), rows, loops_text(loops), lines=3)


def _list_influences(query: _AnalysisQuery) -> Listing:
    found = influences(query.chart, query.target, query.clamps, query.wanted)
    scale = max((abs(each.effect) for each in found), default=0) or 1
    rows = [
        Row(
            name,
            (
                Entry(name),
                Entry("" if steady else _("unsettled")),
                figure(effect, True, bar=(0, effect / scale)),
            ),
        )
        for name, effect, steady in found
    ]
    summary = (
        _("How far “{name}” moves as each concept goes from lowest to highest, under the chosen clamps.")
        if found
        else _("No concept has a path to “{name}”.")
    )
    if not all(each.steady for each in found):
        summary += " " + _("For a run that does not settle, its mean is taken.")
    return Listing((_("Concept"), "", _("Effect")), rows, summary.format(name=query.target))


def _list_confidence(query: _AnalysisQuery) -> Listing:
    chart = query.chart
    if len(chart.experts) > 1 and not query.clamps:
        return Listing((), [], _("First clamp some concepts, or choose a scenario, under What if."))
    found = confidence(chart, query.clamps, wanted=query.wanted)
    scale = np.abs([found.low, found.high]).max() or 1
    rows = [
        Row(
            name,
            (
                Entry(name),
                figure(change, signed=True),
                Entry(span_text(low, high, signed=True), high - low, (low / scale, high / scale)),
                _agreement_cell(change, agreement),
            ),
        )
        for name, change, low, high, agreement in zip(
            chart.concepts, found.change, found.low, found.high, found.agreement, strict=True
        )
        if name not in query.clamps
    ]
    summary = _("The chosen scenario under many panels, drawn again by chance from the {count} experts.")
    if found.unsettled:
        summary += " " + _("{share:.0%} of them do not settle, and their mean is taken.")
    headers = _("Concept"), _("Change"), _("9 panels in 10"), _("Same sign")
    return Listing(headers, rows, summary.format(count=len(chart.experts), share=found.unsettled))


def _agreement_cell(change: float, share: float) -> Entry:
    if not change:
        return Entry("—", tip=_("A change of 0 has no sign."), faint=True)
    # Cap at 99%, so that rounding does not show 199 of 200 as unanimous.
    return Entry(f"{share if share == 1 else min(share, 0.99):.0%}", share)


_ANALYSES: dict[str, tuple[str, Callable[[_AnalysisQuery], Listing]]] = {
    "metrics": (N_("Metrics"), _list_metrics),
    "loops": (N_("Feedback loops"), _list_loops),
    "influence": (N_("What moves…"), _list_influences),
    "confidence": (N_("How sure is the result?"), _list_confidence),
}
