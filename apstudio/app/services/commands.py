"""Command declarations, from which menus and toolbars are built. A command's ID never changes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from operator import attrgetter

from PySide6.QtCore import QObject, QSettings, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from apstudio.app.platform_support import native_shortcut
from apstudio.i18n import N_, _
from apstudio.style import icon, named, plain_tooltip
from apstudio.widgets import refill_on_show

MENUS = {
    "file": N_("&File"),
    "edit": N_("&Edit"),
    "arrange": N_("&Arrange"),
    "view": N_("&View"),
    "run": N_("&Run"),
    "debug": N_("&Debug"),
    "data": N_("Da&ta"),
    "maps": N_("&Maps"),
    "help": N_("&Help"),
}


@dataclass(frozen=True)
class Command:
    """Declares a menu command. `title` and `help` are untranslated.

    Commands with the same `group` number form one section of their menu, and lower numbers come first.
    """

    id: str
    title: str
    help: str
    icon: str = ""
    shortcuts: tuple[str, ...] = ()
    group: int = 0
    submenu: str = ""
    """The untranslated title of a submenu that holds this command with its neighbours in the group."""

    @property
    def menu(self) -> str:
        """The name of the command's menu, which is the first part of its ID: `file` for `file.save`."""
        return self.id.partition(".")[0]


class CommandRegistry(QObject):
    """Holds the window's commands, and gives the `QAction` of each by its ID."""

    def __init__(self, settings: QSettings) -> None:
        super().__init__()
        self._settings = settings
        self._commands: list[Command] = []
        self._actions: dict[str, QAction] = {}
        self._fillers: dict[str, Callable[[QMenu], None]] = {}

    def __getitem__(self, command_id: str) -> QAction:
        return self._actions[command_id]

    def __iter__(self) -> Iterator[Command]:
        return iter(self._commands)

    def add(self, command: Command, run: Callable[[], object], scope: QWidget | None = None) -> QAction:
        """Register a command. With `scope`, its shortcuts work only while that widget has the focus."""
        action = self._register(command)
        action.triggered.connect(lambda: run())
        if scope is not None:
            action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            scope.addAction(action)
        return action

    def add_toggle(self, command: Command, on_toggled: Callable[[bool], object], on: bool = False) -> QAction:
        action = self._register(command)
        action.setCheckable(True)
        action.setChecked(on)
        action.toggled.connect(on_toggled)
        return action

    def add_setting(self, command: Command, key: str, default: bool, apply: Callable[[bool], object]) -> None:
        """Register a toggle that the settings remember. `apply` gets its value now and at each change."""
        action = self.add_toggle(command, apply, bool(self._settings.value(key, default, bool)))
        action.toggled.connect(partial(self._settings.setValue, key))
        apply(action.isChecked())

    def choices(self, command: Command, parent: QWidget) -> list[QAction]:
        """Return the command's action or, for a submenu, its actions, which `parent` then owns."""
        if command.id not in self._fillers:
            return [self[command.id]]
        menu = QMenu(parent)
        self._fillers[command.id](menu)
        return [action for action in menu.actions() if not action.isSeparator()]

    def add_submenu(self, command: Command, fill: Callable[[QMenu], None]) -> None:
        """Register a submenu. Each time it opens, it is cleared and passed to `fill`."""
        self._register(command)
        self._fillers[command.id] = fill

    def build_menus(self, bar: QMenuBar) -> None:
        by_group = attrgetter("group")
        for name, title in MENUS.items():
            menu = QMenu(_(title), bar)
            bar.addMenu(menu)
            listed = sorted((command for command in self if command.menu == name), key=by_group)
            for _group, commands in groupby(listed, by_group):
                for submenu, neighbours in groupby(commands, attrgetter("submenu")):
                    parent = menu.addMenu(_(submenu)) if submenu else menu
                    for command in neighbours:
                        self._add_to_menu(command, parent)
                menu.addSeparator()

    def _register(self, command: Command) -> QAction:
        action = QAction(_(command.title), self)
        action.setObjectName(command.id)
        action.setShortcuts([native_shortcut(keys) for keys in command.shortcuts])
        action.setStatusTip(_(command.help))
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(plain_tooltip(_(command.help) + (f" ({keys})" if keys else "")))
        if command.icon:
            action.setIcon(icon(command.icon))
        self._commands.append(command)
        self._actions[command.id] = action
        return action

    def _add_to_menu(self, command: Command, menu: QMenu) -> None:
        action = self[command.id]
        if fill := self._fillers.get(command.id):
            submenu = named(QMenu(action.text(), menu), command.id)
            submenu.setIcon(action.icon())
            menu.addMenu(submenu)
            refill_on_show(submenu, fill)
        else:
            menu.addAction(action)
