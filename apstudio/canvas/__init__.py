"""The diagram on screen. `Camera` pans and zooms, `DiagramView` shows a scene, and `Canvas` takes input."""
