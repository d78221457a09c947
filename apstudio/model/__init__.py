"""The project model: node kinds, the graph of nodes and links, its edits and its validation."""

# Importing these modules registers their actions and node kinds, the kinds in the palette's order.
from apstudio.model import actions, fields

__all__ = ["actions", "fields"]
