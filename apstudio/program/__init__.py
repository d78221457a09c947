"""The control language: its compiler, interpreter, built-in functions and editor support."""
