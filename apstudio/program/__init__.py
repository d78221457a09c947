"""The control language: checking, compiling, running and pausing."""
