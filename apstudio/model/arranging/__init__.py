"""Arranges the nodes of a diagram: automatic layout, alignment and spacing."""
