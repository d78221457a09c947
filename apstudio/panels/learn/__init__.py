"""The Learning panel, which trains, tests and explains a classifier on a table or on pictures."""
