"""What a view of a diagram hides or restyles, without editing the diagram."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from apstudio.model.arranging.layout import Point


@dataclass(frozen=True)
class ViewFilter:
    """What one view of a diagram hides or restyles. Nodes are given by ID, and links by serial."""

    hidden_nodes: Collection[str] = frozenset()
    """The links of these nodes are hidden too."""
    hidden_links: Collection[int] = frozenset()
    colours: Mapping[str, str] = field(default_factory=dict)
    sizes: Mapping[str, float] = field(default_factory=dict)
    """Factors on the usual size of a node, from about 0.8 to 1.6."""
    link_labels: bool = True
    """If False, a link's label shows only while the link or one of its nodes is pointed at."""
    places: Mapping[str, Point] = field(default_factory=dict)
    """Positions that replace the diagram's own. Moving such a node changes only this view."""
