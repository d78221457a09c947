"""Analyses of fields and projects: capacity, reports on stored assemblies, and parameter sweeps."""
