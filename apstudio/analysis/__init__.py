"""Studies of a field or a project that take no part in a run."""
