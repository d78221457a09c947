"""Runs the fields (layers of binary neurons) and the coders, which turn names into patterns for them."""
