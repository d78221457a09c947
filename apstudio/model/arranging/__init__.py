"""Editing aids for diagrams: layout, alignment, copy and paste, ready-made blocks and reachability."""
