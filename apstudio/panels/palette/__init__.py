"""The Palette panel, and the commands for the user's own blocks."""
