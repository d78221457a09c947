"""The built-in functions with which a program reads the simulation, or lets several time steps pass."""
