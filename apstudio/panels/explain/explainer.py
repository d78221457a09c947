"""Requests explanations of why a neuron fired or an assembly won, for the rasters and the Why? panel."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from apstudio.app.services import Command, CommandRegistry, Document, LiveRun, Navigator
from apstudio.i18n import N_
from apstudio.model.fields import has_assemblies
from apstudio.plots.activity.node_lanes import RasterCell
from apstudio.runtime.explanation import AssemblyExplanation, Cause, NeuronExplanation
from apstudio.simulation.live.snapshot import Snapshot
from apstudio.simulation.simulation import Simulation

WHY = Command(
    "debug.why",
    N_("&What won here, and why?"),
    N_("Explain which assembly fires in the selected field, and why not another."),
    "help-circle-outline",
    group=4,
)
_MAX_NAMES_OFFERED = 2000


@dataclass(frozen=True)
class Query:
    cell: RasterCell
    """The clicked part of a raster.

    If it has no neurons, the question is about its band's assembly or, without a band, the winning one.
    """
    neuron: int | None = None
    """The neuron to explain. None picks one of the raster cell's neurons, preferring one that fired."""


@dataclass(frozen=True)
class NeuronAnswer:
    explanation: NeuronExplanation
    names: Sequence[str]
    """The names of all the node's neurons, or empty if they have only numbers."""
    width: int
    fired: list[int]
    """The neurons of the clicked raster cell that fired."""
    silent: list[int]


@dataclass(frozen=True)
class AssemblyAnswer:
    explanation: AssemblyExplanation
    names: Sequence[str]
    """The names of the other assemblies that can be asked about, those with most neurons in the cue first."""


class Explainer(QObject):
    answered = Signal()

    def __init__(
        self, document: Document, run: LiveRun, navigator: Navigator, commands: CommandRegistry
    ) -> None:
        super().__init__()
        self._document, self._run, self._navigator = document, run, navigator
        self.queries: list[Query] = []
        """The navigation history: the clicked cell first, then each cause that the user followed."""
        self.answer: NeuronAnswer | AssemblyAnswer | None = None
        self.failure = ""
        self._history: tuple[int, bool] | None = None
        """The run's latest clock, and whether it was stepped back to before the explained clock."""
        navigator.explanation_requested.connect(self.explain_cell)
        document.opened.connect(self._clear)
        run.snapshot_changed.connect(self._on_snapshot)
        self._action = commands.add(WHY, self._explain_selected)
        document.selection_changed.connect(self._update_action)
        self._update_action()

    def explain_cell(self, cell: RasterCell) -> None:
        self.queries = [Query(cell)]
        self._request_answer()
        self._navigator.panel_requested.emit("why")

    def explain_cause(self, cause: Cause) -> None:
        if cause.node is not None and cause.clock is not None:
            neurons = np.array([] if cause.neuron is None else [cause.neuron], np.int32)
            self.queries.append(
                Query(RasterCell(cause.node, cause.clock, neurons, cause.assembly), cause.neuron)
            )
            self._request_answer()

    def explain_assembly(self, name: str | None) -> None:
        """Explain the named assembly, or else the winner, at the field and clock of the current question."""
        cell = self.queries[-1].cell
        self.explain_cause(Cause("", cell.node, None, cell.clock, name))

    def shift_clock(self, clocks: int) -> None:
        """Ask the same question `clocks` clocks later, or earlier if it is negative."""
        question = self.queries[-1]
        self.queries.append(
            replace(question, cell=replace(question.cell, clock=question.cell.clock + clocks))
        )
        self._request_answer()

    def choose_neuron(self, neuron: int) -> None:
        self.queries[-1] = replace(self.queries[-1], neuron=neuron)
        self._request_answer()

    def go_back(self) -> None:
        # The button stays enabled until the answer comes, so it can be pressed once too often.
        if len(self.queries) > 1:
            self.queries.pop()
            self._request_answer()

    def _update_action(self) -> None:
        node = self._document.current_node
        self._action.setEnabled(node is not None and has_assemblies(self._document.project.node(node)))

    def _explain_selected(self) -> None:
        if node := self._document.current_node:
            self.explain_cell(RasterCell(node, self._run.snapshot.clock))

    def _clear(self) -> None:
        self._update_action()
        self.queries, self.answer, self.failure = [], None, ""
        self.answered.emit()
        self._navigator.neuron_explained.emit(None)

    def _on_snapshot(self, snapshot: Snapshot) -> None:
        """Clear the answer if its clock left the history, and recompute it if that clock was rerun."""
        if self.queries and self.answer and self.answer.explanation.clock == self.queries[-1].cell.clock:
            clock = self.answer.explanation.clock
            before, self._history = self._history, (snapshot.latest, snapshot.clock < clock)
            rewritten = before is not None and before[1] and before != self._history
            if not snapshot.earliest <= clock <= snapshot.latest:
                self._clear()
            elif rewritten or (before is not None and snapshot.latest < before[0]):
                self._request_answer(mark=False)

    def _request_answer(self, mark: bool = True) -> None:
        question = self.queries[-1]
        show, fail = partial(self._on_answer, question, mark), partial(self._on_error, question)
        explain = _explain_neuron if len(question.cell.neurons) else _explain_assembly
        self._run.ask("why", partial(explain, question), show, fail)

    def _is_current(self, question: Query) -> bool:
        return bool(self.queries) and self.queries[-1] is question

    def _on_answer(self, question: Query, mark: bool, answer: NeuronAnswer | AssemblyAnswer) -> None:
        if self._is_current(question):
            snapshot = self._run.snapshot
            if isinstance(answer, NeuronAnswer):
                self.queries[-1] = replace(question, neuron=answer.explanation.neuron)
                marked = replace(question.cell, neurons=np.array([answer.explanation.neuron], np.int32))
            else:
                marked = replace(question.cell, band=answer.explanation.name)
            self.answer, self.failure = answer, ""
            self._history = snapshot.latest, snapshot.clock < question.cell.clock
            self.answered.emit()
            if mark:
                self._navigator.neuron_explained.emit(marked)

    def _on_error(self, question: Query, failure: str) -> None:
        if self._is_current(question):
            self.answer, self.failure = None, failure
            self.answered.emit()
            self._navigator.neuron_explained.emit(None)


def _explain_neuron(question: Query, sim: Simulation) -> NeuronAnswer:
    cell, engine = question.cell, sim.engine
    unit = engine.unit(cell.node)
    with engine.visiting(cell.clock):
        fired = np.isin(cell.neurons, unit.active(cell.node))
    neuron = int(cell.neurons[fired.argmax()]) if question.neuron is None else question.neuron
    explanation = sim.explain(cell.node, neuron, cell.clock)
    groups = cell.neurons[fired].tolist(), cell.neurons[~fired].tolist()
    return NeuronAnswer(explanation, unit.neuron_names(cell.node), unit.width(cell.node), *groups)


def _explain_assembly(question: Query, sim: Simulation) -> AssemblyAnswer:
    cell, fields = question.cell, sim.engine.fields
    explanation = sim.explain_assembly(cell.node, cell.band, cell.clock)
    with sim.engine.visiting(cell.clock):
        known = sorted(fields.labels(cell.node) or fields.masks.known.assemblies)
    names = [name for name in dict.fromkeys([*explanation.overlaps, *known]) if name != explanation.name]
    return AssemblyAnswer(explanation, names[:_MAX_NAMES_OFFERED])
