"""The hot loops, on packed bits. Importing this package compiles them, or loads them from the cache."""

from apstudio.runtime.compiling import mark_compiled
from apstudio.runtime.kernels import batch, bits, clock, log, rasters, tallies

mark_compiled()

__all__ = ["batch", "bits", "clock", "log", "rasters", "tallies"]
