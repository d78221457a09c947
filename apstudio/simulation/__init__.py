"""A run as users hold it: the runtime together with the program."""
