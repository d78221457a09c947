"""The window's simulation: its thread, its run modes and the snapshots that it publishes."""
