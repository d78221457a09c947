"""The program's editor with its completions and buttons, its output and its problems."""
