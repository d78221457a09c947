"""Coders and fields: their arrays, what they learn and know by name, and their clock."""
