"""Reading and writing of projects, learned states, tables, traces and animations."""
