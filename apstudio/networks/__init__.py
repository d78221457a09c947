"""Networks that are nodes of a project: formal neurons, classifiers, maps, Hopfield nets and BAMs."""

# Importing a package registers its node kinds and builtins. The palette lists kinds in this order.
from apstudio.networks import formal, learning, maps, memories

__all__ = ["formal", "learning", "maps", "memories"]
