"""Running without a program: the Next clock panel, the Teach command and the hints for beginners."""
