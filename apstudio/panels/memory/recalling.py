"""Recall at a pace that the eye can follow: a clock at a time, until the memory rests or swings."""

from PySide6.QtCore import QObject, QTimer

from apstudio.app.services import Document, LiveRun
from apstudio.model.actions import Action
from apstudio.simulation.simulation import Simulation

_FIRST_PAUSE_MS = 450
_SHORTEST_PAUSE_MS = 40
_QUICKENING = 0.85
_MAX_CLOCKS = 200


class Recalling(QObject):
    """It gives way as soon as anything else moves the clock."""

    def __init__(self, document: Document, run: LiveRun, parent: QObject) -> None:
        super().__init__(parent)
        self._run = run
        self._node: str | None = None
        self._taken = 0
        self._expected: int | None = None
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self._ask)
        document.opened.connect(self.stop)
        document.edited.connect(self.stop)

    def __bool__(self) -> bool:
        return self._node is not None

    def start(self, node: str, *cues: Action) -> None:
        self._node, self._taken, self._expected = node, 0, None
        self._take(*cues)

    def stop(self) -> None:
        self._node = None
        self._pause.stop()

    def _take(self, *actions: Action) -> None:
        self._run.step_by_hand(actions)
        self._pause.start(max(round(_FIRST_PAUSE_MS * _QUICKENING**self._taken), _SHORTEST_PAUSE_MS))
        self._taken += 1

    def _ask(self) -> None:
        node = self._node

        def look(run: Simulation) -> tuple[int, bool]:
            return run.clock, run.clock == run.latest and run.outcome(node)[0] == "moving"

        self._run.ask("memory recall", look, self._go_on, lambda _reason: self.stop())

    def _go_on(self, seen: tuple[int, bool]) -> None:
        clock, moving = seen
        if self._pause.isActive():
            return
        undisturbed = self._expected in (None, clock) and self._run.snapshot.status == "paused"
        if self and moving and undisturbed and self._taken < _MAX_CLOCKS:
            self._expected = clock + 1
            self._take()
        else:
            self.stop()
