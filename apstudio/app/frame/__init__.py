"""What surrounds the panels: the canvas with its bars, the docks and the status bar."""
