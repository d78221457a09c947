"""What is drawn: nodes, links, notes and groups, with their outlines and courses. Items take no input."""
