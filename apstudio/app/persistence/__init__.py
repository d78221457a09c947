"""Autosave, recovery and unexpected failures."""
