"""Formal-neuron nets in the window."""
