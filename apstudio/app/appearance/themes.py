"""The Theme menu, which chooses the light, dark or system colours."""

from PySide6.QtCore import QObject, QSettings, Qt
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from apstudio import theme
from apstudio.app.appearance.recolouring import recolour
from apstudio.app.services import Command, CommandRegistry
from apstudio.app.style import create_qt_palette, style_sheet
from apstudio.app.widgets import fill_radio_menu
from apstudio.i18n import N_, _

THEME = Command("view.theme", N_("&Theme"), N_("Choose light or dark colours."), "theme-light-dark", group=3)
_CAPTIONS = {"system": N_("As the system"), "light": N_("Light"), "dark": N_("Dark")}
_SCHEMES = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}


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
        recolour(window)
