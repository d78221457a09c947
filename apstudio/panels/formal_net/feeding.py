"""The row that feeds a net's inputs by hand."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QMenu, QToolButton, QWidget

from apstudio.app.services import Commands, LiveRun
from apstudio.app.style import named, plain_caption, plain_label
from apstudio.i18n import _
from apstudio.model.actions import Action
from apstudio.networks.formal import feed

_ROOM_FOR_CHIPS = 220


class FeedRow(QWidget):
    """A chip for each letter of the starting word. Those that do not fit are in a menu."""

    def __init__(self, run: LiveRun, commands: Commands) -> None:
        super().__init__()
        self._run = run
        self._node, self._letters = "", tuple[str, ...]()
        self._chips: dict[str, QToolButton] = {}
        self._more = self._chip("…", _("The other inputs."))
        self._menu = QMenu(self._more)
        self._menu.aboutToShow.connect(self._fill_menu)
        self._more.setMenu(self._menu)
        self._more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        step = named(QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon), "step")
        step.setDefaultAction(commands["run.step"])
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)
        self._row.setSpacing(4)
        for widget in (plain_label(_("Feed"), "heading"), self._more, step):
            self._row.addWidget(widget)
        self._row.addStretch()
        run.pending_actions.changed.connect(self._show_armed)

    def show_letters(self, node: str, letters: tuple[str, ...]) -> None:
        self._node = node
        if letters != self._letters:
            self._letters = letters
            self._make_chips()
        # What was renamed or deleted since it was chosen can no longer be fed.
        if not set(self._fed()) <= set(letters):
            self._arm([name for name in self._fed() if name in letters])
        self._show_armed()

    def _make_chips(self) -> None:
        for chip in self._chips.values():
            chip.hide()
            chip.deleteLater()
        self._chips, room = {}, _ROOM_FOR_CHIPS
        for name in self._letters:
            room -= self.fontMetrics().horizontalAdvance(name) + 28
            if room < 0:
                break
            chip = self._chips[name] = self._chip(name, _("Fire {name} in the next clock.").format(name=name))
            chip.setCheckable(True)
            chip.clicked.connect(lambda _on=False, name=name: self._toggle(name))
            self._row.insertWidget(self._row.indexOf(self._more), chip)
        self._more.setVisible(len(self._chips) < len(self._letters))

    def _chip(self, name: str, tooltip: str) -> QToolButton:
        chip = named(QToolButton(self), name, tooltip)
        chip.setText(plain_caption(name))
        chip.setProperty("role", "chip")
        return chip

    def _fill_menu(self) -> None:
        self._menu.clear()
        for name in self._letters[len(self._chips) :]:
            entry = self._menu.addAction(plain_caption(name))
            entry.setCheckable(True)
            entry.setChecked(name in self._fed())
            entry.triggered.connect(lambda _on=False, name=name: self._toggle(name))

    def _fed(self) -> tuple[str, ...]:
        return self._run.pending_actions.now.on_nodes.get(
            ("feed", self._node), Action("feed", self._node)
        ).details

    def _toggle(self, name: str) -> None:
        self._arm(sorted({*self._fed()} ^ {name}))

    def _arm(self, names: list[str]) -> None:
        if names:
            self._run.pending_actions.set_action(feed(self._node, *names))
        else:
            self._run.pending_actions.drop_action("feed", self._node)

    def _show_armed(self) -> None:
        for name, chip in self._chips.items():
            chip.setChecked(name in self._fed())
