"""The graphics scene of a diagram: its items, fast link painting, activity overlay and hit testing."""
