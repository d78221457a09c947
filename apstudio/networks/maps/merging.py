"""Merge several experts' cognitive maps into one that keeps each expert's opinions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap, distinct_names, name_key
from apstudio.networks.maps.editing import merge_notes, rename_concepts
from apstudio.networks.maps.links import MAX_CONCEPTS, Clamps, Floats, Links
from apstudio.networks.maps.settings import EXTRAPOLATION, Pooling, Recipe


@dataclass(frozen=True)
class Disagreement:
    """A link that some experts gave a positive weight and others a negative one."""

    cause: str
    effect: str
    weight: float
    opinions: Mapping[str, float]


class OpinionMatrix:
    """The experts' weights in a merged map, with a row per expert and a column per link."""

    def __init__(self, cognitive_map: CognitiveMap) -> None:
        drawn = [
            each.links.renumbered(list(map(cognitive_map.index, each.concepts)))
            for each in cognitive_map.experts
        ]
        self.pairs = np.unique(np.concatenate([links.pairs for links in (*drawn, cognitive_map.links)]))
        self.values = np.array([links.weights_at(self.pairs) for links in drawn])
        self.credibility = np.array([expert.credibility for expert in cognitive_map.experts])
        self.current_weights = cognitive_map.links.weights_at(self.pairs)
        self._concepts, self._pooling = cognitive_map.concepts, cognitive_map.pooling

    def ends(self, column: int) -> tuple[str, str]:
        cause, effect = divmod(self.pairs[column], MAX_CONCEPTS)
        return self._concepts[cause], self._concepts[effect]

    def disputed(self) -> list[int]:
        """Return the indices of the links on whose sign the experts disagree, most evenly split first."""
        minority = np.minimum((self.values > 0).sum(axis=0), (self.values < 0).sum(axis=0))
        columns: list[int] = np.argsort(-minority, kind="stable")[: np.count_nonzero(minority)].tolist()
        return columns

    @property
    def manually_edited(self) -> NDArray[np.bool_]:
        """Return, for each link, whether its current weight differs from the experts' pooled weight."""
        return ~np.isclose(self.current_weights, self.pooled(), rtol=1e-9, atol=1e-12)

    def pooled(self, counts: NDArray[np.int64] | int = 1) -> Floats:
        """Return each link's weight, combined over the experts by the map's pooling method.

        `counts` says how many times each expert is included, as in a bootstrap sample.
        """
        values, influence, method = self.values, self.credibility * counts, self._pooling.method
        if method == "median":
            weights = _weighted_median(values, influence)
        else:
            weights = influence @ values
            # Opinions that cancel, such as 0.1, 0.2 and −0.3, leave no link.
            weights[np.abs(weights) <= 1e-12 * (influence @ np.abs(values))] = 0
        if method == "mean":
            weights /= influence.sum()
        elif method == "mean_nonzero":
            np.divide(weights, influence @ (values != 0), out=weights, where=weights != 0)
        return weights / np.abs(weights).max() if self._pooling.rescale and weights.any() else weights


def merge_maps(
    maps: Iterable[CognitiveMap],
    method: str = "sum",
    *,
    weights: Sequence[float] | None = None,
    rescale: bool = False,
    join: Mapping[str, str] | None = None,
    combine: str = "sum",
    self_loops: bool = True,
) -> CognitiveMap:
    """Return one map with all the experts' concepts, matched by name, and their pooled links.

    Args:
        maps: One map for each expert. A link that an expert did not draw counts as zero.
        method: How weights are pooled: "sum", "mean", "mean_nonzero" or "median".
        weights: A positive weight for each expert. The default is each map's `credibility`.
        rescale: Whether to divide all weights by that of the strongest link.
        join: New names for concepts that are to be treated as one.
        combine: How an expert's links that `join` brings together become one: "sum", "mean" or "strongest".
        self_loops: Whether a link between two joined concepts is kept, as a self-loop.

    Raises:
        ModelError: If there are no maps, or another argument is invalid.
    """
    given = list(maps) if isinstance(maps, Iterable) else []
    if not given or not all(isinstance(each, CognitiveMap) for each in given):
        raise ModelError(_("A merge takes a list of one or more maps."))
    credibilities = [each.credibility for each in given] if weights is None else weights
    if np.shape(credibilities) != (len(given),):
        raise ModelError(_("Give one weight for each of the {count} maps.").format(count=len(given)))
    spellings: dict[str, str] = {}
    titles = distinct_names(
        each.name or _("Expert {number}").format(number=number) for number, each in enumerate(given, 1)
    )
    experts = [
        rename_concepts(
            each.replace(name=title, credibility=credibility, experts=()),
            {name: spellings.setdefault(name_key(name), name) for name in each.concepts},
        )
        for each, title, credibility in zip(given, titles, credibilities, strict=True)
    ]
    recipes, scenarios = {each.recipe for each in experts}, _all_scenarios(experts)
    union = CognitiveMap(
        spellings.values(),
        name=_("Merged"),
        positions=next((each.positions for each in experts if len(each.positions) == len(spellings)), {}),
        groups={name: group for each in reversed(experts) for name, group in each.groups.items()},
        notes=merge_notes(note for each in experts for note in each.notes.items()),
        scenarios={title: clamps for title, (clamps, _recipe) in scenarios.items()},
        scenario_recipes={title: recipe for title, (_clamps, recipe) in scenarios.items() if recipe},
        recipe=recipes.pop() if len(recipes) == 1 else EXTRAPOLATION,
        experts=[each.replace(scenarios={}) for each in experts],
        pooling=Pooling(method, rescale),
    )
    if join:
        union = rename_concepts(union, join, combine, self_loops)
        union = union.replace(recoding=join)
    matrix = OpinionMatrix(union)
    notes = merge_notes(note for expert in union.experts for note in expert.link_notes.items())
    return union.replace(links=Links.from_keys(matrix.pairs, matrix.pooled()), link_notes=notes)


