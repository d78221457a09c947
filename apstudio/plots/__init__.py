"""Plots of a run: spike rasters, each stored pattern's share of the activity, and a program's charts."""
