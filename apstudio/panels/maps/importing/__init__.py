"""Cognitive maps in and out of the window: by menu, by dropping files and by pasting cells."""
