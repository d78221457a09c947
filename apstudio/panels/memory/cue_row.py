"""The row that damages the chosen pattern, gives it as a cue, and starts recall."""

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QSpinBox, QToolButton, QWidget

from apstudio.app.services import Document, LiveRun
from apstudio.app.style import named
from apstudio.i18n import _
from apstudio.model.actions import Action, reset
from apstudio.networks.memories import cue
from apstudio.networks.memories.signs import Signs
from apstudio.panels.memory.gallery import Gallery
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


class CueRow(QWidget):
    """The panel sets `node`, and `is_moving` while that memory has not come to rest."""

    def __init__(self, document: Document, run: LiveRun, gallery: Gallery) -> None:
        super().__init__()
        self.node, self.is_moving = "", False
        self.recalling = Recalling(document, run, self)
        self._run = run
        self._gallery = gallery
        self._noise = _percent("noise", _("Noise "), 20, _("The share of the cue's cells that are inverted."))
        self._erase = _percent("erase", _("Erase "), 0, _("The share of the cue that is erased, from below."))
        self._side = named(QComboBox(), "side", _("The layer that takes the cue."))
        self._side.addItems([_("From A"), _("From B")])
        self._cue = named(QToolButton(), "cue", _("Take one clock: give the pattern as a cue."))
        self._cue.setText(_("Cue"))
        self._recall = named(
            QToolButton(), "recall", _("Take clocks until it rests, after a new cue if need be.")
        )
        self._recall.setText(_("Recall"))
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(4)
        for widget in (self._noise, self._erase, self._side, self._cue, self._recall):
            row.addWidget(widget)
        row.insertStretch(row.indexOf(self._cue))
        self._cue.clicked.connect(lambda: self._give([self._chosen_cue()]))
        self._recall.clicked.connect(self._start_recall)
        gallery.chosen.connect(self._follow_gallery)

    def give_drawn(self, signs: Signs) -> None:
        layers = [layer for layer in self._gallery.shelf.layers if signs[layer.span].any()]
        cues = [cue(self.node, signs[layer.span], side=layer.name) for layer in layers]
        self._give(cues or [reset(self.node)])

    def _give(self, actions: list[Action]) -> None:
        self.recalling.stop()
        self._run.step_by_hand(actions)

    def _start_recall(self) -> None:
        cues = [] if self.is_moving else [self._chosen_cue()]
        self.recalling.start(self.node, *cues)

    def _chosen_cue(self) -> Action:
        shelf, noise, erase = self._gallery.shelf, self._noise.value() / 100, self._erase.value() / 100
        side = shelf.layers[min(self._side.currentIndex(), len(shelf.layers) - 1)].name
        return cue(self.node, shelf.names[self._gallery.place], noise, erase, side)

    def _follow_gallery(self) -> None:
        self._side.setVisible(len(self._gallery.shelf.layers) > 1)
        self._cue.setEnabled(self._gallery.place >= 0)
        self._recall.setEnabled(self._gallery.place >= 0)


def _percent(name: str, prefix: str, value: int, tooltip: str) -> QSpinBox:
    return named(QSpinBox(prefix=prefix, suffix="%", maximum=100, singleStep=5, value=value), name, tooltip)
