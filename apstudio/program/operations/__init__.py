"""Generates the procedures that teach a field objects, recognize them by parts, and decode their parts."""
