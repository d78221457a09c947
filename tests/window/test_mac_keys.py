import re
from types import SimpleNamespace

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QListWidget

from apstudio.app import platform_support
from apstudio.widgets import add_menu_action

# In Qt's names, where Ctrl is Command and Meta is Control.
TAKEN_BY_MACOS = re.compile(
    r"Ctrl\+(H|M|W|,|`|Space|Tab|F[1-35])|Ctrl\+Alt\+(H|M|D|8|Esc|F5)|Ctrl\+Shift\+[345Q]"
    r"|(Shift\+)?F11|Meta\+.*|Alt\+\w|Ins"
)


def test_every_command_has_a_key_of_its_own_that_a_mac_leaves_free(user, monkeypatch):
    monkeypatch.setattr(platform_support, "sys", SimpleNamespace(platform="darwin"))
    keys = [
        [platform_support.native_shortcut(each).toString() for each in command.shortcuts]
        for command in user.commands
        if command.shortcuts
    ]
    assert [first for first, *_others in keys if TAKEN_BY_MACOS.fullmatch(first)] == []
    every_key = [key for each in keys for key in each]
    assert len(every_key) == len(set(every_key))


def test_the_delete_key_of_a_mac_removes_from_a_view(qtbot):
    view, removed = QListWidget(), []
    qtbot.addWidget(view)
    add_menu_action(view, "Remove", QKeySequence.StandardKey.Delete, lambda: removed.append(True))
    with qtbot.waitActive(view):
        view.show()
    for key in (Qt.Key.Key_Backspace, Qt.Key.Key_Delete):
        qtbot.keyClick(view, key)
    assert len(removed) == 2
