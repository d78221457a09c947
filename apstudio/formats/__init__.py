"""Reading and writing of project, state, table and trace files."""
