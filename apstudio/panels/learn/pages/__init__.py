"""The tabs of the Learn panel."""
