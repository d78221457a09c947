"""Routing links round nodes, and placing their labels where they cover nothing."""
