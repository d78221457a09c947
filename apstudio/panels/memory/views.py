"""The tabs of the Memory panel, which show the patterns, energy, weights and capacity."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QTabBar, QWidget

from apstudio.app.services import BackgroundTasks, LiveRun
from apstudio.i18n import N_, _
from apstudio.model.elements import Node
from apstudio.networks.memories.pattern_matrix import PatternMatrix
from apstudio.networks.memories.patterns import layers_of
from apstudio.networks.memories.summary import MemoryReport, sample_weights
from apstudio.panels.memory.charts import CapacityChart, EnergyChart
from apstudio.panels.memory.pixel_grid import PixelGrid
from apstudio.panels.memory.weight_matrix import WeightMatrix
from apstudio.style import named, plain_label
from apstudio.widgets import hbox, stack_vertically, vbox

_TABS = {
    "recall": N_("Patterns"),
    "energy": N_("Energy"),
    "weights": N_("Weights"),
    "capacity": N_("Capacity"),
}
_MIN_WIDTH_FOR_THREE = 480
_MIN_HEIGHT_FOR_TWO_ROWS = 300


class MemoryViews(QWidget):
    """The tabs that show a Hopfield net or BAM. They share widgets, so one chart can be on two tabs."""

    tab_changed = Signal()

    def __init__(self, run: LiveRun, tasks: BackgroundTasks) -> None:
        super().__init__()
        self._run = run
        self._node: Node | None = None
        self._report: MemoryReport | None = None
        self._weights_of: PatternMatrix | None = None
        self.pattern = named(PixelGrid(erased_value=-1), "pattern")
        self.state = named(PixelGrid(erased_value=0), "now", _("Draw a cue here. The right button erases."))
        self._energy = named(EnergyChart(), "energy", _("The energy at each clock since the last cue."))
        self._weights = named(WeightMatrix(), "weights")
        self._capacity = CapacityChart(tasks)
        self._energy_title = plain_label(_("Energy"), "help")
        self._columns = {
            "pattern": _titled(plain_label(_("Pattern"), "help"), self.pattern),
            "state": _titled(plain_label(_("Now"), "help"), self.state),
            "energy": _titled(self._energy_title, self._energy),
            "weights": self._weights,
            "capacity": self._capacity,
        }
        self._tabs = named(QTabBar(expanding=False), "memory_tabs")
        for title in _TABS.values():
            self._tabs.addTab(_(title))
        self._grids = QWidget()
        self._grids.setLayout(hbox((self._columns["pattern"], 1), (self._columns["state"], 1)))
        charts = [(self._columns[name], 1) for name in ("energy", "weights", "capacity")]
        self._box = hbox((self._grids, 1), *charts, spacing=6, margins=(0, 2, 0, 0))
        stack_vertically(self, self._tabs, self._box)
        self._tabs.currentChanged.connect(self._on_tab_changed)
        self._show_columns()

    @property
    def tab(self) -> str:
        return list(_TABS)[self._tabs.currentIndex()]

    def show_report(self, node: Node | None, report: MemoryReport | None) -> None:
        self._node, self._report = node, report
        layers = layers_of(node.all_options()) if node else ()
        self.state.show_shades(
            layers, report.shades if report else np.zeros(sum(each.size for each in layers))
        )
        if node is None:
            self._capacity.clear()
        if report is None:
            self._weights_of = None
            self._weights.show_sample(None)
        self._show_columns()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_columns()

    def _on_tab_changed(self) -> None:
        self._show_columns()
        self.tab_changed.emit()

    def _show_columns(self) -> None:
        shown = {"recall": ["pattern", "state"], "energy": ["state", "energy"]}.get(self.tab, [self.tab])
        tall = self.height() >= _MIN_HEIGHT_FOR_TWO_ROWS
        if self.tab == "recall" and (tall or self.width() >= _MIN_WIDTH_FOR_THREE * len(self.state.layers)):
            shown.append("energy")
        self._box.setDirection(QBoxLayout.Direction.TopToBottom if tall else QBoxLayout.Direction.LeftToRight)
        self._box.setStretch(0, 3 if self.tab == "recall" else 1)
        self._box.setStretch(1, 3 if tall else 2)
        self._grids.setVisible("state" in shown)
        for name in sorted(self._columns, key=shown.__contains__):
            self._columns[name].setVisible(name in shown)
        if "energy" in shown:
            self._update_energy()
        if (report := self._report) is None or self._node is None:
            return
        if "weights" in shown and report.stored is not self._weights_of:
            self._weights_of = report.stored
            question = partial(sample_weights, node=report.node)
            self._run.ask("memory weights", question, self._weights.show_sample, lambda _reason: None)
        if "capacity" in shown:
            self._capacity.show_node(self._node, len(report.stored.names))

    def _update_energy(self) -> None:
        report = self._report
        energies = report.energies if report and report.outcome.kind != "silent" else ()
        self._energy.show_energies(energies, report.clock if report else 0)
        self._energy_title.setText(
            _("Energy: {energy}").format(energy=f"{energies[-1]:.6g}".replace("-", "−"))
            if energies
            else _("Energy")
        )


def _titled(title: QWidget, view: QWidget) -> QWidget:
    box = QWidget()
    box.setLayout(column := vbox(title, (view, 1), spacing=1))
    column.setAlignment(title, Qt.AlignmentFlag.AlignHCenter)
    return box
