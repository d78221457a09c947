"""Commands that find, copy, arrange and export the diagram. The workspace adds those that need its canvas."""

from apstudio.window.arranging.command_search import CommandSearch
from apstudio.window.core.extension import Extension

EXTENSION = Extension(features=(CommandSearch,))
