"""The control language: its compiler, interpreter, built-in functions and editor support."""

# Importing this module registers its builtins.
from apstudio.program.builtins import formulas

__all__ = ["formulas"]
