"""Runs a project under its control program, with stepping back, debugging, tests and saving."""
