"""Filters that choose which concepts and links of a cognitive map are drawn. Analyses use the whole map."""

from dataclasses import dataclass, replace

import numpy as np

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.editing import rename_concepts
from apstudio.networks.maps.merging import count_experts
from apstudio.networks.maps.structure import metrics

_LEGIBLE_LINKS = 60


@dataclass(frozen=True)
class MapFilter:
    """Which links of a map to show. Any filter but the default also hides concepts left without links."""

    min_experts: int = 1
    """The fewest experts who must have drawn a link for it to be shown. Links the user added are exempt."""
    min_strength: float = 0.0
    around: str | None = None
    """If this names a concept, only the links within `depth` steps of it, in either direction, are shown."""
    depth: int = 1
    max_links: int | None = None
    """The most links to show. Those drawn by most experts come first, and among equals the strongest."""

    def __post_init__(self) -> None:
        if not (self.min_strength >= 0 and min(self.min_experts, self.depth, self.max_links or 0) >= 0):
            raise ModelError(_("The numbers of a filter cannot be negative."))


@dataclass(frozen=True)
class VisiblePart:
    """The concepts and (cause, effect, weight) links that pass a filter, and how many of each do not."""

    concepts: list[str]
    links: list[tuple[str, str, float]]
    hidden_concepts: int
    hidden_links: int

    def __str__(self) -> str:
        if not (self.hidden_concepts or self.hidden_links):
            return _("The whole map is shown.")
        text = _("Hidden: {concepts:,} of {all_concepts:,} concepts and {links:,} of {all_links:,} links.")
        return text.format(
            concepts=self.hidden_concepts,
            all_concepts=self.hidden_concepts + len(self.concepts),
            links=self.hidden_links,
            all_links=self.hidden_links + len(self.links),
        )


def visible_part(cognitive_map: CognitiveMap, chosen: MapFilter) -> VisiblePart:
    """Return the concepts and links that pass the filter, in the map's order."""
    links, experts = cognitive_map.links, count_experts(cognitive_map)
    strengths = np.abs(links.weights)
    passing = ((experts >= chosen.min_experts) | (experts == 0)) & (strengths >= chosen.min_strength - 1e-12)
    shown = np.full(len(cognitive_map.concepts), replace(chosen, depth=1) == MapFilter())
    if chosen.around is not None:
        shown[cognitive_map.index(chosen.around)] = True
        near, touching = shown.copy(), np.zeros_like(passing)
        for _step in range(min(chosen.depth, len(near))):
            touching = passing & (near[links.causes] | near[links.effects])
            near[links.causes[touching]] = near[links.effects[touching]] = True
        passing = touching
    kept = np.flatnonzero(passing)
    if chosen.max_links is not None:
        centrality = metrics(cognitive_map).centrality
        central = np.minimum(centrality[links.causes], centrality[links.effects])
        order = np.lexsort((-central[kept], -strengths[kept], -experts[kept]))
        kept = np.sort(kept[order[: chosen.max_links]])
    shown[links.causes[kept]] = shown[links.effects[kept]] = True
    names = cognitive_map.concepts
    rows = zip(links.causes[kept], links.effects[kept], links.weights[kept].tolist(), strict=True)
    return VisiblePart(
        [names[number] for number in np.flatnonzero(shown)],
        [(names[cause], names[effect], weight) for cause, effect, weight in rows],
        int((~shown).sum()),
        len(links) - len(kept),
    )


def filtered_map(cognitive_map: CognitiveMap, chosen: MapFilter) -> CognitiveMap:
    """Return the part of the map that passes the filter as a map of its own, without the experts' maps."""
    part = visible_part(cognitive_map, chosen)
    links = CognitiveMap.from_links(part.links, cognitive_map.concepts).links
    hidden = dict.fromkeys(set(cognitive_map.concepts) - set(part.concepts))
    return rename_concepts(cognitive_map.replace(links=links, experts=()), hidden)


def default_filter(cognitive_map: CognitiveMap) -> MapFilter:
    """Return a filter that leaves at most 60 links, or one that hides nothing if the map has at most 90.

    It sets the lowest `min_experts` that leaves 30 to 60 links. If there is none, it sets `max_links`.
    """
    if len(cognitive_map.links) <= 1.5 * _LEGIBLE_LINKS:
        return MapFilter()
    experts = count_experts(cognitive_map)
    for least in range(2, len(cognitive_map.experts) + 1):
        if _LEGIBLE_LINKS / 2 <= np.count_nonzero((experts >= least) | (experts == 0)) <= _LEGIBLE_LINKS:
            return MapFilter(min_experts=least)
    return MapFilter(max_links=_LEGIBLE_LINKS)
