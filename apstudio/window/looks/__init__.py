"""The theme, the language and the arrangement of panels."""

from apstudio.window.core.extension import Extension
from apstudio.window.looks.arrangement import Arrangement
from apstudio.window.looks.language import LanguageChoice
from apstudio.window.looks.themes import ThemeChoice

EXTENSION = Extension((Arrangement, ThemeChoice, LanguageChoice))
