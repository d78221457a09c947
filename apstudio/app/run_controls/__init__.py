"""The commands and the toolbar that start, step and stop a run."""
