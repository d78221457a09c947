"""Teach, Recognize and Decode: procedures that are generated from the wiring of a field."""
