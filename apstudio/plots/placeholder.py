"""What a view says while it has nothing to draw."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from apstudio import theme


class Notice(QLabel):
    def __init__(self, text: str = "") -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setWordWrap(True)
        colours = theme.current()
        self.setStyleSheet(f"background: {colours.surface}; color: {colours.faint_text};")
