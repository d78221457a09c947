"""Teach, Recognize and Decode: procedures that are written from the wiring of a field."""
