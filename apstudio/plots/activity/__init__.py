"""The Activity panel: lanes of rasters and curves on one time axis."""
