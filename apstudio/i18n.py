"""Translation of the user interface. The language is fixed when the first text is translated."""

import gettext
import locale
import os
from functools import cache
from pathlib import Path

LANGUAGES = {"en": "English", "ru": "Русский"}
LANGUAGE_VARIABLE = "APSTUDIO_LANGUAGE"


def _(text: str) -> str:
    # gettext answers an empty text with the catalogue's header.
    return text and _translation().gettext(text)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _translation().ngettext(singular, plural, count)


def N_(text: str) -> str:  # noqa: N802 - the name that gettext's tools look for
    """Mark text in a declaration, to be translated where it is shown."""
    return text


@cache
def language() -> str:
    return _language_code(os.environ.get(LANGUAGE_VARIABLE)) or saved_language() or _system_language()


def saved_language() -> str | None:
    """Return the language that the user saved, or None to follow the system."""
    try:
        return _language_code(choice_file().read_text(encoding="utf-8", errors="replace"))
    except OSError:
        return None


def save_language(code: str | None) -> None:
    """Save the language for the next start of the window or the command line. None follows the system."""
    choice_file().parent.mkdir(parents=True, exist_ok=True)
    choice_file().write_text(code or "", encoding="utf-8")


def choice_file() -> Path:
    """Return the file that stores the language apart from Qt's settings, so it can be read without Qt."""
    from platformdirs import user_config_path

    return user_config_path("apstudio", appauthor=False) / "language"


def _system_language() -> str:
    # Windows sets none of these variables, and names its locales like Russian_Russia.
    given = filter(None, map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")))
    preferences = next(given, None) or locale.setlocale(locale.LC_CTYPE)
    return next(filter(None, map(_language_code, preferences.split(":"))), "en")


def _language_code(name: str | None) -> str | None:
    code = (name or "").strip().lower()[:2]
    return code if code in LANGUAGES else None


@cache
def _translation() -> gettext.NullTranslations:
    if language() == "en":
        return gettext.NullTranslations()
    return gettext.translation("apstudio", Path(__file__).with_name("locale"), [language()])
