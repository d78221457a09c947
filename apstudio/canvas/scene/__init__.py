"""The graphics scene of a diagram: its items, link batching, run overlay and hit testing."""
