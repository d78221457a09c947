"""Copy and paste of nodes with their procedures, and blocks (reusable parts of a diagram)."""
