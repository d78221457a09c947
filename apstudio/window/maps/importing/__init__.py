"""Cognitive maps in and out of the window: by menu, by dropping files and by pasting cells."""

from apstudio.window.core.extension import Extension
from apstudio.window.maps.importing.arrivals import Arrivals
from apstudio.window.maps.importing.commands import MapFiles

EXTENSION = Extension((MapFiles, Arrivals))
