"""Commands that find, copy, arrange and export the diagram. The workspace adds those that need its canvas."""

from apstudio.app.command_search import CommandSearch
from apstudio.app.extension import Extension

EXTENSION = Extension(features=(CommandSearch,))
