"""Project, state and table files."""
