"""Plots of a run: rasters, overlaps and charts."""
