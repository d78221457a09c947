"""The window's style sheet, palette and icons, and helpers that show users' text without markup."""

import html
from typing import Any, TypeVar

import qtawesome
from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QComboBox, QLabel, QProxyStyle, QSlider, QWidget

from apstudio import theme

Widget = TypeVar("Widget", bound=QWidget)

_SHEET = """
QMainWindow::separator {{ background: {grid}; width: 3px; height: 3px; }}
QMainWindow::separator:hover {{ background: {accent}; }}
QMenuBar, QToolBar#transport {{ background: {surface}; border: none; }}
QToolBar#transport {{ border-bottom: 1px solid {grid}; padding: 0 6px; spacing: 3px; }}
QToolBar#clock_controls, QToolBar#tools {{ border: none; padding: 0; spacing: 3px; }}
QToolBar#transport::separator, QToolBar#clock_controls::separator {{
    background: {grid}; width: 1px; margin: 5px 4px;
}}
QStatusBar {{ border-top: 1px solid {grid}; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QToolTip {{ background: {surface}; color: {text}; border: 1px solid {outline}; padding: 2px; }}
QStatusBar QToolButton {{ border: none; padding: 0 4px; }}
QStatusBar::item {{ border: none; }}
QDockWidget::title {{ background: {background}; padding: 4px 8px; border-bottom: 1px solid {grid}; }}
QTabBar {{ qproperty-drawBase: 0; }}
QTabBar::tab {{ padding: 5px 9px; color: {faint_text}; border: none; border-bottom: 2px solid {grid}; }}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent}; }}
QLabel[role="help"] {{ color: {faint_text}; }}
QLabel[role="refusal"] {{ color: {error}; }}
QLabel[role="heading"] {{ font-weight: bold; }}
QLabel[role="notice"] {{ background: {running_line}; padding: 4px 8px; }}
QFrame[role="banner"] {{ background: {tint}; }}
QToolButton[role="workspace"] {{ border: none; border-radius: 4px; padding: 0 7px 2px; color: {text}; }}
QToolButton[role="workspace"]:hover {{ background: {grid}; }}
QToolButton[role="workspace"]:checked {{
    background: {tint}; color: {accent}; border-bottom: 2px solid {accent}; padding-bottom: 0;
    border-bottom-left-radius: 0; border-bottom-right-radius: 0;
}}
Palette::item {{ color: {text}; }}
Palette::item:disabled {{ color: {faint_text}; background: transparent; }}
Palette QScrollBar:vertical {{ width: 6px; background: {surface}; }}
#lane_scroller QScrollBar:vertical {{ width: 10px; background: {grid}; }}
Palette QScrollBar::handle, #lane_scroller QScrollBar::handle {{
    background: {outline}; border-radius: 3px; min-height: 24px;
}}
Palette QScrollBar::add-line, Palette QScrollBar::sub-line,
#lane_scroller QScrollBar::add-line, #lane_scroller QScrollBar::sub-line {{ height: 0; }}
Palette QScrollBar::add-page, Palette QScrollBar::sub-page,
#lane_scroller QScrollBar::add-page, #lane_scroller QScrollBar::sub-page {{ background: none; }}
Palette::item:enabled:hover, Palette::item:selected {{ background: {tint}; }}
QFrame#start_page {{ background: {surface}; border-top: 1px solid {grid}; }}
QFrame#start_side {{ background: {background}; border-right: 1px solid {grid}; }}
#start_page QListWidget {{ background: transparent; }}
#start_page QListWidget::item {{ padding: 3px; border-radius: 6px; color: {text}; }}
#start_page QListWidget::item:disabled {{ color: {faint_text}; }}
#start_page QListWidget::item:hover, #start_page QListWidget::item:selected {{ background: {tint}; }}
QCommandLinkButton {{ background: {surface}; border: 1px solid {grid}; border-radius: 6px; }}
QCommandLinkButton:hover, QCommandLinkButton:focus {{ background: {tint}; border-color: {accent}; }}
QToolButton[role="chip"] {{
    background: {surface}; border: 1px solid {grid}; border-radius: 9px; padding: 1px 4px;
}}
QToolButton[role="chip"]:hover, QToolButton[role="chip"]:focus {{ border-color: {accent}; }}
QToolButton[role="chip"]:checked {{ background: {accent}; border-color: {accent}; color: {surface}; }}
QToolButton[role="chip"]::menu-indicator {{ image: none; }}
"""
# Qt's Fusion style draws these parts a shade darker than the window, which is invisible in the dark theme.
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
    """Makes combo boxes, spin boxes and sliders ignore the wheel, so that it scrolls their panel.

    The style sees each widget once. A filter on the application would take the GIL for every event.
    """

    def polish(self, target: Any) -> Any:
        if isinstance(target, QComboBox | QAbstractSpinBox | QSlider):
            target.installEventFilter(self)
            if target.focusPolicy() == Qt.FocusPolicy.WheelFocus:
                target.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        return super().polish(target)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Wheel:
            return False
        # Qt passes an ignored event on to the parent, which scrolls.
        event.ignore()
        return True


