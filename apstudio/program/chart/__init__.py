"""The timing chart's model: a procedure's text read as clocks against signals, and edits of that text."""
