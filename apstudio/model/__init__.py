"""The document: node kinds, links, the graph, its edits and its validation."""

# Importing a module of kinds or of words declares them, kinds in the palette's order.
from apstudio.model import actions, fields

__all__ = ["actions", "fields"]
