"""The widgets on and beside the canvas."""
