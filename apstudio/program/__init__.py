"""The control language: checking, compiling, running and pausing."""

# Importing it declares its words.
from apstudio.program.builtins import formulas

__all__ = ["formulas"]
