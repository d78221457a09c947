"""Sweeps in the window."""

from apstudio.window.extension import Extension

EXTENSION = Extension()
