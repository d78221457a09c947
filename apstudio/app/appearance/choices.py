"""A menu of mutually exclusive choices."""

from collections.abc import Callable, Mapping

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu


def fill_radio_menu(
    menu: QMenu, captions: Mapping[str, str], chosen: str, choose: Callable[[str], None]
) -> None:
    group = menu.findChild(QActionGroup) or QActionGroup(menu)
    for name, caption in captions.items():
        action = group.addAction(menu.addAction(caption))
        action.setCheckable(True)
        action.setChecked(name == chosen)
        action.triggered.connect(lambda _on=False, name=name: choose(name))
