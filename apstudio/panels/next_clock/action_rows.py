"""The rows of the Next clock panel. Each sets what one node or link will do in the next time step."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QGridLayout,
    QLabel,
    QLineEdit,
    QSpinBox,
    QToolButton,
    QWidget,
)

from apstudio import theme
from apstudio.app.services import CommandRegistry, LiveRun
from apstudio.app.services.pending_actions import ManualSignals, SignalKey
from apstudio.i18n import N_, _
from apstudio.model.actions import Action, learn, normalize_name, present
from apstudio.model.builtins import BUILTINS
from apstudio.model.elements import Link, Node
from apstudio.model.fields import NUMBER_CODER
from apstudio.style import escape_mnemonic, icon, named, plain_label, plain_tooltip
from apstudio.text_utils import join_items, split_items
from apstudio.widgets import create_popup_menu, hbox, tool_button

SAMPLE_NAMES = (N_("round"), N_("red"), N_("sweet"), N_("soft"))
CHECKBOX_VERBS = ("learn", "hold", "reset", "normalize")
_PRESENT_MODES = {"whole": (N_("Whole"), 100), "part": (N_("In part"), 50), "noise": (N_("With noise"), 30)}
_NAME_WIDTH = 90
_MAX_CHIP_WIDTH = 140
_MAX_IN_MENU = 60


def parse_names(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(normalize_name, split_items(text))))


def _sample_numbers(node: Node) -> list[str]:
    """Return a few evenly spaced numbers within a number coder's range, as text to suggest to the user.

    Each is rounded relative to the start of the range, so they stay distinct in a narrow range far from 0.
    """
    options, count = node.all_options(), len(SAMPLE_NAMES)
    lowest, span = options["lowest"], options["highest"] - options["lowest"]
    offsets = (Decimal(f"{span * step / (count + 1):g}") for step in range(1, count + 1))
    return list(dict.fromkeys(f"{float(Decimal(str(lowest)) + offset):.15g}" for offset in offsets))


class ActionRow(QWidget):
    def __init__(self, run: LiveRun) -> None:
        super().__init__()
        self._run, self._pending = run, run.pending_actions
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(4)
        self._pins: dict[SignalKey, QToolButton] = {}

    def refresh(self) -> None:
        for key, pin in self._pins.items():
            if (pinned := key in self._pending.now.pinned) != pin.property("pinned"):
                pin.setProperty("pinned", pinned)
                pin.setIcon(icon("pin", theme.current().accent) if pinned else icon("pin-outline"))
            pin.setChecked(pinned)

    def _create_pin(self, name: str, key: SignalKey, set_signal: Callable[[], object]) -> QToolButton:
        """Return a toggle button that keeps the signal `key` on in every clock, instead of only the next.

        Checking the button first calls `set_signal`, which turns the signal on.
        """

        def on_clicked(pinned: bool) -> None:
            if pinned:
                set_signal()
            self._pending.pin(key, pinned)

        pin = self._pins[key] = tool_button(
            f"keep {name}", "pin-outline", _("Keep this signal on in every clock.")
        )
        pin.setCheckable(True)
        pin.setIconSize(QSize(13, 13))
        pin.setFixedSize(17, 20)
        pin.clicked.connect(on_clicked)
        return pin

    def _elided(self, text: str, width: int) -> str:
        return self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, width)

    def _name_label(self, node: Node) -> QLabel:
        label = plain_label(self._elided(node.id, _NAME_WIDTH))
        label.setFixedWidth(_NAME_WIDTH)
        label.setToolTip(plain_tooltip(f"{node.id} {node.label}"))
        return label


class CoderRow(ActionRow):
    def __init__(self, run: LiveRun, commands: CommandRegistry, node: Node) -> None:
        super().__init__(run)
        self.setObjectName(node.id)
        self._id = node.id
        self._numeric = node.kind is NUMBER_CODER
        self._suggestions = _sample_numbers(node) if self._numeric else [_(name) for name in SAMPLE_NAMES]
        prompt = (
            "{lowest:.15g} … {highest:.15g}".format(**node.all_options())
            if self._numeric
            else _("name, name…")
        )
        self._names = named(QLineEdit(placeholderText=prompt), "names")
        self._mode = named(QComboBox(), "manner", _("Present each mask whole, a part of it, or with noise."))
        for mode, (caption, _percent) in _PRESENT_MODES.items():
            self._mode.addItem(_(caption), mode)
        self._percent = named(QSpinBox(minimum=1, maximum=99, suffix="%", singleStep=5), "percent")
        self._chips = [QToolButton() for _name in self._suggestions]
        self._more = named(QToolButton(), "more", _("All names presented in this run."))
        self._more.setText("…")
        self._create_layout(node)
        self._names.textEdited.connect(self._update_action)
        self._names.returnPressed.connect(lambda: commands["run.step"].trigger())
        self._mode.activated.connect(self._on_mode_chosen)
        self._percent.valueChanged.connect(self._update_action)
        for index, chip in enumerate(self._chips):
            chip.setCheckable(True)
            chip.clicked.connect(partial(self._toggle_chip, index))
        self._more.clicked.connect(self._show_names_menu)

    def refresh(self) -> None:
        super().refresh()
        names, part, noise = self._presentation(self._pending.now).details
        if parse_names(self._names.text()) != names:
            self._names.setText(join_items(names))
        mode = "part" if part < 1 else "noise" if noise else "whole"
        self._mode.setCurrentIndex(self._mode.findData(mode))
        self._percent.setVisible(mode != "whole")
        self._show_percent(round(100 * (noise or part)))
        self._update_suggestions(() if self._numeric else self._run.snapshot.names)
        for chip, name in zip(self._chips, self._suggestions, strict=True):
            chip.setText(escape_mnemonic(self._elided(name, _MAX_CHIP_WIDTH)))
            chip.setToolTip(plain_tooltip(name))
            chip.setChecked(name in names)
        self._fit_chips()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_chips()

    def _presentation(self, signals: ManualSignals) -> Action:
        return signals.on_nodes.get(("present", self._id), present(self._id))

    def _fit_chips(self) -> None:
        """Show as many buttons for suggested names as fit in the row, and a "…" menu if names remain."""
        free_width, shown = self.width() - _NAME_WIDTH - self._more.sizeHint().width(), set()
        for chip, name in zip(self._chips, self._suggestions, strict=True):
            free_width -= chip.sizeHint().width() + self._grid.spacing()
            chip.setVisible(free_width >= 0)
            if free_width >= 0:
                shown.add(name)
        self._more.setVisible(not (self._numeric or shown.issuperset(self._run.snapshot.names)))

    def _create_layout(self, node: Node) -> None:
        pin = self._create_pin("present", ("present", self._id), self._update_action)
        for chip in (*self._chips, self._more):
            chip.setProperty("role", "chip")
            chip.setMinimumWidth(24)
        self._grid.addWidget(self._name_label(node), 0, 0)
        self._grid.addLayout(hbox(self._names, self._mode, self._percent, pin), 0, 1)
        self._grid.addLayout(hbox(*self._chips, self._more, None), 1, 1)

    def _update_suggestions(self, known: Sequence[str]) -> None:
        """Suggest the names last presented, then others `known` to the run, then built-in examples."""
        count = len(self._chips)
        last = self._presentation(self._pending.last).details[0][:count]
        used = [name for name in self._suggestions if name in last or name in known]
        others = [name for name in known[: 2 * count] if name not in used][: count - len(used)]
        if fresh := [name for name in (*last, *others) if name not in used]:
            self._suggestions = list(dict.fromkeys((*last, *fresh, *used, *self._suggestions)))[:count]

    def _show_percent(self, percent: int) -> None:
        if percent != self._percent.value():
            with QSignalBlocker(self._percent):
                self._percent.setValue(percent)

    def _on_mode_chosen(self) -> None:
        self._show_percent(_PRESENT_MODES[self._mode.currentData()][1])
        self._update_action()

    def _toggle_chip(self, index: int) -> None:
        self._toggle(self._suggestions[index])

    def _toggle(self, name: str) -> None:
        names = parse_names(self._names.text())
        toggled = [each for each in names if each != name] if name in names else [*names, name]
        self._names.setText(join_items(toggled))
        self._update_action()

    def _show_names_menu(self) -> None:
        menu = create_popup_menu(self)
        known = self._run.snapshot.names
        for name in sorted(known[-_MAX_IN_MENU:]):
            menu.addAction(escape_mnemonic(name), partial(self._toggle, name))
        if len(known) > _MAX_IN_MENU:
            menu.addAction(_("Type the others.")).setEnabled(False)
        menu.popup(self._more.mapToGlobal(self._more.rect().bottomLeft()))

    def _update_action(self) -> None:
        mode = self._mode.currentData()
        shares = {} if mode == "whole" else {mode: self._percent.value() / 100}
        self._pending.set_action(present(self._id, *parse_names(self._names.text()), **shares))


class FieldRow(ActionRow):
    def __init__(self, run: LiveRun, node: Node) -> None:
        super().__init__(run)
        self.setObjectName(node.id)
        self._id = node.id
        self._checkboxes = {
            verb: named(QCheckBox(verb), verb, _(BUILTINS[verb].help))
            for verb in CHECKBOX_VERBS
            if verb in node.kind.actions
        }
        self._reinforcement = named(
            QDoubleSpinBox(minimum=-1, maximum=1, singleStep=0.1, value=1), "reinforcement"
        )
        self._reinforcement.setToolTip(_("The chance that a synapse is set or, if negative, cleared."))
        self._label = named(QLineEdit(placeholderText=_("label (optional)")), "label")
        self._learning = QWidget()
        caption = plain_label(_("Reinforcement"), "help")
        self._learning.setLayout(hbox(caption, self._reinforcement, self._label))
        checkboxes = hbox(spacing=0)
        for verb, checkbox in self._checkboxes.items():
            checkbox.clicked.connect(partial(self._update_action, verb))
            checkboxes.addWidget(checkbox)
            checkboxes.addWidget(self._create_pin(verb, (verb, node.id), partial(self._tick, verb)))
            checkboxes.addSpacing(4)
        checkboxes.addStretch()
        self._grid.addWidget(self._name_label(node), 0, 0)
        self._grid.addLayout(checkboxes, 0, 1)
        self._grid.addWidget(self._learning, 1, 1)
        self._reinforcement.valueChanged.connect(partial(self._update_action, "learn"))
        self._label.textEdited.connect(partial(self._update_action, "learn"))

    def refresh(self) -> None:
        super().refresh()
        on_nodes = self._pending.now.on_nodes
        for verb, checkbox in self._checkboxes.items():
            checkbox.setChecked((verb, self._id) in on_nodes)
        self._learning.setVisible(("learn", self._id) in on_nodes)
        # Reset to the defaults after use, or the next assembly would silently get this one's label.
        action = on_nodes.get(("learn", self._id), learn(self._id))
        if action != self._learn_action():
            with QSignalBlocker(self._reinforcement):
                self._reinforcement.setValue(action.details[0])
            self._label.setText(action.details[1] or "")

    def _tick(self, verb: str) -> None:
        self._checkboxes[verb].setChecked(True)
        self._update_action(verb)

    def _learn_action(self) -> Action:
        return learn(self._id, self._reinforcement.value(), self._label.text().strip() or None)

    def _update_action(self, verb: str, *_signal_values: object) -> None:
        if not self._checkboxes[verb].isChecked():
            self._pending.remove_action(verb, self._id)
        else:
            self._pending.set_action(self._learn_action() if verb == "learn" else Action(verb, self._id))


class LinkRow(ActionRow):
    def __init__(self, run: LiveRun, link: Link) -> None:
        super().__init__(run)
        self._serial = link.serial
        self._checkbox = named(QCheckBox(escape_mnemonic(str(link))), f"link {link.serial}")
        self._checkbox.setMinimumWidth(100)
        self._checkbox.setToolTip(_("Open this link in the next clock. A click on its gate does the same."))
        self._checkbox.clicked.connect(lambda: self._pending.toggle_link(self._serial))
        self._grid.addWidget(self._checkbox, 0, 0)
        self._grid.addWidget(self._create_pin(f"link {link.serial}", link.serial, self._open), 0, 1)
        self._grid.setColumnStretch(2, 1)

    def _open(self) -> None:
        if self._serial not in self._pending.now.links:
            self._pending.toggle_link(self._serial)

    def refresh(self) -> None:
        super().refresh()
        self._checkbox.setChecked(self._serial in self._pending.now.links)
