"""Commands as data. Menus and toolbars are built from them, and their IDs never change."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from apstudio.app.style import icon, named, plain_tooltip
from apstudio.i18n import N_, _

MENUS = {
    "file": N_("&File"),
    "edit": N_("&Edit"),
    "arrange": N_("&Arrange"),
    "view": N_("&View"),
    "run": N_("&Run"),
    "debug": N_("&Debug"),
    "maps": N_("&Maps"),
    "help": N_("&Help"),
}


@dataclass(frozen=True)
class Command:
    """`title` and `help` are untranslated. Within a menu, groups stand in order with a line between."""

    id: str
    title: str
    help: str
    icon: str = ""
    shortcuts: tuple[str, ...] = ()
    group: int = 0

    @property
    def menu(self) -> str:
        """The first part of the ID: `file.save` is in the menu `file`."""
        return self.id.partition(".")[0]


class Commands(QObject):
    """The commands of one window, each with its action."""

    def __init__(self) -> None:
        super().__init__()
        self._commands: list[Command] = []
        self._actions: dict[str, QAction] = {}
        self._fillers: dict[str, Callable[[QMenu], None]] = {}

    def __getitem__(self, command_id: str) -> QAction:
        return self._actions[command_id]

    def __iter__(self) -> Iterator[Command]:
        return iter(self._commands)

    def add(self, command: Command, run: Callable[[], object], scope: QWidget | None = None) -> QAction:
        """With a `scope`, the shortcuts work only while the focus is in that widget."""
        action = self._register(command)
        action.triggered.connect(lambda: run())
        if scope is not None:
            action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            scope.addAction(action)
        return action

    def add_switch(self, command: Command, turn: Callable[[bool], object], on: bool = False) -> QAction:
        action = self._register(command)
        action.setCheckable(True)
        action.setChecked(on)
        action.toggled.connect(turn)
        return action

    def choices(self, command: Command, parent: QWidget) -> list[QAction]:
        """What can be run under this command: its own action, or all in its submenu, which `parent` keeps."""
        if command.id not in self._fillers:
            return [self[command.id]]
        menu = QMenu(parent)
        self._fillers[command.id](menu)
        return [action for action in menu.actions() if not action.isSeparator()]

    def add_submenu(self, command: Command, fill: Callable[[QMenu], None]) -> None:
        """`fill` is given the emptied submenu each time that it opens."""
        self._register(command)
        self._fillers[command.id] = fill

    def build_menus(self, bar: QMenuBar) -> None:
        by_group = attrgetter("group")
        for name, title in MENUS.items():
            menu = QMenu(_(title), bar)
            bar.addMenu(menu)
            listed = sorted((command for command in self if command.menu == name), key=by_group)
            for _group, commands in groupby(listed, by_group):
                for command in commands:
                    self._put(command, menu)
                menu.addSeparator()

    def _register(self, command: Command) -> QAction:
        action = QAction(_(command.title), self)
        action.setObjectName(command.id)
        action.setShortcuts([QKeySequence(keys) for keys in command.shortcuts])
        action.setStatusTip(_(command.help))
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(plain_tooltip(_(command.help) + (f" ({keys})" if keys else "")))
        if command.icon:
            action.setIcon(icon(command.icon))
        self._commands.append(command)
        self._actions[command.id] = action
        return action

    def _put(self, command: Command, menu: QMenu) -> None:
        action = self[command.id]
        if fill := self._fillers.get(command.id):
            submenu = named(QMenu(action.text(), menu), command.id)
            submenu.setIcon(action.icon())
            menu.addMenu(submenu)
            submenu.aboutToShow.connect(lambda: _refill(submenu, fill))
        else:
            menu.addAction(action)


def _refill(menu: QMenu, fill: Callable[[QMenu], None]) -> None:
    menu.clear()
    fill(menu)
