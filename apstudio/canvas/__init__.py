"""The node editor: `ZoomableView` pans and zooms, `DiagramView` shows a diagram, and `Canvas` takes input."""
