"""The run behind the window: its thread, the ways it moves, and the snapshots that it publishes."""
