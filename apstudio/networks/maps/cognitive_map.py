"""A fuzzy cognitive map: a signed, weighted digraph of concepts, with its scenarios and annotations."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import MISSING, dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from apstudio.errors import ModelError, did_you_mean
from apstudio.i18n import _
from apstudio.networks.maps.links import MAX_CONCEPTS, Clamps, Floats, Links, finite_array, pair_keys
from apstudio.networks.maps.settings import EXTRAPOLATION, Pooling, Recipe

if TYPE_CHECKING:
    from apstudio.networks.maps.inference import Run, Runs, Stepper
import re
import unicodedata
from collections import Counter


def normalize_name(name: object) -> str:
    """Return the name in Unicode NFC with its whitespace collapsed, as it is stored and shown."""
    return unicodedata.normalize("NFC", " ".join(str(name).split()))


def name_key(name: object) -> str:
    """Return a key that is equal for names that differ only in letter case and spacing."""
    return normalize_name(name).casefold().replace(" ", "")


def natural_key(name: str) -> str:
    """Return a key that sorts names alphabetically, with “Concept 2” before “Concept 10”."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())


def distinct_names(names: Iterable[object]) -> list[str]:
    """Return the names with repeats numbered, as in “Fish (2)”, so that all are distinct."""
    tidied = [normalize_name(name) or _("Unnamed") for name in names]
    taken = set(map(name_key, tidied))
    seen: Counter[str] = Counter()
    distinct = []
    for name in tidied:
        key, numbered = name_key(name), name
        seen[key] += 1
        if seen[key] > 1:
            while name_key(numbered := f"{name} ({seen[key]})") in taken:
                seen[key] += 1
            taken.add(name_key(numbered))
        distinct.append(numbered)
    return distinct


