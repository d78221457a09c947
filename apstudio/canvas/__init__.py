"""The diagram on screen: scene, items, gestures and undo."""
