"""Autosave, recovery and unexpected failures."""

from apstudio.window.core.extension import Extension
from apstudio.window.keeping.recovery import Recovery

EXTENSION = Extension(features=(Recovery,))
