"""From the syntax tree to instructions, with the checks that need no run."""
