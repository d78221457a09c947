"""The program's editor, its output and its problems."""
