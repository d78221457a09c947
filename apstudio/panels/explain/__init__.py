"""Panels that explain a run (Why? and Field), and the export of traces."""
