"""Translation of everything that users read."""

import gettext
from pathlib import Path

_translation = gettext.translation("apstudio", Path(__file__).with_name("locale"), fallback=True)


def _(text: str) -> str:
    return _translation.gettext(text)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _translation.ngettext(singular, plural, count)


def N_(text: str) -> str:  # noqa: N802 - the name that gettext's tools look for
    """Mark text in a declaration, to be translated where it is shown."""
    return text
