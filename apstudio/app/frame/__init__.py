"""The main window's frame: the canvas area, docks, workspaces, start page and status bar."""
