"""The hot loops, on packed bits. Importing a module compiles its kernels, or loads them from the cache."""
