"""Networks that are nodes of a project: formal neurons, cognitive maps, Hopfield nets and BAMs."""

# Importing a package registers its node kinds and builtins. The palette lists kinds in this order.
from apstudio.networks import formal, maps, memories

__all__ = ["formal", "maps", "memories"]
