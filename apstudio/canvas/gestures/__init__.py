"""Mouse gestures and keyboard handling. `Canvas` starts them, and they edit through `DiagramView`."""
