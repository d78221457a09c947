"""Each analysis of a cognitive map as a table, for the window, the command line, files and the report."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from apstudio.formats.cells.writing import ResultTable
from apstudio.i18n import _
from apstudio.networks.maps import structure
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.expert_groups import difference, jaccard
from apstudio.networks.maps.formatting import describe_loops, describe_metrics, format_loop
from apstudio.networks.maps.goal_seeking import GoalPlan
from apstudio.networks.maps.likeness import near_duplicates
from apstudio.networks.maps.links import Floats
from apstudio.networks.maps.merging import count_experts, mentions
from apstudio.networks.maps.propagation import PathAgreement, PulseProcess
from apstudio.networks.maps.what_if import Confidence, Effect, Influence


def links_table(cognitive_map: CognitiveMap) -> ResultTable:
    headers = [_("Cause"), _("Effect"), _("Weight"), _("Experts")][: 4 if cognitive_map.experts else 3]
    rows = zip(cognitive_map.named_links(), count_experts(cognitive_map).tolist(), strict=True)
    return ResultTable(_("Links"), headers, [(*link, count)[: len(headers)] for link, count in rows])


def metrics_table(cognitive_map: CognitiveMap) -> ResultTable:
    """Return a table of each concept's role (such as driver) and degrees, the most central first."""
    found = structure.metrics(cognitive_map)
    degrees = np.transpose([found.out_degree, found.in_degree, found.centrality]).tolist()
    order = np.argsort(-found.centrality, stable=True)
    rows = [(cognitive_map.concepts[at], _(found.roles[at]), *degrees[at]) for at in order]
    headers = _("Concept"), _("Role"), _("Out"), _("In"), _("Centrality")
    return ResultTable(_("Metrics"), headers, rows, describe_metrics(found))


def loops_table(loops: structure.FeedbackLoops) -> ResultTable:
    rows = [(format_loop(loop), len(loop.concepts), loop.strength) for loop in loops.found]
    headers = _("Loop"), _("Length"), _("Strength")
    return ResultTable(_("Feedback loops"), headers, rows, describe_loops(loops))


def experts_table(cognitive_map: CognitiveMap) -> ResultTable:
    rows = [
        (each.name, each.credibility, each.expert_group, len(each.concepts), len(each.links))
        for each in cognitive_map.experts
    ]
    return ResultTable(_("Experts"), (_("Expert"), _("Weight"), _("Group"), _("Concepts"), _("Links")), rows)


def names_table(cognitive_map: CognitiveMap) -> ResultTable:
    """Return a table of how many experts used each concept and of the similar names, the most used first."""
    similar: dict[str, list[str]] = {name: [] for name in cognitive_map.concepts}
    for name, like, _likeness in near_duplicates(cognitive_map, used_together=True):
        similar[name].append(like)
        similar[like].append(name)
    ranked = sorted(mentions(cognitive_map).items(), key=lambda item: -len(item[1]))
    rows = [(name, len(experts), "; ".join(similar[name]), "; ".join(experts)) for name, experts in ranked]
    return ResultTable(_("Names"), (_("Concept"), _("Mentions"), _("Similar names"), _("Experts")), rows)


def changes_table(cognitive_map: CognitiveMap, effects: Mapping[str, Effect]) -> ResultTable:
    """Return a table of changes from the baseline, with a row per concept and a column per named scenario."""
    rows = _by_concept(cognitive_map, *(effect.change for effect in effects.values()))
    note = _unsettled_note(not all(effect.steady for effect in effects.values()))
    return ResultTable(_("Change"), (_("Concept"), *effects), rows, note)


def intervals_table(cognitive_map: CognitiveMap, found: Confidence) -> ResultTable:
    """Return a table of each concept's change and its 90% interval, the largest absolute change first."""
    agreement = np.where(found.change != 0, found.agreement, np.nan)
    rows = _by_concept(cognitive_map, found.change, found.low, found.high, agreement)
    return ResultTable(
        _("Uncertainty"),
        (_("Concept"), _("Change"), _("5th percentile"), _("95th percentile"), _("Same sign")),
        [rows[at] for at in np.argsort(-np.abs(found.change), stable=True)],
        _unsettled_note(found.unsettled > 0),
    )


