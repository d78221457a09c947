"""A searchable list of all commands with their shortcuts."""

import re
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from apstudio.app.services import MENUS, Command, CommandRegistry
from apstudio.canvas.controls.search_popup import SearchEntry, SearchPopup, filter_entries
from apstudio.i18n import N_, _

SEARCH = Command(
    "help.commands",
    N_("&All commands…"),
    N_("Find any command by typing, and see its shortcut."),
    "magnify",
    ("Ctrl+K", "Ctrl+Shift+P"),
)


class CommandSearch:
    def __init__(self, commands: CommandRegistry, window: QWidget) -> None:
        self._commands, self._window = commands, window
        commands.add(SEARCH, self._open)

    def _open(self) -> None:
        window, commands = self._window, self._commands
        entries: list[SearchEntry] = []
        chooser = SearchPopup(window, _("Type a part of a command's name"), partial(filter_entries, entries))
        for command in sorted(commands, key=lambda each: (list(MENUS).index(each.menu), each.group)):
            for action in commands.choices(command, chooser):
                title = _strip_mnemonic(action.text())
                if action is not commands[command.id]:
                    title = f"{_strip_mnemonic(_(command.title))}: {title}"
                keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
                help_text = (
                    f"{_strip_mnemonic(_(MENUS[command.menu]))} › {action.statusTip() or _(command.help)}"
                )
                entries.append(SearchEntry(title, action.trigger, keys, help_text, action.isEnabled()))
        # List commands with shortcuts first, or examples and recent files would fill the visible rows.
        entries.sort(key=lambda entry: not entry.detail)
        chooser.open_at(window.mapToGlobal(QPoint((window.width() - chooser.width()) // 2, 60)))


def _strip_mnemonic(caption: str) -> str:
    return re.sub("&(.)", r"\1", caption)
