"""Nets of formal neurons with feedback."""
