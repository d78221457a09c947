"""Reads and writes projects, learned state and tables, and writes traces (run logs) and animations."""
