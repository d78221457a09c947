"""The theme, the language and the arrangement of panels."""

from apstudio.app.appearance.language import LanguageChoice
from apstudio.app.appearance.saved_layout import Arrangement
from apstudio.app.appearance.themes import ThemeChoice
from apstudio.app.extension import Extension

EXTENSION = Extension((Arrangement, ThemeChoice, LanguageChoice))
