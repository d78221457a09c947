"""Many experts' maps as one, which remembers who said what."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import Clamps, CognitiveMap
from apstudio.networks.maps.editing import gathered, renamed
from apstudio.networks.maps.links import MAX_CONCEPTS, Floats, Links
from apstudio.networks.maps.names import distinct_names, name_key
from apstudio.networks.maps.recipe import EXTRAPOLATION, Pooling, Recipe


@dataclass(frozen=True)
class Disagreement:
    """A link that some experts drew as raising and others as lowering."""

    cause: str
    effect: str
    weight: float
    opinions: Mapping[str, float]


class Ballot:
    """Each expert's value (a row) for each link that any of them drew (a column)."""

    def __init__(self, chart: CognitiveMap) -> None:
        drawn = [each.links.renumbered(list(map(chart.index, each.concepts))) for each in chart.experts]
        self.pairs = np.unique(np.concatenate([links.pairs for links in (*drawn, chart.links)]))
        self.values = np.array([links.weights_at(self.pairs) for links in drawn])
        self.credibility = np.array([expert.credibility for expert in chart.experts])
        self.present = chart.links.weights_at(self.pairs)
        self._concepts, self._pooling = chart.concepts, chart.pooling

    def ends(self, column: int) -> tuple[str, str]:
        cause, effect = divmod(self.pairs[column], MAX_CONCEPTS)
        return self._concepts[cause], self._concepts[effect]

    def disputed(self) -> list[int]:
        """The columns with values of both signs, the most evenly split first."""
        minority = np.minimum((self.values > 0).sum(axis=0), (self.values < 0).sum(axis=0))
        columns: list[int] = np.argsort(-minority, kind="stable")[: np.count_nonzero(minority)].tolist()
        return columns

    @property
    def by_hand(self) -> NDArray[np.bool_]:
        """Where the map's present weight is not what its experts give."""
        return ~np.isclose(self.present, self.pooled(), rtol=1e-9, atol=1e-12)

    def pooled(self, turnout: NDArray[np.int64] | int = 1) -> Floats:
        """The weight of each link, with each expert counted that many times."""
        values, say, method = self.values, self.credibility * turnout, self._pooling.method
        if method == "median":
            weights = _weighted_median(values, say)
        else:
            weights = say @ values
            # Opinions that cancel, such as 0.1, 0.2 and −0.3, leave no link.
            weights[np.abs(weights) <= 1e-12 * (say @ np.abs(values))] = 0
        if method == "mean":
            weights /= say.sum()
        elif method == "mean_nonzero":
            np.divide(weights, say @ (values != 0), out=weights, where=weights != 0)
        return weights / np.abs(weights).max() if self._pooling.rescale and weights.any() else weights


def merge_maps(
    maps: Iterable[CognitiveMap],
    method: str = "sum",
    *,
    weights: Sequence[float] | None = None,
    rescale: bool = False,
    join: Mapping[str, str] | None = None,
) -> CognitiveMap:
    """The union of the concepts, matched by name, with zero for each link that an expert did not draw.

    `weights` has one for each expert. `join` gives the name that each near-duplicate is to take.
    """
    given = list(maps) if isinstance(maps, Iterable) else []
    if not given or not all(isinstance(each, CognitiveMap) for each in given):
        raise ModelError(_("A merge takes a list of one or more maps."))
    trust = [each.credibility for each in given] if weights is None else weights
    if np.shape(trust) != (len(given),):
        raise ModelError(_("Give one weight for each of the {count} maps.").format(count=len(given)))
    spellings: dict[str, str] = {}
    titles = distinct_names(
        each.name or _("Expert {number}").format(number=number) for number, each in enumerate(given, 1)
    )
    voices = [
        renamed(
            each.replace(name=title, credibility=credibility, experts=()),
            {name: spellings.setdefault(name_key(name), name) for name in each.concepts},
        )
        for each, title, credibility in zip(given, titles, trust, strict=True)
    ]
    recipes, scenarios = {each.recipe for each in voices}, _all_scenarios(voices)
    union = CognitiveMap(
        spellings.values(),
        name=_("Merged"),
        positions=next((each.positions for each in voices if len(each.positions) == len(spellings)), {}),
        groups={name: group for each in reversed(voices) for name, group in each.groups.items()},
        notes=gathered(note for each in voices for note in each.notes.items()),
        scenarios={title: clamps for title, (clamps, _recipe) in scenarios.items()},
        scenario_recipes={title: recipe for title, (_clamps, recipe) in scenarios.items() if recipe},
        recipe=recipes.pop() if len(recipes) == 1 else EXTRAPOLATION,
        experts=[each.replace(scenarios={}) for each in voices],
        pooling=Pooling(method, rescale),
    )
    if join:
        union = renamed(union, join)
    ballot = Ballot(union)
    notes = gathered(note for expert in union.experts for note in expert.link_notes.items())
    return union.replace(links=Links.at(ballot.pairs, ballot.pooled()), link_notes=notes)


def repooled(chart: CognitiveMap, **changes: Any) -> CognitiveMap:
    """With another `pooling` or other `experts`. Links that were changed by hand stay as they are."""
    before, changed = Ballot(chart), chart.replace(**changes)
    after = Ballot(changed)
    by_hand = np.isin(after.pairs, before.pairs[before.by_hand])
    return changed.replace(links=Links.at(after.pairs, np.where(by_hand, after.present, after.pooled())))


def joined(chart: CognitiveMap, names: Mapping[str, str]) -> CognitiveMap:
    """Each concept takes the given name, and the links of those that then share one add up.

    In a merged map they add up for each expert, and the experts are pooled again.
    """
    summed = renamed(chart, names)
    if not chart.experts or chart.pooling == Pooling():
        return summed
    ballot, after = Ballot(chart), Ballot(summed)
    edits = Links.at(ballot.pairs, (ballot.present - ballot.pooled()) * ballot.by_hand)
    edits = renamed(CognitiveMap(chart.concepts, edits), names).links
    return summed.replace(links=Links.at(after.pairs, after.pooled() + edits.weights_at(after.pairs)))


def disagreements(chart: CognitiveMap) -> list[Disagreement]:
    """The most evenly split first. Those whose values cancel, and so leave no link, are among them."""
    if not chart.experts:
        return []
    ballot, found = Ballot(chart), []
    for column in ballot.disputed():
        said = zip(chart.experts, ballot.values[:, column].tolist(), strict=True)
        opinions = {expert.name: value for expert, value in said if value}
        found.append(Disagreement(*ballot.ends(column), float(ballot.present[column]), opinions))
    return found


def _weighted_median(values: Floats, say: Floats) -> Floats:
    order = np.argsort(values, axis=0)
    ranked, reached = np.take_along_axis(values, order, 0), np.cumsum(say[order], axis=0) / say.sum()
    middles = np.array([np.argmax(reached > half, axis=0) for half in (0.5 - 1e-12, 0.5 + 1e-12)])
    medians: Floats = np.take_along_axis(ranked, middles, 0).mean(axis=0)
    return medians


def _all_scenarios(voices: Sequence[CognitiveMap]) -> dict[str, tuple[Clamps, Recipe | None]]:
    scenarios: dict[str, tuple[Clamps, Recipe | None]] = {}
    for expert in voices:
        for title, clamps in expert.scenarios.items():
            scenario = clamps, expert.scenario_recipes.get(title)
            if clamps and scenarios.setdefault(title, scenario) != scenario:
                scenarios[f"{title} ({expert.name})"] = scenario
    return scenarios
