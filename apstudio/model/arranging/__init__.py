"""Placing, finding, copying and building parts of a diagram, for those who draw one."""
