"""The Analysis tab: metrics, feedback loops, influences on a concept, and confidence intervals."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from apstudio.app.widgets import set_combo_items
from apstudio.i18n import N_, _
from apstudio.networks.maps import CognitiveMap
from apstudio.networks.maps.formatting import describe_loops, describe_metrics, format_loop, format_range
from apstudio.networks.maps.structure import FeedbackLoop, feedback_loops, metrics
from apstudio.networks.maps.what_if import confidence, influences
from apstudio.panels.maps.controller import MapController
from apstudio.panels.maps.page import MapPage, create_hint_label, create_wide_combo
from apstudio.panels.maps.result_view import ResultCell, ResultRow, ResultSet, ResultView, number_cell


class _AnalysisQuery(NamedTuple):
    cognitive_map: CognitiveMap
    clamps: dict[str, float]
    target: str
    wanted: Callable[[], bool]


class AnalysisPage(MapPage):
    def __init__(self, controller: MapController) -> None:
        super().__init__(controller)
        self._kind, self._target = (
            create_wide_combo("analysis", _("Analysis")),
            create_wide_combo("target", _("The concept to move")),
        )
        set_combo_items(self._kind, ((_(title), name) for name, (title, _work) in _ANALYSES.items()), None)
        self.add_row(self._kind, self._target)
        self.view, self._summary = ResultView("findings"), create_hint_label("summary")
        self.column.addWidget(self.view, 1)
        self.column.addWidget(self._summary)
        self._kind.activated.connect(self.invalidate)
        self._target.activated.connect(self.invalidate)
        self.view.row_selected.connect(self._on_row_selected)
        self._request: object = None

    def refresh(self) -> None:
        cognitive_map = self.controller.cognitive_map.for_scenario(self.controller.scenario)
        clamps, kind = self.controller.clamps, self._kind.currentData()
        set_combo_items(
            self._target, ((name, name) for name in cognitive_map.concepts), self._target.currentData()
        )
        self._target.setVisible(kind == "influence")
        target, background_tasks = self._target.currentData(), self.controller.tasks
        request = (
            kind,
            cognitive_map.concepts,
            cognitive_map.links,
            cognitive_map.recipe,
            cognitive_map.experts,
            cognitive_map.pooling,
            clamps,
            target,
        )
        runs = kind in ("influence", "confidence")
        if request == self._request or (runs and self.controller.comparison is None):
            return
        self._request = request
        self.view.setEnabled(False)
        self._summary.setText(_("Working…"))
        # If no task is running, the window has closed or opened another project, so stop the work.
        query = _AnalysisQuery(
            cognitive_map, clamps, target, lambda: self._request is request and bool(background_tasks)
        )
        show = partial(self._show_result, request)
        background_tasks.compute(
            self, partial(_ANALYSES[kind][1], query), show, lambda why: show(ResultSet((), [], why))
        )

    def _show_result(self, request: object, listing: ResultSet) -> None:
        if request is self._request:
            self.view.setEnabled(True)
            self.view.show_rows(listing.headers, listing.rows, listing.lines)
            self._summary.setText(listing.summary)

    def _on_row_selected(self, subject: str | FeedbackLoop) -> None:
        if isinstance(subject, FeedbackLoop):
            self.controller.select_on_canvas(
                subject.concepts, pairwise((*subject.concepts, subject.concepts[0]))
            )
        else:
            self.controller.select_on_canvas([subject])


def _list_metrics(query: _AnalysisQuery) -> ResultSet:
    found, names = metrics(query.cognitive_map), query.cognitive_map.concepts
    degrees = found.out_degree, found.in_degree, found.centrality
    rows = [
        ResultRow(
            names[each],
            (
                ResultCell(names[each]),
                ResultCell(_(found.roles[each])),
                *(number_cell(d[each]) for d in degrees),
            ),
        )
        for each in np.argsort(-found.centrality, kind="stable")
    ]
    return ResultSet(
        (_("Concept"), _("Role"), _("Out"), _("In"), _("Centrality")), rows, describe_metrics(found)
    )


def _list_loops(query: _AnalysisQuery) -> ResultSet:
    loops = feedback_loops(query.cognitive_map)
    kinds = {1: ResultCell(_("reinforces"), 1, tint=0.3), -1: ResultCell(_("balances"), -1, tint=-0.3)}
    rows = [
        ResultRow(
            loop, (ResultCell(format_loop(loop)), kinds[loop.sign], number_cell(loop.strength, signed=True))
        )
        for loop in loops.found
    ]
    return ResultSet((_("Loop"), _("Kind"), _("Strength")), rows, describe_loops(loops), lines=3)


def _list_influences(query: _AnalysisQuery) -> ResultSet:
    found = influences(query.cognitive_map, query.target, query.clamps, query.wanted)
    scale = max((abs(each.effect) for each in found), default=0) or 1
    rows = [
        ResultRow(
            name,
            (
                ResultCell(name),
                ResultCell("" if steady else _("unsettled")),
                number_cell(effect, True, bar=(0, effect / scale)),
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
    return ResultSet((_("Concept"), "", _("Effect")), rows, summary.format(name=query.target))


def _list_confidence(query: _AnalysisQuery) -> ResultSet:
    cognitive_map = query.cognitive_map
    if len(cognitive_map.experts) > 1 and not query.clamps:
        return ResultSet((), [], _("First clamp some concepts, or choose a scenario, under What if."))
    found = confidence(cognitive_map, query.clamps, wanted=query.wanted)
    scale = np.abs([found.low, found.high]).max() or 1
    rows = [
        ResultRow(
            name,
            (
                ResultCell(name),
                number_cell(change, signed=True),
                ResultCell(format_range(low, high, signed=True), high - low, (low / scale, high / scale)),
                _agreement_cell(change, agreement),
            ),
        )
        for name, change, low, high, agreement in zip(
            cognitive_map.concepts, found.change, found.low, found.high, found.agreement, strict=True
        )
        if name not in query.clamps
    ]
    summary = _("The chosen scenario under many panels, drawn again by chance from the {count} experts.")
    if found.unsettled:
        summary += " " + _("{share:.0%} of them do not settle, and their mean is taken.")
    headers = _("Concept"), _("Change"), _("9 panels in 10"), _("Same sign")
    return ResultSet(headers, rows, summary.format(count=len(cognitive_map.experts), share=found.unsettled))


def _agreement_cell(change: float, share: float) -> ResultCell:
    if not change:
        return ResultCell("—", tip=_("A change of 0 has no sign."), faint=True)
    # Cap at 99%, so that rounding does not show 199 of 200 as unanimous.
    return ResultCell(f"{share if share == 1 else min(share, 0.99):.0%}", share)


_ANALYSES: dict[str, tuple[str, Callable[[_AnalysisQuery], ResultSet]]] = {
    "metrics": (N_("Metrics"), _list_metrics),
    "loops": (N_("Feedback loops"), _list_loops),
    "influence": (N_("What moves…"), _list_influences),
    "confidence": (N_("How sure is the result?"), _list_confidence),
}
