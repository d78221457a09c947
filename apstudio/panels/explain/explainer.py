"""Requests explanations of why a neuron fired, for the rasters and the Why? panel."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Signal

from apstudio.app.services import Document, LiveRun, Navigator
from apstudio.plots.activity.node_lanes import RasterCell
from apstudio.runtime.explanation import NeuronExplanation
from apstudio.simulation.live.snapshot import Snapshot
from apstudio.simulation.simulation import Simulation


@dataclass(frozen=True)
class NeuronQuery:
    cell: RasterCell
    neuron: int | None = None
    """The neuron to explain. None picks one of the raster cell's neurons, preferring one that fired."""


@dataclass(frozen=True)
class NeuronAnswer:
    explanation: NeuronExplanation
    names: Sequence[str]
    """The names of all the node's neurons, or empty if they have only numbers."""
    width: int
    fired: NDArray[np.bool_]
    """Whether each neuron of the raster cell fired."""


class Explainer(QObject):
    answered = Signal()

    def __init__(self, document: Document, run: LiveRun, navigator: Navigator) -> None:
        super().__init__()
        self._run, self._navigator = run, navigator
        self.queries: list[NeuronQuery] = []
        """The navigation history: the clicked cell first, then each cause that the user followed."""
        self.answer: NeuronAnswer | None = None
        self.failure = ""
        self._history: tuple[int, bool] | None = None
        navigator.explanation_requested.connect(self.explain_cell)
        document.opened.connect(self._clear)
        run.snapshot_changed.connect(self._on_snapshot)

    def explain_cell(self, cell: RasterCell) -> None:
        self.queries = [NeuronQuery(cell)]
        self._request_answer()
        self._navigator.panel_requested.emit("why")

    def explain_cause(self, node: str, neuron: int, clock: int) -> None:
        self.queries.append(NeuronQuery(RasterCell(node, clock, np.array([neuron], np.int32)), neuron))
        self._request_answer()

    def shift_clock(self, clocks: int) -> None:
        """Explain the same neuron `clocks` clocks later, or earlier if it is negative."""
        question = self.queries[-1]
        self.queries.append(
            replace(question, cell=replace(question.cell, clock=question.cell.clock + clocks))
        )
        self._request_answer()

    def choose_neuron(self, neuron: int) -> None:
        self.queries[-1] = replace(self.queries[-1], neuron=neuron)
        self._request_answer()

    def go_back(self) -> None:
        self.queries.pop()
        self._request_answer()

    def _clear(self) -> None:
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
        self._run.ask("why", partial(_explain_neuron, question), show, fail)

    def _is_current(self, question: NeuronQuery) -> bool:
        return bool(self.queries) and self.queries[-1] is question

    def _on_answer(self, question: NeuronQuery, mark: bool, answer: NeuronAnswer) -> None:
        if self._is_current(question):
            neuron, snapshot = answer.explanation.neuron, self._run.snapshot
            if question.neuron is None:
                self.queries[-1] = replace(question, neuron=neuron)
            self.answer, self.failure = answer, ""
            self._history = snapshot.latest, snapshot.clock < question.cell.clock
            self.answered.emit()
            if mark:
                self._navigator.neuron_explained.emit(
                    replace(question.cell, neurons=np.array([neuron], np.int32))
                )

    def _on_error(self, question: NeuronQuery, failure: str) -> None:
        if self._is_current(question):
            self.answer, self.failure = None, failure
            self.answered.emit()
            self._navigator.neuron_explained.emit(None)


def _explain_neuron(question: NeuronQuery, sim: Simulation) -> NeuronAnswer:
    cell, engine = question.cell, sim.engine
    unit = engine.unit(cell.node)
    with engine.visiting(cell.clock):
        fired = np.isin(cell.neurons, unit.active(cell.node))
    neuron = int(cell.neurons[fired.argmax()]) if question.neuron is None else question.neuron
    explanation = sim.explain(cell.node, neuron, cell.clock)
    return NeuronAnswer(explanation, unit.neuron_names(cell.node), unit.width(cell.node), fired)
