"""Hopfield nets and bidirectional associative memories."""

from apstudio.networks.memories.builtins import cue, imprint
from apstudio.networks.memories.kinds import BAM, HOPFIELD

__all__ = ["BAM", "HOPFIELD", "cue", "imprint"]
