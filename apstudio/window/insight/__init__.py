"""Looking into a run: why a neuron fired, what a field holds, and exports."""

from apstudio.window.extension import Extension

EXTENSION = Extension()
