"""Runs a project's nodes clock by clock on packed arrays, and records a history for stepping back."""
