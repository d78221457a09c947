"""The Timing chart panel, which shows and edits a procedure as clocks against signals."""
