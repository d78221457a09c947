"""Cognitive maps in and out of the window: by menu, by dropping files and by pasting cells."""

from apstudio.window.extension import Extension
from apstudio.window.map_import.arrivals import Arrivals
from apstudio.window.map_import.commands import MapFiles

EXTENSION = Extension((MapFiles, Arrivals))