def repool(cognitive_map: CognitiveMap, **changes: Any) -> CognitiveMap:
    """Merge a map's experts again after a change of `pooling` or `experts`, keeping manually edited links."""
    before, changed = OpinionMatrix(cognitive_map), cognitive_map.replace(**changes)
    after = OpinionMatrix(changed)
    by_hand = np.isin(after.pairs, before.pairs[before.manually_edited])
    return changed.replace(
        links=Links.from_keys(after.pairs, np.where(by_hand, after.current_weights, after.pooled()))
    )


def join_concepts(
    cognitive_map: CognitiveMap, names: Mapping[str, str], combine: str = "sum", self_loops: bool = True
) -> CognitiveMap:
    """Return the map with concepts renamed by `names`, which are added to its `recoding`.

    Links that get the same ends are combined by "sum", "mean" or "strongest". Without `self_loops`, links
    between the joined concepts are dropped. In a merged map this is done for each expert, and the experts are
    then pooled again, except for manually edited links.
    """
    joined = rename_concepts(cognitive_map, names, combine, self_loops)
    joined = joined.replace(recoding={**joined.recoding, **names})
    if not cognitive_map.experts:
        return joined
    before, after = OpinionMatrix(cognitive_map), OpinionMatrix(joined)
    edited = Links.from_keys(before.pairs, before.manually_edited.astype(float))
    edited = rename_concepts(CognitiveMap(cognitive_map.concepts, edited), names).links
    weights = np.where(edited.weights_at(after.pairs), after.current_weights, after.pooled())
    return joined.replace(links=Links.from_keys(after.pairs, weights))


def count_experts(cognitive_map: CognitiveMap) -> NDArray[np.int64]:
    """Return how many experts drew each link, in the order of `named_links`."""
    if not cognitive_map.experts:
        return np.zeros(len(cognitive_map.links), np.int64)
    matrix = OpinionMatrix(cognitive_map)
    drawn_by: NDArray[np.int64] = np.count_nonzero(matrix.values, axis=0)[matrix.current_weights != 0]
    return drawn_by


def mentions(cognitive_map: CognitiveMap) -> dict[str, list[str]]:
    """Return, for each concept, the names of the experts who drew a link to or from it.

    An expert who drew no links at all is listed under every concept of that expert's own map.
    """
    found: dict[str, list[str]] = {name: [] for name in cognitive_map.concepts}
    for expert in cognitive_map.experts:
        linked = np.union1d(expert.links.causes, expert.links.effects).tolist()
        for number in linked or range(len(expert.concepts)):
            found[cognitive_map.canonical_name(expert.concepts[number])].append(expert.name)
    return found


def disagreements(cognitive_map: CognitiveMap) -> list[Disagreement]:
    """Return the links on whose sign experts disagree, even if they cancel, most evenly split first."""
    if not cognitive_map.experts:
        return []
    matrix, found = OpinionMatrix(cognitive_map), []
    for column in matrix.disputed():
        values = zip(cognitive_map.experts, matrix.values[:, column].tolist(), strict=True)
        opinions = {expert.name: value for expert, value in values if value}
        found.append(Disagreement(*matrix.ends(column), float(matrix.current_weights[column]), opinions))
    return found


def _weighted_median(values: Floats, influence: Floats) -> Floats:
    order = np.argsort(values, axis=0)
    ranked = np.take_along_axis(values, order, 0)
    reached = np.cumsum(influence[order], axis=0) / influence.sum()
    middles = np.array([np.argmax(reached > half, axis=0) for half in (0.5 - 1e-12, 0.5 + 1e-12)])
    medians: Floats = np.take_along_axis(ranked, middles, 0).mean(axis=0)
    return medians


def _all_scenarios(experts: Sequence[CognitiveMap]) -> dict[str, tuple[Clamps, Recipe | None]]:
    scenarios: dict[str, tuple[Clamps, Recipe | None]] = {}
    for expert in experts:
        for title, clamps in expert.scenarios.items():
            scenario = clamps, expert.scenario_recipes.get(title)
            if clamps and scenarios.setdefault(title, scenario) != scenario:
                scenarios[f"{title} ({expert.name})"] = scenario
    return scenarios
