"""Lowers the syntax tree to instructions, and makes the checks that are possible at compile time."""
