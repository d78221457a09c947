"""The theme, the language and the arrangement of panels."""

from apstudio.window.extension import Extension

EXTENSION = Extension()
