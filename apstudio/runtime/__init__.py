"""A project compiled to arrays: the clock, the kernels and the history."""
