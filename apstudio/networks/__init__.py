"""The other kinds of network, a package each: declaration, behaviour, words and files."""

# Importing a package declares its kinds and words, kinds in the palette's order.
# isort: off
from apstudio.networks import maps, memories, formal

__all__ = ["formal", "maps", "memories"]
