"""A list of texts with check boxes."""

from collections.abc import Iterable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from apstudio.app.style import named

Check = Qt.CheckState


class CheckList(QListWidget):
    def __init__(self, name: str, captions: Iterable[str] = ()) -> None:
        super().__init__()
        named(self, name)
        self.setWordWrap(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.set_captions(captions)

    def set_captions(self, captions: Iterable[str]) -> None:
        with QSignalBlocker(self):
            self.clear()
            for caption in captions:
                QListWidgetItem(caption, self).setCheckState(Check.Unchecked)

    def checked_rows(self) -> list[int]:
        return [row for row in range(self.count()) if self.item(row).checkState() == Check.Checked]

    def set_checked_rows(self, rows: Iterable[int]) -> None:
        """Check just these rows, without emitting `itemChanged`."""
        wanted = set(rows)
        with QSignalBlocker(self):
            for row in range(self.count()):
                self.item(row).setCheckState(Check.Checked if row in wanted else Check.Unchecked)
