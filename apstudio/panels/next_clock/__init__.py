"""The Next clock panel and the Teach command, with which the user drives nodes without a program."""
