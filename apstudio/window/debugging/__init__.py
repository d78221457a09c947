"""Debugging the program: steps, variables, watches, recording and tests."""

from apstudio.window.extension import Extension

EXTENSION = Extension()
