"""What the mouse and the keys do. `Canvas` starts each gesture, and gestures end in its `edits`."""
