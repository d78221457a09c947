"""Starting and steering a run, and the panels that plot it."""
