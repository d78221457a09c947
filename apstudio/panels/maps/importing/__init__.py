"""Cognitive maps in and out of the window: by menu, by dropping files and by pasting cells."""

from apstudio.app.extension import Extension
from apstudio.panels.maps.importing.commands import MapFiles
from apstudio.panels.maps.importing.drop_handler import DropHandler

EXTENSION = Extension((MapFiles, DropHandler))
