"""Undoable edits of the project's diagram, and of the graph inside a node such as a cognitive map."""
