"""Comparing groups of experts: their merged maps, the differences between them, and their likeness."""

from collections.abc import Mapping

import numpy as np

from apstudio.errors import ModelError, did_you_mean
from apstudio.formats.cells.options import GUESS, ReadOptions
from apstudio.formats.files import AnyPath
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap, name_key
from apstudio.networks.maps.links import Clamps, Links
from apstudio.networks.maps.merging import OpinionMatrix
from apstudio.networks.maps.recoding import read_pairs
from apstudio.networks.maps.settings import Pooling
from apstudio.networks.maps.what_if import Effect, effect_of


def assign_groups(cognitive_map: CognitiveMap, groups: Mapping[str, str]) -> CognitiveMap:
    """Return a copy with the experts regrouped. `groups` maps an expert to a group, or to "" for none."""
    names = {name_key(expert.name): expert.name for expert in cognitive_map.experts}
    for name in groups:
        if name_key(name) not in names:
            message = _("The map has no expert “{name}”.").format(name=name)
            raise ModelError(message + did_you_mean(name, names.values()))
    spellings = {
        name_key(group): group for group in reversed([*group_members(cognitive_map), *groups.values()])
    }
    chosen = {name_key(name): spellings[name_key(group)] for name, group in groups.items()}
    return cognitive_map.replace(
        experts=[
            expert.replace(expert_group=chosen.get(name_key(expert.name), expert.expert_group))
            for expert in cognitive_map.experts
        ]
    )


def read_groups(cognitive_map: CognitiveMap, path: AnyPath, options: ReadOptions = GUESS) -> dict[str, str]:
    """Read a table of experts and their groups, for `assign_groups`. Any header row is skipped.

    If the table lists all of the map's experts, other names in it are skipped too. Otherwise they are kept,
    since they may be misspellings, which `assign_groups` reports.
    """
    experts = {name_key(expert.name) for expert in cognitive_map.experts}
    rows = list(read_pairs(path, ("Expert", "Group"), options).items())
    if experts <= {name_key(name) for name, _group in rows}:
        return {name: group for name, group in rows if name_key(name) in experts}
    groups = [name_key(group) for _name, group in rows]
    has_header = len(rows) > 1 and name_key(rows[0][0]) not in experts and groups[0] not in groups[1:]
    return dict(rows[has_header:])


def group_members(cognitive_map: CognitiveMap) -> dict[str, list[CognitiveMap]]:
    """Return a merged map's experts by the name of their group. Experts in no group are left out."""
    found: dict[str, list[CognitiveMap]] = {}
    for expert in cognitive_map.experts:
        if expert.expert_group:
            found.setdefault(expert.expert_group, []).append(expert)
    return found


def group_maps(cognitive_map: CognitiveMap) -> dict[str, CognitiveMap]:
    """Return a map for each group of experts, merged from its members by the full map's method.

    Each has all the concepts, scenarios and settings of the full map. A sum would give a larger group
    stronger links, so it is scaled to the total number of experts.
    """
    groups = group_members(cognitive_map)
    if len(groups) < 2:
        raise ModelError(_("Put the experts into two or more groups first."))
    pooling = cognitive_map.pooling
    unscaled = cognitive_map.replace(pooling=Pooling(pooling.method))
    matrix = OpinionMatrix(unscaled)
    # All groups share the whole map's rescaling, so that their weights stay comparable.
    scale = (np.abs(matrix.pooled()).max(initial=0) if pooling.rescale else 0) or 1
    maps = {}
    for group, experts in groups.items():
        included = np.array([expert.expert_group == group for expert in cognitive_map.experts], np.int64)
        weights = matrix.pooled(included) / scale
        if pooling.method == "sum":
            weights *= matrix.credibility.sum() / (matrix.credibility @ included)
        links = Links.from_keys(matrix.pairs, weights)
        maps[group] = unscaled.replace(name=group, experts=experts, links=links)
    return maps


def difference(first: CognitiveMap, second: CognitiveMap) -> CognitiveMap:
    """Return a map whose weights are those of `first` minus those of `second`. Concepts match by name."""
    negated = ((cause, effect, -weight) for cause, effect, weight in second.named_links())
    both = CognitiveMap.from_links([*first.named_links(), *negated], first.concepts)
    weights = np.where(np.abs(both.links.weights) > 1e-12, both.links.weights, 0)
    return both.replace(
        name=f"{first.name} − {second.name}",
        links=Links.from_keys(both.links.pairs, weights),
        positions=first.positions,
        groups=first.groups,
    )


def jaccard(first: CognitiveMap, second: CognitiveMap) -> float:
    """Return the Jaccard index of two maps' links: those in both, divided by those in either."""
    ours, theirs = (
        {(name_key(cause), name_key(effect)) for cause, effect, _weight in each.named_links()}
        for each in (first, second)
    )
    return len(ours & theirs) / len(ours | theirs) if ours or theirs else 1.0


def scenario_by_group(maps: Mapping[str, CognitiveMap], clamp: Clamps | str) -> dict[str, Effect]:
    """Return the effect of one scenario on the map of each group of experts, by the group's name."""
    return {group: effect_of(each, clamp) for group, each in maps.items()}
