"""A popup list that is filtered by typing, used to choose node kinds, nodes and commands."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import cast

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QHeaderView,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from apstudio import theme
from apstudio.i18n import _
from apstudio.style import plain_label
from apstudio.widgets import vbox

_MAX_SHOWN = 200
_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


@dataclass(frozen=True)
class SearchEntry:
    title: str
    run: Callable[[], object]
    detail: str = ""
    """Secondary text at the right of the row, such as a shortcut."""
    help: str = ""
    enabled: bool = True


def filter_entries(entries: Sequence[SearchEntry], text: str) -> list[SearchEntry]:
    """Return the entries that contain every typed word, with exact and prefix matches first."""
    typed = " ".join(text.casefold().split())
    ranked = []
    for entry in entries:
        title, aside = entry.title.casefold(), entry.detail.casefold()
        places = (title, f"{title} {aside}", f"{title} {aside} {entry.help.casefold()}")
        misses = sum(not all(word in place for word in typed.split()) for place in places)
        if misses < len(places):
            exact = bool(typed) and typed in (title, aside)
            beginnings = title.startswith(typed) + (f" {typed}" in f" {title}")
            ranked.append(((not entry.enabled, not exact, misses, -beginnings), entry))
    return [entry for _rank, entry in sorted(ranked, key=lambda pair: pair[0])]


class SearchPopup(QFrame):
    def __init__(
        self, parent: QWidget, prompt: str, entries_for: Callable[[str], Sequence[SearchEntry]]
    ) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setFrameShape(QFrame.Shape.Box)
        self._entries_for = entries_for
        self.entries: Sequence[SearchEntry] = ()
        self.line = QLineEdit(placeholderText=prompt)
        self.line.setAccessibleName(prompt)
        self.line.installEventFilter(self)
        self._list = QTreeWidget(columnCount=2)
        self._list.setHeaderHidden(True)
        self._list.setRootIsDecorated(False)
        self._list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._list.header().setStretchLastSection(False)
        self._list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self._help = plain_label(role="help", wrap=True)
        self._help.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self.setLayout(vbox(self.line, self._list, self._help, margins=(6, 6, 6, 4)))
        self.resize(self.fontMetrics().averageCharWidth() * 62, self.fontMetrics().lineSpacing() * 20)
        self.line.textChanged.connect(self._populate)
        self.line.returnPressed.connect(self._choose)
        self._list.itemClicked.connect(self._on_item_clicked)
        self._list.currentItemChanged.connect(self._update_help)

    def open_at(self, corner: QPoint, text: str = "") -> None:
        """Open the popup at the global position `corner`, moved if needed to fit on the screen."""
        room = (QApplication.screenAt(corner) or self.screen()).availableGeometry()
        x = max(room.left(), min(corner.x(), room.right() - self.width()))
        self.move(x, max(room.top(), min(corner.y(), room.bottom() - self.height())))
        self.line.setText(text)
        self._populate()
        self.show()
        self.line.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.KeyPress and cast(QKeyEvent, event).key() in _LIST_KEYS:
            QApplication.sendEvent(self._list, event)
            return True
        return False

    def _populate(self) -> None:
        self._list.clear()
        self.entries = self._entries_for(self.line.text())[:_MAX_SHOWN]
        for entry in self.entries:
            row = QTreeWidgetItem(self._list, [" ".join(entry.title[:120].split()), f"{entry.detail:.30}"])
            row.setForeground(1, QColor(theme.current().faint_text))
            row.setDisabled(not entry.enabled)
        if first := self._list.topLevelItem(0):
            self._list.setCurrentItem(first)
        self._update_help()

    def _current(self) -> SearchEntry | None:
        row = self._list.currentIndex().row()
        return self.entries[row] if 0 <= row < len(self.entries) else None

    def _update_help(self) -> None:
        # A disabled row cannot be the current one.
        entry = self._current() or next(iter(self.entries), None)
        self._help.setText(entry.help if entry else _("Nothing matches."))

    def _on_item_clicked(self, row: QTreeWidgetItem) -> None:
        # A disabled row reports its click too, while another row stays the current one.
        if not row.isDisabled():
            self._choose()

    def _choose(self) -> None:
        if (entry := self._current()) and entry.enabled:
            self.close()
            entry.run()
