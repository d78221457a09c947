"""Autosave, recovery and unexpected failures."""

from apstudio.window.extension import Extension

EXTENSION = Extension()
