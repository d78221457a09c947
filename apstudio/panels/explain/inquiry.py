"""The neurons that the user has asked about, shared by the rasters and the Why? panel."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Signal

from apstudio.app.services import Document, LiveRun, Navigator
from apstudio.plots.activity.node_lanes import Cell
from apstudio.runtime.explanation import Explanation
from apstudio.simulation.live.snapshot import Snapshot
from apstudio.simulation.simulation import Simulation


@dataclass(frozen=True)
class Question:
    cell: Cell
    neuron: int | None = None
    """None leaves the choice open: one that fired, if any of the cell did."""


@dataclass(frozen=True)
class Answer:
    explanation: Explanation
    names: Sequence[str]
    """Of all the node's neurons, or empty where they go by number."""
    width: int
    fired: NDArray[np.bool_]
    """For each neuron of the cell."""


class Inquiry(QObject):
    answered = Signal()

    def __init__(self, document: Document, run: LiveRun, navigator: Navigator) -> None:
        super().__init__()
        self._run, self._navigator = run, navigator
        self.trail: list[Question] = []
        """From the cell that was clicked, through the causes that were followed."""
        self.answer: Answer | None = None
        self.failure = ""
        self._history: tuple[int, bool] | None = None
        navigator.explanation_requested.connect(self.begin)
        document.opened.connect(self._forget)
        run.snapshot_changed.connect(self._follow_run)

    def begin(self, cell: Cell) -> None:
        self.trail = [Question(cell)]
        self._ask()
        self._navigator.panel_requested.emit("why")

    def follow(self, node: str, neuron: int, clock: int) -> None:
        self.trail.append(Question(Cell(node, clock, np.array([neuron], np.int32)), neuron))
        self._ask()

    def shift_clock(self, clocks: int) -> None:
        """Ask about the same neuron at another clock."""
        question = self.trail[-1]
        self.trail.append(replace(question, cell=replace(question.cell, clock=question.cell.clock + clocks)))
        self._ask()

    def choose_neuron(self, neuron: int) -> None:
        self.trail[-1] = replace(self.trail[-1], neuron=neuron)
        self._ask()

    def go_back(self) -> None:
        self.trail.pop()
        self._ask()

    def _forget(self) -> None:
        self.trail, self.answer, self.failure = [], None, ""
        self.answered.emit()
        self._navigator.neuron_explained.emit(None)

    def _follow_run(self, snapshot: Snapshot) -> None:
        """An answer stands until its clock leaves the history, or a new future may have replaced it."""
        if self.trail and self.answer and self.answer.explanation.clock == self.trail[-1].cell.clock:
            clock = self.answer.explanation.clock
            before, self._history = self._history, (snapshot.latest, snapshot.clock < clock)
            overtaken = before is not None and before[1] and before != self._history
            if not snapshot.earliest <= clock <= snapshot.latest:
                self._forget()
            elif overtaken or (before is not None and snapshot.latest < before[0]):
                self._ask(mark=False)

    def _ask(self, mark: bool = True) -> None:
        question = self.trail[-1]
        show, refuse = partial(self._show, question, mark), partial(self._refuse, question)
        self._run.ask("why", partial(_answer, question), show, refuse)

    def _is_open(self, question: Question) -> bool:
        return bool(self.trail) and self.trail[-1] is question

    def _show(self, question: Question, mark: bool, answer: Answer) -> None:
        if self._is_open(question):
            neuron, snapshot = answer.explanation.neuron, self._run.snapshot
            if question.neuron is None:
                self.trail[-1] = replace(question, neuron=neuron)
            self.answer, self.failure = answer, ""
            self._history = snapshot.latest, snapshot.clock < question.cell.clock
            self.answered.emit()
            if mark:
                self._navigator.neuron_explained.emit(
                    replace(question.cell, neurons=np.array([neuron], np.int32))
                )

    def _refuse(self, question: Question, failure: str) -> None:
        if self._is_open(question):
            self.answer, self.failure = None, failure
            self.answered.emit()
            self._navigator.neuron_explained.emit(None)


def _answer(question: Question, sim: Simulation) -> Answer:
    cell, engine = question.cell, sim.engine
    with engine.visiting(cell.clock):
        fired = np.isin(cell.neurons, engine.unit(cell.node).active(cell.node))
    neuron = int(cell.neurons[fired.argmax()]) if question.neuron is None else question.neuron
    behaviour = engine.components.behaviours.get(cell.node)
    names = behaviour.neuron_names() if behaviour else ()
    width = len(engine.components.output(cell.node)) if behaviour else sim.project.neurons
    explanation = sim.explain(cell.node, neuron, cell.clock)
    return Answer(explanation, names, width, fired)
