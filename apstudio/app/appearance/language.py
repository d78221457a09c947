"""The Language menu, and the translation of Qt's own texts."""

from functools import cache

from PySide6.QtCore import QLibraryInfo, QObject, Qt, QTranslator
from PySide6.QtWidgets import QApplication, QMenu, QMessageBox, QWidget

from apstudio import i18n
from apstudio.app.services import Command, CommandRegistry
from apstudio.i18n import N_, _
from apstudio.widgets import fill_radio_menu

LANGUAGE = Command(
    "view.language", N_("&Language"), N_("Choose the language for the next start."), "translate", group=3
)
# Each message is in the chosen language, since the user may not read the current one.
_RESTART_MESSAGES = {
    "en": "apstudio will be in English from its next start.",
    "ru": "Со следующего запуска apstudio будет на русском языке.",
}


@cache
def install_qt_translator() -> None:
    translator = QTranslator(QApplication.instance())
    folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    if translator.load(f"qtbase_{i18n.language()}", folder):
        QApplication.installTranslator(translator)


class LanguageMenu(QObject):
    def __init__(self, commands: CommandRegistry, window: QWidget) -> None:
        super().__init__()
        self._window = window
        commands.add_submenu(LANGUAGE, self._fill_menu)
        install_qt_translator()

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
