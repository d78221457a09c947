"""Filtering and styling the map on the canvas, without editing it."""
