"""The graphics items for nodes, links, notes and groups, and their geometry. Items take no input."""
