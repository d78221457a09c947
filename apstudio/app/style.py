"""The window's look, made from the theme, and labels that show users' text as it was typed."""

import html
from typing import Any, TypeVar

import qtawesome
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QComboBox, QLabel, QProxyStyle, QSlider, QWidget

from apstudio import theme

Widget = TypeVar("Widget", bound=QWidget)

_SHEET = """
QMainWindow::separator {{ background: {grid}; width: 3px; height: 3px; }}
QMainWindow::separator:hover {{ background: {accent}; }}
QMenuBar, QToolBar#transport {{ background: {surface}; border: none; }}
QToolBar#transport {{ border-bottom: 1px solid {grid}; padding: 2px 6px; spacing: 3px; }}
QToolBar#transport::separator {{ background: {grid}; width: 1px; margin: 5px 4px; }}
QStatusBar {{ border-top: 1px solid {grid}; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QToolTip {{ background: {surface}; color: {text}; border: 1px solid {outline}; padding: 2px; }}
QStatusBar::item {{ border: none; }}
QDockWidget::title {{ background: {background}; padding: 6px 8px; border-bottom: 1px solid {grid}; }}
QTabBar {{ qproperty-drawBase: 0; }}
QTabBar::tab {{ padding: 5px 9px; color: {faint_text}; border: none; border-bottom: 2px solid {grid}; }}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent}; }}
QLabel[role="help"] {{ color: {faint_text}; }}
QLabel[role="refusal"] {{ color: {error}; }}
QLabel[role="heading"] {{ font-weight: bold; }}
QLabel[role="notice"] {{ background: {running_line}; padding: 4px 8px; }}
QFrame[role="banner"] {{ background: {tint}; }}
QToolButton[role="chip"] {{
    background: {surface}; border: 1px solid {grid}; border-radius: 9px; padding: 1px 4px;
}}
QToolButton[role="chip"]:hover, QToolButton[role="chip"]:focus {{ border-color: {accent}; }}
QToolButton[role="chip"]:checked {{ background: {accent}; border-color: {accent}; color: {surface}; }}
QToolButton[role="chip"]::menu-indicator {{ image: none; }}
"""
# Fusion marks these with a shade darker than the window, which a dark window hides.
_DARK_SHEET = """
QToolButton:checked, QPushButton:checked {{ color: {accent}; }}
QMenu {{ border: 1px solid {grid}; }}
QCheckBox::indicator:unchecked, QRadioButton::indicator:unchecked, QAbstractItemView::indicator:unchecked {{
    width: 12px; height: 12px; background: {surface}; border: 1px solid {outline};
}}
QRadioButton::indicator:unchecked {{ border-radius: 7px; }}
QCheckBox::indicator:unchecked:focus {{ border-color: {accent}; }}
"""


class WheelSafeStyle(QProxyStyle):
    """A style meets every widget once. A filter on the application would take the GIL for every event."""

    def polish(self, target: Any) -> Any:
        if isinstance(target, QComboBox | QAbstractSpinBox | QSlider):
            target.installEventFilter(self)
            if target.focusPolicy() == Qt.FocusPolicy.WheelFocus:
                target.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        return super().polish(target)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Wheel:
            return False
        # Qt offers an ignored event to the parent.
        event.ignore()
        return True


def apply_theme(app: QApplication) -> None:
    app.setStyle(WheelSafeStyle("Fusion"))
    app.setPalette(palette())


def palette() -> QPalette:
    colours, role = theme.current(), QPalette.ColorRole
    made = QPalette(QColor(colours.background))
    for roles, colour in (
        ((role.Window, role.AlternateBase), colours.background),
        ((role.Base, role.HighlightedText, role.ToolTipBase), colours.surface),
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), colours.text),
        ((role.Highlight, role.Link, role.Accent), colours.accent),
        ((role.PlaceholderText,), colours.faint_text),
        ((role.Button,), colours.grid if colours is theme.DARK else colours.background),
    ):
        for each in roles:
            made.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        made.setColor(QPalette.ColorGroup.Disabled, each, faded(colours.faint_text, 0.55))
    return made


def style_sheet() -> str:
    colours = theme.current()
    sheet = _SHEET + _DARK_SHEET if colours is theme.DARK else _SHEET
    return sheet.format(**vars(colours), tint=faded(colours.accent, 0.1).name(QColor.NameFormat.HexArgb))


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def icon(name: str, colour: str | None = None) -> QIcon:
    """By its name among the Material Design icons. It follows the theme, if its colour is a theme's."""
    colours = theme.current()
    ink, pale = _ink(colour or colours.outline), _ink(colours.grid)
    made: QIcon = qtawesome.icon(f"mdi6.{name}", color=ink, color_disabled=pale)
    return made


# qtawesome reads an icon's colour at each painting, so changing one of these in place changes its icons.
_inks: list[QColor] = []


def _ink(colour: str) -> QColor:
    if QColor(colour) not in _inks:
        _inks.append(QColor(colour))
    return _inks[_inks.index(QColor(colour))]


def _change_inks() -> None:
    for ink in _inks:
        ink.setRgb(QColor(theme.counterpart(ink.name())).rgb())


theme.changed.connect(_change_inks)


def code_font() -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setStyleHint(QFont.StyleHint.Monospace)
    font.setPointSizeF(QApplication.font().pointSizeF())
    return font


def named(widget: Widget, name: str, tooltip: str = "") -> Widget:
    """Give it the stable name by which style sheets, tests and saved layouts know it."""
    widget.setObjectName(name)
    widget.setToolTip(plain_tooltip(tooltip) if tooltip else "")
    return widget


def plain_label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setProperty("role", role)
    label.setWordWrap(wrap)
    return label


def plain_tooltip(text: str) -> str:
    return f"<qt>{html.escape(text)}</qt>"


def plain_caption(text: str) -> str:
    """For a button or a menu, where & would mark a key."""
    return text.replace("&", "&&")
