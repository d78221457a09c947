"""Keeps a copy of the trained classifier for predictions, and animates classification on the canvas."""

from collections import deque
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from apstudio.app.services import Document, LiveRun
from apstudio.i18n import _
from apstudio.model.actions import Action
from apstudio.networks.learning.data import Inputs
from apstudio.panels.learn.controller import LearnController
from apstudio.panels.learn.views.grid import format_share
from apstudio.simulation.edit_effects import same_structure
from apstudio.simulation.simulation import Simulation

if TYPE_CHECKING:
    from apstudio.networks.learning.trained_model import Model

_CLOCK_MS = 350


def _copy_model(classifier: str, simulation: Simulation) -> "Model":
    # Imported here, because it loads the kernels.
    from apstudio.networks.learning.trained_model import Model

    return Model.of(simulation, classifier)


class LiveModel(QObject):
    """Keeps an up-to-date copy of the trained classifier, so that predicting does not block the run."""

    changed = Signal()

    def __init__(self, document: Document, run: LiveRun, controller: LearnController) -> None:
        super().__init__()
        self._document, self._run, self._controller = document, run, controller
        self.model: Model | None = None
        self.problem = ""
        """The message that says why no trained classifier is available."""
        self._copied: object = None
        self._structure = document.project.copy()
        document.edited.connect(self._on_edited)
        run.snapshot_changed.connect(self._update)
        controller.task_changed.connect(self._update)
        self._update()

    def _on_edited(self) -> None:
        if not same_structure(self._structure, self._document.project):
            self._structure, self._copied = self._document.project.copy(), None
            self._update()

    def _update(self) -> None:
        snapshot, classifier = self._run.snapshot, self._controller.classifier
        # After a rename, the new ID is in `learned` only from a later snapshot, with the same revisions.
        wanted = classifier, classifier in snapshot.learned, snapshot.revisions
        if wanted == self._copied or snapshot.status == "running":
            return
        self._copied = wanted
        if classifier not in snapshot.learned or classifier is None:
            self._set(wanted, None, _("Nothing is learned yet. Open data and press Learn."))
        else:
            on_error = partial(self._set, wanted, None)
            self._run.ask(self, partial(_copy_model, classifier), partial(self._set, wanted), on_error)

    def _set(self, wanted: object, model: "Model | None", problem: str = "") -> None:
        if wanted == self._copied:
            self.model, self.problem = model, problem
            self.changed.emit()


class ExamplePlayer(QObject):
    """Passes one example from the coders to the classifier, slowly enough to watch on the canvas."""

    started = Signal(object, int)
    """Emitted with the rows or pictures, and the index of the one about to be shown to the classifier."""
    progressed = Signal(str)

    def __init__(
        self, document: Document, run: LiveRun, controller: LearnController, live: LiveModel
    ) -> None:
        super().__init__()
        self._run, self._live = run, live
        self._clocks: deque[tuple[Action, ...]] = deque()
        self._total = 0
        self._resets: tuple[Action, ...] = ()
        self._shown_at: int | None = None
        """The run's clock after the example's latest step, or None if no example is being shown."""
        self._timer = QTimer(self, interval=_CLOCK_MS)
        self._timer.timeout.connect(self._take_clock)
        controller.source_changed.connect(self.stop)
        document.edited.connect(self.stop)

    def play(self, inputs: Inputs, index: int) -> None:
        self.stop()
        self.started.emit(inputs, index)
        if (model := self._live.model) is None:
            self.progressed.emit(self._live.problem)
        elif self._run.confirm_dropping_future():
            self._clocks = deque(model.clocks(inputs, index))
            self._total, self._shown_at = len(self._clocks), self._run.snapshot.clock
            self._resets = tuple(action for action in self._clocks[0] if action.verb == "reset")
            self._timer.start()
            self._take_clock()

    def stop(self) -> None:
        self._timer.stop()
        self._shown_at = None
        self.progressed.emit("")

    def clear_canvas(self) -> None:
        """Stop playing the example, and reset the fields if the canvas still shows its neurons."""
        snapshot = self._run.snapshot
        if snapshot.status == "paused" and self._shown_at == snapshot.clock == snapshot.latest:
            self._run.step_by_hand(self._resets)
        self.stop()

    def _take_clock(self) -> None:
        if self._clocks and self._shown_at is not None:
            self._run.step_by_hand(self._clocks.popleft())
            self._shown_at += 1
            text = _("On the canvas: clock {number} of {total}…")
            self.progressed.emit(text.format(number=self._total - len(self._clocks), total=self._total))
            return
        self._timer.stop()
        if model := self._live.model:
            question = partial(_describe_answer, model.classifier)
            self._run.ask((self, "answer"), question, self.progressed.emit, self.progressed.emit)


def _describe_answer(classifier: str, simulation: Simulation) -> str:
    if (answer := simulation.answer(classifier)) is None:
        return _("On the canvas, the classifier gives no answer.")
    text = _("On the canvas: “{answer}”, with a lead of {lead}.")
    return text.format(answer=answer, lead=format_share(simulation.lead(classifier)))
