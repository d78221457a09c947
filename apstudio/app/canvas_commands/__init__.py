"""Commands that add to, search, copy, arrange and export the diagram on the canvas."""
