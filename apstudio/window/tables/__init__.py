"""The project's tables: importing and editing."""

from apstudio.window.extension import Extension

EXTENSION = Extension()