def levers_table(found: Sequence[Influence]) -> ResultTable:
    rows = [(each.concept, each.effect, _("yes") if each.steady else _("no")) for each in found]
    note = _unsettled_note(not all(each.steady for each in found))
    return ResultTable(_("Levers"), (_("Lever"), _("Influence"), _("Settles")), rows, note)


def plan_table(plan: GoalPlan) -> ResultTable:
    """Return a table of the clamps that goal seeking found, and the level that each goal concept reaches."""
    rows = [
        (name, plan.clamp.get(name), plan.goals.get(name), plan.levels[name], plan.baseline[name])
        for name in plan.clamp | plan.goals
    ]
    if plan.reached:
        note = _("The goals are reached.")
    else:
        note = _("The nearest plan found misses the goals by {distance:.3g}.").format(distance=plan.distance)
    if not plan.steady:
        note += " " + _("Its run does not settle.")
    headers = _("Concept"), _("Clamp at"), _("Goal"), _("Level"), _("Baseline")
    return ResultTable(_("Goal seeking"), headers, rows, note)


def pulse_table(cognitive_map: CognitiveMap, process: PulseProcess) -> ResultTable:
    """Return a table of each concept's accumulated change by step, and its total if the pulses die out."""
    headers = [_("Step {number}").format(number=number) for number in range(len(process.levels))]
    columns = list(process.levels)
    if process.total is None:
        note = _("The spectral radius is {radius:.3g}, so pulses need not die out and have no total.")
    else:
        note = _("The spectral radius is {radius:.3g}, so pulses die out.")
        headers, columns = [_("Total received"), *headers], [process.total, *columns]
    note = note.format(radius=process.spectral_radius)
    return ResultTable(_("Pulse"), (_("Concept"), *headers), _by_concept(cognitive_map, *columns), note)


def consonance_table(cognitive_map: CognitiveMap, paths: PathAgreement) -> ResultTable:
    """Return a table of the influence and consonance between one concept and each that a path joins it to."""
    rows = _by_concept(cognitive_map, paths.influence, paths.consonance, paths.positive, paths.negative)
    order = np.argsort(-np.abs(paths.influence), stable=True)[: np.count_nonzero(paths.influence)]
    note = _("The weights were divided by {scale:g}, to lie within ±1.").format(scale=paths.scale)
    headers = _("Concept"), _("Influence"), _("Consonance"), _("Positive path"), _("Negative path")
    return ResultTable(_("Consonance"), headers, [rows[at] for at in order], note if paths.scale > 1 else "")


def likeness_table(maps: Mapping[str, CognitiveMap]) -> ResultTable:
    rows = [(one, other, jaccard(maps[one], maps[other])) for one, other in combinations(maps, 2)]
    return ResultTable(_("Likeness of groups"), (_("Group"), _("Compared with"), _("Jaccard index")), rows)


def difference_table(first: CognitiveMap, second: CognitiveMap) -> ResultTable:
    """Return a table of the links whose weights differ in two maps, the greatest difference first."""
    links = sorted(difference(first, second).named_links(), key=lambda link: -abs(link[2]))
    rows = [(*link[:2], first.weight(*link[:2]), second.weight(*link[:2]), link[2]) for link in links]
    headers = _("Cause"), _("Effect"), first.name, second.name, _("Difference")
    return ResultTable(f"{first.name} − {second.name}", headers, rows)


def _by_concept(cognitive_map: CognitiveMap, *columns: Floats) -> list[tuple[str | float | None, ...]]:
    """Return a row for each concept: its name and its value in each column, with None in place of NaN."""
    cells = ([None if np.isnan(value) else value for value in column.tolist()] for column in columns)
    return list(zip(cognitive_map.concepts, *cells, strict=True))


def _unsettled_note(unsettled: bool) -> str:
    return _("Some runs do not settle, so their mean levels are used.") if unsettled else ""
