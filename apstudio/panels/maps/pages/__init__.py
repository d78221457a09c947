"""The tabs of the Map panel."""
