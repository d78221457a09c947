"""The controls above the plots."""

from typing import Any

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QCompleter,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QMenu,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from apstudio.i18n import _, ngettext
from apstudio.model.actions import normalize_name
from apstudio.plots.activity.time_axis import SPANS, TimeAxis
from apstudio.plots.labels import label_font


class ActivityToolbar(QWidget):
    style_changed = Signal()
    pin_requested = Signal(str)

    def __init__(self, axis: TimeAxis) -> None:
        super().__init__()
        self._axis = axis
        self._names: tuple[str, ...] = ()
        self.nodes_menu = QMenu(self)
        self.nodes_menu.setStyleSheet("QMenu { menu-scrollable: 1; }")
        self.nodes = QToolButton()
        self.nodes.setText(_("Nodes"))
        self.nodes.setMenu(self.nodes_menu)
        self.nodes.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        # The style draws the menu's arrow in the corner without making room for it.
        self.nodes.setMinimumWidth(self.nodes.sizeHint().width() + self.fontMetrics().height())
        self.plot = _choice({"raster": _("Raster"), "curves": _("Overlap curves"), "both": _("Both")})
        self.order = _choice({True: _("By assembly"), False: _("By neuron number")})
        clocks = {span: ngettext("{n} clock", "{n} clocks", span).format(n=span) for span in SPANS}
        self.span = _choice({None: _("Automatic"), **clocks})
        self.follow = QToolButton()
        self.follow.setText(_("Follow"))
        self.follow.setCheckable(True)
        self.signals = QToolButton()
        self.signals.setText(_("Signals"))
        self.signals.setCheckable(True)
        self.pin = QLineEdit()
        self.pin.setPlaceholderText(_("Pin an assembly…"))
        self.pin.setMaximumWidth(self.fontMetrics().averageCharWidth() * 26)
        self._completions = QStringListModel(self)
        completer = QCompleter(self._completions, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.pin.setCompleter(completer)
        self.hover_label = QLabel()
        self.hover_label.setTextFormat(Qt.TextFormat.PlainText)
        # Two small lines fit where one would be cut off.
        self.hover_label.setFont(label_font())
        self.hover_label.setWordWrap(True)
        self.hover_label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._lay_out()

        self.plot.currentIndexChanged.connect(self._restyle)
        self.order.currentIndexChanged.connect(self._restyle)
        self.span.activated.connect(self._choose_span)
        self.follow.clicked.connect(axis.set_following)
        self.pin.returnPressed.connect(self._on_pin_entered)
        # Queued, because the completer writes its choice into the box after this signal.
        completer.activated.connect(self._on_pin_entered, Qt.ConnectionType.QueuedConnection)

    def _lay_out(self) -> None:
        layout = QHBoxLayout(self)
        layout.setContentsMargins(4, 2, 4, 2)
        layout.setSpacing(4)
        for control, purpose in (
            (self.nodes, _("Choose the nodes to plot")),
            (self.plot, _("Plot the spikes, the overlaps with assemblies, or both")),
            (self.order, _("The order of the neurons in a raster")),
            (self.span, _("How many clocks are shown. The wheel zooms too")),
            (self.follow, _("Keep the present clock in view. Drag a plot to look back")),
            (self.signals, _("Show the timing diagram of the control signals under the rasters")),
            (self.pin, _("Type a name to give it a band in every lane. Click its label to unpin it")),
        ):
            control.setToolTip(purpose)
            control.setAccessibleName(purpose)
            layout.addWidget(control)
        layout.addSpacing(8)
        layout.addWidget(self.hover_label, 1)

    @property
    def shows_rasters(self) -> bool:
        return bool(self.plot.currentData() != "curves")

    @property
    def shows_curves(self) -> bool:
        return bool(self.plot.currentData() != "raster")

    @property
    def by_assembly(self) -> bool:
        return bool(self.order.currentData())

    def show_axis(self) -> None:
        self.follow.setChecked(self._axis.following)
        self.span.setCurrentIndex((None, *SPANS).index(self._axis.chosen_span))

    def set_names(self, names: tuple[str, ...]) -> None:
        if names != self._names:
            self._names = names
            self._completions.setStringList(list(names))

    def _restyle(self) -> None:
        self.order.setEnabled(self.shows_rasters)
        self.style_changed.emit()

    def _choose_span(self) -> None:
        self._axis.choose_span(self.span.currentData())

    def _on_pin_entered(self) -> None:
        typed = normalize_name(self.pin.text())
        self.pin.clear()
        if typed not in self._names:
            typed = typed.strip()
            typed = next((name for name in self._names if name.casefold() == typed.casefold()), typed)
        if typed:
            self.pin_requested.emit(typed)


def _choice(captions: dict[Any, str]) -> QComboBox:
    box = QComboBox()
    box.setMaxVisibleItems(len(captions))
    for value, caption in captions.items():
        box.addItem(caption, value)
    return box
