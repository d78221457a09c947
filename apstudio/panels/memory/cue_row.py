"""The controls that add noise to the selected pattern, present it as a cue, and start recall."""

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QComboBox, QSpinBox, QWidget

from apstudio.app.services import Document, LiveRun
from apstudio.i18n import _
from apstudio.model.actions import Action, reset
from apstudio.networks.memories import cue
from apstudio.networks.memories.patterns import Signs
from apstudio.panels.memory.gallery import PatternGallery
from apstudio.simulation.simulation import Simulation
from apstudio.style import named
from apstudio.widgets import hbox, tool_button, vbox

_FIRST_DELAY_MS = 450
_MIN_DELAY_MS = 40
_DELAY_FACTOR = 0.85
_MAX_CLOCKS = 200


class RecallAnimation(QObject):
    """Plays up to 200 clocks of recall, until the memory converges or cycles, or the user intervenes."""

    def __init__(self, document: Document, run: LiveRun, parent: QObject) -> None:
        super().__init__(parent)
        self._run = run
        self._node: str | None = None
        self._steps = 0
        self._expected_clock: int | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._request_state)
        document.opened.connect(self.stop)
        document.edited.connect(self.stop)

    def __bool__(self) -> bool:
        return self._node is not None

    def start(self, node: str, *cues: Action) -> None:
        self._node, self._steps, self._expected_clock = node, 0, None
        self._step(*cues)

    def stop(self) -> None:
        self._node = None
        self._timer.stop()

    def _step(self, *actions: Action) -> None:
        self._run.step_by_hand(actions)
        self._timer.start(max(round(_FIRST_DELAY_MS * _DELAY_FACTOR**self._steps), _MIN_DELAY_MS))
        self._steps += 1

    def _request_state(self) -> None:
        if (node := self._node) is None:
            return

        def read_state(run: Simulation) -> tuple[int, bool]:
            return run.clock, run.clock == run.latest and run.outcome(node)[0] == "moving"

        self._run.ask("memory recall", read_state, self._on_state, lambda _reason: self.stop())

    def _on_state(self, state: tuple[int, bool]) -> None:
        clock, moving = state
        if self._timer.isActive():
            return
        undisturbed = self._expected_clock in (None, clock) and self._run.snapshot.status == "paused"
        if self and moving and undisturbed and self._steps < _MAX_CLOCKS:
            self._expected_clock = clock + 1
            self._step()
        else:
            self.stop()


class CueRow(QWidget):
    """The controls that give a noisy pattern to a memory as a cue and play its recall.

    The parent sets `node` to the memory's ID, and `is_moving` while its state is still changing.
    """

    def __init__(self, document: Document, run: LiveRun, gallery: PatternGallery) -> None:
        super().__init__()
        self.node, self.is_moving = "", False
        self.recalling = RecallAnimation(document, run, self)
        self._run = run
        self._gallery = gallery
        self._noise = _create_percent_box(_("Noise "), 20)
        self._erase = _create_percent_box(_("Erase "), 0)
        named(self._noise, "noise", _("The share of the cue's cells that are inverted."))
        named(self._erase, "erase", _("The share of the cue that is erased, from below."))
        self._side = named(QComboBox(), "side", _("The layer that takes the cue."))
        self._side.addItems([_("From A"), _("From B")])
        cue_help = _("Take one clock: give the pattern as a cue.")
        self._cue = tool_button("cue", "", cue_help, lambda: self._apply_cue([self._current_cue()]), _("Cue"))
        recall_help = _("Take clocks until it rests, after a new cue if need be.")
        self._recall = tool_button("recall", "", recall_help, self._start_recall, _("Recall"))
        buttons = hbox(self._side, None, self._cue, self._recall)
        self.setLayout(vbox(hbox(self._noise, self._erase), buttons, spacing=4))
        gallery.current_changed.connect(self._update_controls)

    def apply_drawn_cue(self, signs: Signs) -> None:
        layers = [layer for layer in self._gallery.pattern_model.layers if signs[layer.span].any()]
        cues = [cue(self.node, signs[layer.span], side=layer.name) for layer in layers]
        self._apply_cue(cues or [reset(self.node)])

    def _apply_cue(self, actions: list[Action]) -> None:
        self.recalling.stop()
        self._run.step_by_hand(actions)

    def _start_recall(self) -> None:
        cues = [] if self.is_moving else [self._current_cue()]
        self.recalling.start(self.node, *cues)

    def _current_cue(self) -> Action:
        model = self._gallery.pattern_model
        noise, erase = self._noise.value() / 100, self._erase.value() / 100
        side = model.layers[min(self._side.currentIndex(), len(model.layers) - 1)].name
        return cue(self.node, model.names[self._gallery.current_row], noise, erase, side)

    def _update_controls(self) -> None:
        self._side.setVisible(len(self._gallery.pattern_model.layers) > 1)
        self._cue.setEnabled(self._gallery.current_row >= 0)
        self._recall.setEnabled(self._gallery.current_row >= 0)


def _create_percent_box(prefix: str, value: int) -> QSpinBox:
    return QSpinBox(prefix=prefix, suffix="%", maximum=100, singleStep=5, value=value)
