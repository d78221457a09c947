"""Cognitive maps in the window."""
