"""The row of buttons that chooses which inputs of a formal net fire in the next clock."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from apstudio.app.services import CommandRegistry, LiveRun
from apstudio.app.style import escape_mnemonic, named, plain_label
from apstudio.app.widgets import hbox
from apstudio.i18n import _
from apstudio.networks.formal import feed

_CHIPS_WIDTH = 220


class NetInputRow(QWidget):
    """Shows a toggle button for each input of the net. Those that do not fit go into a menu."""

    def __init__(self, run: LiveRun, commands: CommandRegistry) -> None:
        super().__init__()
        self._run = run
        self._node, self._inputs = "", tuple[str, ...]()
        self._chips: dict[str, QToolButton] = {}
        self._more = self._create_chip("…", _("The other inputs."))
        self._menu = QMenu(self._more)
        self._menu.aboutToShow.connect(self._fill_menu)
        self._more.setMenu(self._menu)
        self._more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        step = named(QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon), "step")
        step.setDefaultAction(commands["run.step"])
        self._row = hbox(plain_label(_("Feed"), "heading"), self._more, step, None, spacing=4)
        self.setLayout(self._row)
        run.pending_actions.changed.connect(self._update_chips)

    def show_inputs(self, node: str, inputs: tuple[str, ...]) -> None:
        self._node = node
        if inputs != self._inputs:
            self._inputs = inputs
            self._create_chips()
        # Drop the pending inputs that have since been renamed or deleted.
        if not set(self._pending_inputs()) <= set(inputs):
            self._set_inputs([name for name in self._pending_inputs() if name in inputs])
        self._update_chips()

    def _create_chips(self) -> None:
        for chip in self._chips.values():
            chip.hide()
            chip.deleteLater()
        self._chips, free_width = {}, _CHIPS_WIDTH
        for name in self._inputs:
            free_width -= self.fontMetrics().horizontalAdvance(name) + 28
            if free_width < 0:
                break
            chip = self._chips[name] = self._create_chip(
                name, _("Fire {name} in the next clock.").format(name=name)
            )
            chip.setCheckable(True)
            chip.clicked.connect(lambda _on=False, name=name: self._toggle(name))
            self._row.insertWidget(self._row.indexOf(self._more), chip)
        self._more.setVisible(len(self._chips) < len(self._inputs))

    def _create_chip(self, name: str, tooltip: str) -> QToolButton:
        chip = named(QToolButton(self), name, tooltip)
        chip.setText(escape_mnemonic(name))
        chip.setProperty("role", "chip")
        return chip

    def _fill_menu(self) -> None:
        self._menu.clear()
        for name in self._inputs[len(self._chips) :]:
            entry = self._menu.addAction(escape_mnemonic(name))
            entry.setCheckable(True)
            entry.setChecked(name in self._pending_inputs())
            entry.triggered.connect(lambda _on=False, name=name: self._toggle(name))

    def _pending_inputs(self) -> tuple[str, ...]:
        action = self._run.pending_actions.now.on_nodes.get(("feed", self._node))
        return action.details if action else ()

    def _toggle(self, name: str) -> None:
        self._set_inputs(sorted({*self._pending_inputs()} ^ {name}))

    def _set_inputs(self, names: list[str]) -> None:
        if names:
            self._run.pending_actions.set_action(feed(self._node, *names))
        else:
            self._run.pending_actions.remove_action("feed", self._node)

    def _update_chips(self) -> None:
        for name, chip in self._chips.items():
            chip.setChecked(name in self._pending_inputs())
