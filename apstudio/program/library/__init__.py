"""The language's runtime library: its value types, and their operations under resource limits."""
