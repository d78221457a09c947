"""Debugging the program: variables, watches, recording, tests and reference runs."""
