"""Cognitive maps."""
