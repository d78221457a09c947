"""Reads and writes projects, learned state, tables, traces (logs of a run) and animations."""
