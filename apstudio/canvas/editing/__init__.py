"""Changing a diagram: undo steps, edits inside a node, and the edits that gestures make."""
