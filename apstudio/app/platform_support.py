"""What the window does differently on Windows and macOS."""

import os
import re
import sys
from pathlib import Path

from PySide6.QtGui import QFont, QKeySequence
from PySide6.QtWidgets import QApplication

# The families for text and for code, best first. Without any of them, Qt may take an icon font.
_FONTS = {
    "win32": (["Segoe UI", "Tahoma", "Arial"], ["Consolas", "Courier New", "Liberation Mono"]),
    "darwin": (["Helvetica Neue"], ["Menlo"]),
}
# macOS takes F11 to show the desktop and Command+F5 for VoiceOver. Qt calls the Command key Ctrl.
_MAC_KEYS = {"F11": "Ctrl+I", "Shift+F11": "Ctrl+Shift+I", "Ctrl+F5": "Ctrl+Shift+N"}


def set_up_offscreen_fonts(app: QApplication) -> None:
    """Give Qt's offscreen platform the system's fonts. Call this before any text is measured."""
    if app.platformName() != "offscreen" or sys.platform not in _FONTS:
        return
    # On Windows this platform looks only in Qt's own font folder, which is empty.
    if windows := os.environ.get("SYSTEMROOT"):
        os.environ.setdefault("QT_QPA_FONTDIR", str(Path(windows, "Fonts")))
    text_families, code_families = _FONTS[sys.platform]
    QFont.insertSubstitutions("monospace", code_families)
    app.setFont(QFont(text_families, app.font().pointSize()))


def native_shortcut(keys: str) -> QKeySequence:
    """Return the shortcut, or its replacement on a Mac if the system uses those keys."""
    if sys.platform == "darwin":
        # Option with a letter or a digit types a character, such as # on a British keyboard.
        keys = f"Ctrl+{keys}" if re.fullmatch(r"Alt\+\w", keys) else _MAC_KEYS.get(keys, keys)
    return QKeySequence(keys)
