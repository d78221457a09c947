"""The tabs of the Learning panel."""
