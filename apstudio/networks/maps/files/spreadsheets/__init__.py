"""The layouts of a cognitive map in a spreadsheet: matrices, lists of links and surveys."""
