"""The main window and the services that its panels use."""
