"""A run of a project: the engine together with the control program."""