@dataclass(frozen=True, init=False, repr=False)
class CognitiveMap:
    """An immutable fuzzy cognitive map.

    Concept names match regardless of letter case and spacing, so two may not differ only in those. Methods
    raise `ModelError` for a concept or scenario that the map does not have.
    """

    concepts: list[str]
    links: Links
    name: str = ""
    description: str = ""
    positions: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """The centre of each concept on the canvas. Concepts without one are placed automatically."""
    groups: Mapping[str, str] = field(default_factory=dict)
    notes: Mapping[str, str] = field(default_factory=dict)
    link_notes: Mapping[tuple[str, str], str] = field(default_factory=dict)
    scenarios: Mapping[str, Clamps] = field(default_factory=dict)
    recipe: Recipe = EXTRAPOLATION
    """The inference settings, which keywords of `infer` can override."""
    scenario_recipes: Mapping[str, Recipe] = field(default_factory=dict)
    """The inference settings of the scenarios that have their own, in place of the map's `recipe`."""
    experts: tuple["CognitiveMap", ...] = ()
    """For a merged map, the experts' own maps, with concepts spelled as in this one."""
    pooling: Pooling = field(default_factory=Pooling)
    credibility: float = 1.0
    """The weight of this map when it is merged with those of other experts."""
    expert_group: str = ""
    """The group of experts to which this map's author belongs."""
    recoding: Mapping[str, str] = field(default_factory=dict)
    """For each concept that was renamed or joined to another, its old name and its new one."""

    def __init__(
        self, concepts: Iterable[str] = (), weights: ArrayLike | Links | None = None, **details: Any
    ) -> None:
        """Create a map, or raise `ModelError` if names repeat or the weights do not fit.

        Args:
            concepts: The names of the concepts.
            weights: A square matrix with a row for each cause and a column for each effect.
            **details: Values of the other fields, such as `name`, `scenarios` or `recipe`.
        """
        if isinstance(concepts, str) or not isinstance(concepts, Iterable):
            raise ModelError(_("The concepts of a map are given as a list of names."))
        own = vars(self)
        own["concepts"] = list(map(normalize_name, concepts))
        own["links"] = _to_links(details.pop("links", weights), len(self._by_key))
        for each in fields(self)[2:]:
            default = each.default if each.default_factory is MISSING else each.default_factory()
            own[each.name] = details.pop(each.name, default)
        if details:
            raise TypeError(f"Unexpected keyword argument {next(iter(details))!r}.")
        own.update(self._validated_details())

    @classmethod
    def from_links(
        cls, links: Iterable[tuple[str, str, float]], concepts: Iterable[str] = (), **details: Any
    ) -> "CognitiveMap":
        """Create a map from (cause, effect, weight) triples, adding up repeated links.

        Names that are not in `concepts` are appended to them. `details` are other fields, such as `name` or
        `scenarios`. Raise `ModelError` if a weight is not a number.
        """
        names = list(concepts)
        by_key = {name_key(name): number for number, name in enumerate(names)}
        by_spelling: dict[str, int] = {}

        def number_of(name: str) -> int:
            if name not in by_spelling:
                by_spelling[name] = by_key.setdefault(name_key(name), len(names))
                if by_spelling[name] == len(names):
                    names.append(name)
            return by_spelling[name]

        rows = [(number_of(cause), number_of(effect), weight) for cause, effect, weight in links]
        table = finite_array(rows, _("The weights of links must be numbers.")).reshape(-1, 3)
        return cls(names, Links.from_unsorted(*table.T), **details)

    @cached_property
    def weights(self) -> Floats:
        """Return a read-only matrix in which `weights[i, j]` is the link from cause `i` to effect `j`."""
        matrix = np.zeros((len(self.concepts),) * 2)
        matrix[self.links.causes, self.links.effects] = self.links.weights
        matrix.flags.writeable = False
        return matrix

    def named_links(self) -> Iterator[tuple[str, str, float]]:
        """Yield each link as (cause, effect, weight)."""
        names, links = self.concepts, self.links
        rows = zip(links.causes.tolist(), links.effects.tolist(), links.weights.tolist(), strict=True)
        return ((names[cause], names[effect], weight) for cause, effect, weight in rows)

    def __contains__(self, concept: object) -> bool:
        return name_key(concept) in self._by_key

    def index(self, concept: str) -> int:
        """Return the concept's position in `concepts`."""
        if isinstance(concept, str) and concept in self._by_name:
            return self._by_name[concept]
        if (number := self._by_key.get(name_key(concept))) is None:
            message = _("The map has no concept “{name}”.").format(name=f"{concept!s:.80}")
            raise ModelError(message + did_you_mean(str(concept), self.concepts))
        return number

    def canonical_name(self, concept: str) -> str:
        """Return the concept's name as this map spells it."""
        return self.concepts[self.index(concept)]

    def weight(self, cause: str, effect: str) -> float:
        """Return the weight of the link from `cause` to `effect`, or 0 if there is none."""
        return float(self.links.weights_at(pair_keys(self.index(cause), self.index(effect))))

    def opinions(self, cause: str, effect: str) -> dict[str, float]:
        """Return the weight that each expert who drew this link gave it, by the expert's name."""
        ends = self.canonical_name(cause), self.canonical_name(effect)
        weights = {each.name: each.weight(*ends) for each in self.experts if all(end in each for end in ends)}
        return {expert: weight for expert, weight in weights.items() if weight}

    def clamps(self, given: Clamps | str) -> dict[str, float]:
        """Return the level at which each concept is held, given a scenario's name or a dict to validate."""
        if isinstance(given, str):
            if normalize_name(given) not in self.scenarios:
                message = _("The map has no scenario “{name}”.").format(name=given[:80])
                raise ModelError(message + did_you_mean(given, self.scenarios))
            return dict(self.scenarios[normalize_name(given)])
        return self._validate_clamps(given)

    def for_scenario(self, scenario: Clamps | str | None) -> "CognitiveMap":
        """Return a copy that runs by this scenario's own inference settings, or `self` if it has none."""
        recipe = self.scenario_recipes.get(normalize_name(scenario)) if isinstance(scenario, str) else None
        return self if recipe is None else self.replace(recipe=recipe, scenario_recipes={})

    def _validate_clamps(self, given: Clamps) -> dict[str, float]:
        error_text = _('Clamps are levels by concept, such as {"Rain": 1}.')
        if (
            not isinstance(given, Mapping)
            or (levels := finite_array(list(given.values()), error_text)).ndim != 1
        ):
            raise ModelError(error_text)
        clamps: dict[str, float] = {}
        for concept, level in zip(map(self.canonical_name, given), levels.tolist(), strict=True):
            if clamps.setdefault(concept, level) != level:
                raise ModelError(_("“{name}” is clamped at two different levels.").format(name=concept))
        return clamps

    def infer(
        self, initial: ArrayLike | Clamps | None = None, clamp: Clamps | str | None = None, **recipe: Any
    ) -> "Run":
        """Run the map until it is stable, cycles or reaches the step limit, and return the `Run`.

        Args:
            initial: The starting levels, as one number per concept or by concept name.
            clamp: The levels to hold fixed by concept name, or the name of a scenario.
            **recipe: Overrides for fields of `Recipe`, such as `squash="tanh"`.

        Raises:
            ModelError: If a name is unknown or a value is invalid.
        """
        return self.for_scenario(clamp)._stepper(recipe).run([{} if clamp is None else clamp], initial)[0]

    def infer_many(
        self, scenarios: Iterable[Clamps | str], initial: ArrayLike | Clamps | None = None, **recipe: Any
    ) -> "Runs":
        """Run the map once for each scenario name or dict of clamps, and return the batch of `Runs`.

        The other arguments and the errors are those of `infer`. `initial` may also have a row for each run.
        """
        if isinstance(scenarios, str | Mapping) or not isinstance(scenarios, Iterable):
            raise ModelError(_("Scenarios are given as a list, with the clamps or the name of each."))
        listed = list(scenarios)
        runs = self._stepper(recipe).run(listed, initial)
        for number, scenario in enumerate(listed if self.scenario_recipes else ()):
            if self.for_scenario(scenario) is not self:
                start = initial if initial is None or isinstance(initial, Mapping) else runs.starts[number]
                runs.set_run(number, self.infer(start, scenario, **recipe))
        return runs

    def replace(self, **changes: Any) -> "CognitiveMap":
        """Return a copy with the given fields, or `weights`, replaced."""
        if "weights" in changes:
            changes["links"] = changes.pop("weights")
        return replace(self, **changes)

    def transposed(self) -> "CognitiveMap":
        """Return a copy with every link reversed, as is needed if a matrix had causes as its columns."""
        return self.replace(
            links=Links.from_unsorted(self.links.effects, self.links.causes, self.links.weights),
            link_notes={(effect, cause): note for (cause, effect), note in self.link_notes.items()},
            experts=[expert.transposed() for expert in self.experts],
        )

    def __repr__(self) -> str:
        return f"<CognitiveMap {self.name!r}: {len(self.concepts)} concepts, {len(self.links)} links>"

    def __hash__(self) -> int:
        return hash((self.name, *self.concepts))

    def _stepper(self, changes: dict[str, Any]) -> "Stepper":
        """Return a `Stepper` for the map's inference settings with these overrides.

        The latest `Stepper` is cached, since making one costs more than running a small map.
        """
        known: tuple[object, Stepper] | None = vars(self).get("_last_stepper")
        if known is None or known[0] != repr(changes):
            # Imported here, so that numba loads only when something runs.
            from apstudio.networks.maps import inference

            known = repr(changes), inference.Stepper(self, self.recipe.with_values(changes))
            vars(self)["_last_stepper"] = known
        return known[1]

    @cached_property
    def _by_key(self) -> dict[str, int]:
        check_concept_count(len(self.concepts))
        numbers: dict[str, int] = {}
        for number, name in enumerate(self.concepts):
            if not name:
                raise ModelError(_("Concept number {number} needs a name.").format(number=number + 1))
            if numbers.setdefault(name_key(name), number) != number:
                message = _("Two concepts are called “{name}”, letter case and spacing aside. Rename one.")
                raise ModelError(message.format(name=name))
        return numbers

    @cached_property
    def _by_name(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.concepts)}

    def _validated_details(self) -> dict[str, Any]:
        spelled, error_text = self.canonical_name, _("The position of a concept must be two numbers.")
        points = finite_array(list(self.positions.values()), error_text)
        if self.positions and points.shape[1:] != (2,):
            raise ModelError(error_text)
        error_text = _("An expert's weight must be a number above zero.")
        if (credibility := finite_array(self.credibility, error_text)).ndim or credibility <= 0:
            raise ModelError(error_text)
        scenarios = {
            normalize_name(name): self._validate_clamps(each) for name, each in self.scenarios.items()
        }
        recipes = {normalize_name(name): recipe for name, recipe in self.scenario_recipes.items()}
        groups = {name: normalize_name(group) for name, group in self.groups.items()}
        return {
            "name": normalize_name(self.name),
            "description": str(self.description),
            "positions": dict(zip(map(spelled, self.positions), map(tuple, points.tolist()), strict=True)),
            "groups": {spelled(name): group for name, group in groups.items() if group},
            "notes": {spelled(name): str(note) for name, note in self.notes.items() if note},
            "link_notes": {
                (spelled(cause), spelled(effect)): str(note)
                for (cause, effect), note in self.link_notes.items()
                if note and self.weight(cause, effect)
            },
            "scenarios": scenarios,
            "scenario_recipes": {name: recipe for name, recipe in recipes.items() if name in scenarios},
            "experts": tuple(self.experts),
            "pooling": self.pooling or Pooling(),
            "credibility": float(credibility),
            "expert_group": normalize_name(self.expert_group),
            "recoding": {
                normalize_name(old): spelled(new)
                for old, new in self.recoding.items()
                if new in self and old not in self
            },
        }


def check_concept_count(concepts: int) -> None:
    if concepts > MAX_CONCEPTS:
        message = _("A map may have {most:,} concepts, and this one has {count:,}.")
        raise ModelError(message.format(most=MAX_CONCEPTS, count=concepts))


def _to_links(weights: ArrayLike | Links | None, count: int) -> Links:
    if isinstance(weights, Links):
        return weights
    if weights is None:
        return Links.from_unsorted([], [], [])
    error_text = _(
        "The weights must be a square table of numbers, {count} by {count}: a row for each concept."
    )
    matrix = finite_array(weights, error_text.format(count=count))
    if matrix.shape != (count, count) and (count or matrix.size):
        raise ModelError(error_text.format(count=count))
    causes, effects = np.nonzero(matrix := matrix.reshape(count, count))
    return Links(causes.astype(np.int32), effects.astype(np.int32), matrix[causes, effects])
