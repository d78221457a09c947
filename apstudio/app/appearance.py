"""The Theme and Language menus, and the recolouring of widgets when the theme changes."""

import re
from functools import cache

from PySide6.QtCore import QLibraryInfo, QObject, QSettings, QSignalBlocker, Qt, QTranslator
from PySide6.QtGui import QBrush, QColor, QTextCursor, QTextDocument
from PySide6.QtWidgets import (
    QApplication,
    QGraphicsView,
    QMenu,
    QMessageBox,
    QTextBrowser,
    QTreeWidget,
    QTreeWidgetItemIterator,
    QWidget,
)

from apstudio import i18n, theme
from apstudio.app.services import Command, CommandRegistry
from apstudio.i18n import N_, _
from apstudio.style import create_qt_palette, style_sheet
from apstudio.widgets import fill_radio_menu

THEME = Command("view.theme", N_("&Theme"), N_("Choose light or dark colours."), "theme-light-dark", group=3)
_CAPTIONS = {"system": N_("As the system"), "light": N_("Light"), "dark": N_("Dark")}
_SCHEMES = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
# Matches #rrggbb and #aarrggbb.
_COLOUR = re.compile(r"#([0-9a-f]{2})?([0-9a-f]{6})\b")
LANGUAGE = Command(
    "view.language", N_("&Language"), N_("Choose the language for the next start."), "translate", group=3
)
# Each message is in the chosen language, since the user may not read the current one.
_RESTART_MESSAGES = {
    "en": "apstudio will be in English from its next start.",
    "ru": "Со следующего запуска apstudio будет на русском языке.",
}


@cache
def _install_qt_translator() -> None:
    translator = QTranslator(QApplication.instance())
    folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    if translator.load(f"qtbase_{i18n.language()}", folder):
        QApplication.installTranslator(translator)


class LanguageMenu:
    def __init__(self, commands: CommandRegistry, window: QWidget) -> None:
        self._window = window
        commands.add_submenu(LANGUAGE, self._fill_menu)
        _install_qt_translator()

    def _fill_menu(self, menu: QMenu) -> None:
        fill_radio_menu(
            menu, {"": _("As the system"), **i18n.LANGUAGES}, i18n.saved_language() or "", self._set_language
        )

    def _set_language(self, code: str) -> None:
        try:
            i18n.save_language(code)
            text = _RESTART_MESSAGES.get(code) or _("apstudio will follow the system from its next start.")
        except OSError as error:
            text = _("Cannot keep the choice in “{path}”: {reason}. Set {variable} instead.").format(
                path=i18n.choice_file(), reason=error.strerror, variable=i18n.LANGUAGE_VARIABLE
            )
        box = QMessageBox(QMessageBox.Icon.Information, "apstudio", text, parent=self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()


class ThemeMenu(QObject):
    def __init__(self, commands: CommandRegistry, settings: QSettings, window: QWidget) -> None:
        super().__init__()
        self._settings, self._window = settings, window
        commands.add_submenu(THEME, self._fill_menu)
        theme.changed.connect(self._repaint)
        QApplication.styleHints().colorSchemeChanged.connect(self._on_scheme_changed)
        self._apply()

    @property
    def _chosen(self) -> str:
        stored = str(self._settings.value("theme"))
        return stored if stored in _SCHEMES else "system"

    def _fill_menu(self, menu: QMenu) -> None:
        fill_radio_menu(
            menu, {name: _(caption) for name, caption in _CAPTIONS.items()}, self._chosen, self._set_theme
        )

    def _set_theme(self, name: str) -> None:
        self._settings.setValue("theme", name)
        self._apply()

    def _apply(self) -> None:
        hints = QApplication.styleHints()
        # This sets the colours of the title bar and native dialogs, on platforms that support it.
        hints.setColorScheme(_SCHEMES.get(self._chosen, Qt.ColorScheme.Unknown))
        self._on_scheme_changed(hints.colorScheme())

    def _on_scheme_changed(self, system_scheme: Qt.ColorScheme) -> None:
        dark = _SCHEMES.get(self._chosen, system_scheme) == Qt.ColorScheme.Dark
        theme.set_current(theme.DARK if dark else theme.LIGHT)

    def _repaint(self) -> None:
        window = self._window
        QApplication.setPalette(create_qt_palette())
        # Polish first, because an unpolished widget keeps using its first style sheet.
        window.ensurePolished()
        window.setStyleSheet(style_sheet())
        _recolour(window)


def _recolour(window: QWidget) -> None:
    """Update the colours of the old theme that style sheets, documents and item views still hold."""
    for widget in window.findChildren(QWidget):
        if sheet := widget.styleSheet():
            widget.setStyleSheet(_recolour_markup(sheet))
        if isinstance(widget, QTextBrowser):
            _recolour_text(widget.document())
        elif isinstance(widget, QTreeWidget):
            _recolour_rows(widget)
        elif isinstance(widget, QGraphicsView):
            widget.resetCachedContent()
            for item in widget.items():
                item.update()
        QWidget.update(widget)


def _recolour_markup(text: str) -> str:
    return _COLOUR.sub(lambda found: f"#{found[1] or ''}{theme.to_current_theme(f'#{found[2]}')[1:]}", text)


def _recolour_brush(brush: QBrush) -> QColor:
    return QColor(_recolour_markup(brush.color().name(QColor.NameFormat.HexArgb)))


def _recolour_text(document: QTextDocument) -> None:
    cursor, block = QTextCursor(document), document.firstBlock()
    cursor.beginEditBlock()
    while block.isValid():
        for span in block.textFormats():
            char_format = span.format
            if char_format.foreground().style() != Qt.BrushStyle.NoBrush:
                char_format.setForeground(_recolour_brush(char_format.foreground()))
                start = block.position() + span.start
                cursor.setPosition(start)
                cursor.setPosition(start + span.length, QTextCursor.MoveMode.KeepAnchor)
                cursor.setCharFormat(char_format)
        block = block.next()
    cursor.endEditBlock()


def _recolour_rows(tree: QTreeWidget) -> None:
    # Block signals, so that a new colour is not taken for an edit by the user.
    with QSignalBlocker(tree):
        for row in (each.value() for each in QTreeWidgetItemIterator(tree)):  # type: ignore[attr-defined]
            for column in range(row.columnCount()):
                for role in (Qt.ItemDataRole.ForegroundRole, Qt.ItemDataRole.BackgroundRole):
                    if (kept := row.data(column, role)) is not None:
                        row.setData(column, role, QBrush(_recolour_brush(QBrush(kept))))
