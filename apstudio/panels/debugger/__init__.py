"""Debugging the program: steps, variables, watches, recording and tests."""
