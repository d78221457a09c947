"""The layouts of a map in cells: matrices, lists of links and surveys."""
