"""Running without a program: the signals set by hand, teaching, and the hints that lead through it."""
