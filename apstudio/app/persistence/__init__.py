"""Autosave, recovery and unexpected failures."""

from apstudio.app.extension import Extension
from apstudio.app.persistence.recovery import Recovery

EXTENSION = Extension(features=(Recovery,))
