"""The dockable panels of the main window, a package for each."""
