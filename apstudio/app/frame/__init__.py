"""The parts of the main window around the panels: the canvas area, the docks and the status bar."""
