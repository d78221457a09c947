"""Lower the syntax tree to instructions, and make the checks that are possible at compile time."""