def apply_theme(app: QApplication) -> None:
    app.setStyle(WheelSafeStyle("Fusion"))
    app.setPalette(create_qt_palette())


def create_qt_palette() -> QPalette:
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


def sign_colour(value: float, opacity: float = 1) -> QColor:
    """Return the colour of excitation for a positive value, and otherwise that of inhibition."""
    colours = theme.current()
    return faded(colours.excitation if value > 0 else colours.inhibition, opacity)


def blank_pixmap(size: QSize, pixel_ratio: float) -> QPixmap:
    """Return a transparent pixmap of this logical size and device pixel ratio."""
    picture = QPixmap(size * pixel_ratio)
    picture.setDevicePixelRatio(pixel_ratio)
    picture.fill(Qt.GlobalColor.transparent)
    return picture


def icon(name: str, colour: str | None = None) -> QIcon:
    """Return a Material Design icon by name. If its colour is a theme colour, it follows the theme."""
    colours = theme.current()
    ink, disabled = _shared_colour(colour or colours.outline), _shared_colour(colours.grid)
    made: QIcon = qtawesome.icon(f"mdi6.{name}", color=ink, color_disabled=disabled)
    return made


# qtawesome reads an icon's colour at each paint, so changing these colours in place recolours the icons.
_icon_colours: list[QColor] = []


def _shared_colour(colour: str) -> QColor:
    if QColor(colour) not in _icon_colours:
        _icon_colours.append(QColor(colour))
    return _icon_colours[_icon_colours.index(QColor(colour))]


def _update_icon_colours() -> None:
    for ink in _icon_colours:
        ink.setRgb(QColor(theme.to_current_theme(ink.name())).rgb())


theme.changed.connect(_update_icon_colours)


def code_font() -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setStyleHint(QFont.StyleHint.Monospace)
    font.setPointSizeF(QApplication.font().pointSizeF())
    return font


def named(widget: Widget, name: str, tooltip: str = "") -> Widget:
    """Set the widget's tooltip and its object name, which style sheets and tests use, and return it."""
    widget.setObjectName(name)
    widget.setToolTip(plain_tooltip(tooltip))
    return widget


def plain_label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setProperty("role", role)
    label.setWordWrap(wrap)
    return label


def plain_tooltip(*lines: str) -> str:
    """Return a tooltip that shows the lines as plain text, or "" if they are all empty."""
    text = "<br>".join(html.escape(line[:2000]) for line in lines if line)
    return text and f"<qt>{text}</qt>"


def escape_mnemonic(text: str) -> str:
    """Escape "&", which would mark a shortcut key in the caption of a button or menu."""
    return text.replace("&", "&&")


def html_link(target: str, text: str) -> str:
    """Return a link for a text browser, in the accent colour. `text` is plain text."""
    style = f"color: {theme.current().accent}; text-decoration: none"
    return f"<a href='{target}' style='{style}'>{html.escape(text)}</a>"
