"""Hopfield nets and bidirectional associative memories."""

from apstudio.networks.memories.kinds import BAM, HOPFIELD
from apstudio.networks.memories.words import cue, imprint

__all__ = ["BAM", "HOPFIELD", "cue", "imprint"]
