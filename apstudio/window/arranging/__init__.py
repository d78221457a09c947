"""Commands that find, copy, arrange and export the diagram."""

from apstudio.window.extension import Extension

EXTENSION = Extension()
