"""Running without a program: the Next clock panel and the Teach command."""
