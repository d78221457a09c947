"""The Activity panel: a lane (one row of plots) for each node, with rasters and curves on one time axis."""
