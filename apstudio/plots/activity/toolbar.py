"""The toolbar of the Activity panel, which chooses the nodes, the plot style and the time span."""

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QComboBox, QCompleter, QLineEdit, QMenu, QToolButton, QWidget

from apstudio.i18n import _, ngettext
from apstudio.model.actions import normalize_name
from apstudio.plots.activity.time_axis import SPANS, TimeAxis
from apstudio.plots.labels import label_font
from apstudio.widgets import ElidedLabel, hbox


class ActivityToolbar(QWidget):
    style_changed = Signal()
    pin_requested = Signal(str)

    def __init__(self, axis: TimeAxis) -> None:
        super().__init__()
        self._axis = axis
        self.setFont(label_font())
        self._names: tuple[str, ...] = ()
        self.nodes_menu = QMenu(self)
        self.nodes_menu.setStyleSheet("QMenu { menu-scrollable: 1; }")
        self.nodes = _menu_button(_("Nodes"), self.nodes_menu)
        view_menu = QMenu(self)
        self.view = _menu_button(_("View"), view_menu)
        self.plot = _add_choices(view_menu, _("Raster"), _("Overlap curves"), _("Both"))
        view_menu.addSeparator()
        self.order = _add_choices(view_menu, _("By assembly"), _("By neuron number"))
        self.span = QComboBox(maxVisibleItems=len(SPANS) + 1)
        self.span.addItem(_("Automatic"))
        for span in SPANS:
            self.span.addItem(ngettext("{n} clock", "{n} clocks", span).format(n=span), span)
        self.follow = QToolButton()
        self.follow.setText(_("Follow"))
        self.follow.setCheckable(True)
        self.signals = QToolButton()
        self.signals.setText(_("Signals"))
        self.signals.setCheckable(True)
        self.pin = QLineEdit()
        self.pin.setPlaceholderText(_("Pin…"))
        self.pin.setFixedWidth(16 * self.fontMetrics().averageCharWidth())
        self._completions = QStringListModel(self)
        completer = QCompleter(self._completions, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.pin.setCompleter(completer)
        self.hover_label = ElidedLabel(mode=Qt.TextElideMode.ElideMiddle)
        self._lay_out()

        self.plot.triggered.connect(self._restyle)
        self.order.triggered.connect(self._restyle)
        self.span.activated.connect(lambda: axis.choose_span(self.span.currentData()))
        self.follow.clicked.connect(axis.set_following)
        self.pin.returnPressed.connect(self._on_pin_entered)
        # Queued, because the completer writes its choice into the box after this signal.
        completer.activated.connect(self._on_pin_entered, Qt.ConnectionType.QueuedConnection)

    def _lay_out(self) -> None:
        layout = hbox(spacing=3, margins=(3, 0, 3, 1))
        self.setLayout(layout)
        for control, purpose in (
            (self.nodes, _("Choose the nodes to plot")),
            (self.view, _("Plot spikes or overlaps, and choose the order of the neurons")),
            (self.span, _("How many clocks are shown. The wheel zooms too")),
            (self.follow, _("Keep the present clock in view. Drag a plot to look back")),
            (self.signals, _("Show the timing diagram of the control signals under the rasters")),
            (self.pin, _("Type a name to give it a band in every lane. Click its label to unpin it")),
        ):
            control.setFixedHeight(self.fontMetrics().height() + 4)
            control.setToolTip(purpose)
            control.setAccessibleName(purpose)
            layout.addWidget(control)
        layout.addSpacing(4)
        layout.addWidget(self.hover_label, 1)

    @property
    def shows_rasters(self) -> bool:
        return not self.plot.actions()[1].isChecked()

    @property
    def shows_curves(self) -> bool:
        return not self.plot.actions()[0].isChecked()

    @property
    def by_assembly(self) -> bool:
        return self.order.actions()[0].isChecked()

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

    def _on_pin_entered(self) -> None:
        typed = normalize_name(self.pin.text())
        self.pin.clear()
        if typed not in self._names:
            typed = typed.strip()
            typed = next((name for name in self._names if name.casefold() == typed.casefold()), typed)
        if typed:
            self.pin_requested.emit(typed)


def _menu_button(caption: str, menu: QMenu) -> QToolButton:
    button = QToolButton()
    button.setText(caption)
    button.setMenu(menu)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    # The style draws the menu's arrow in the corner without making room for it.
    button.setMinimumWidth(button.sizeHint().width() + button.fontMetrics().height() // 2)
    return button


def _add_choices(menu: QMenu, *captions: str) -> QActionGroup:
    group = QActionGroup(menu)
    for caption in captions:
        menu.addAction(QAction(caption, group, checkable=True, checked=not group.actions()))
    return group
