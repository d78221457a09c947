"""Explains why a field recalled one assembly and not another, by tracing its input back in time."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError, did_you_mean
from apstudio.i18n import _
from apstudio.model.actions import NO_NEURONS, Neurons
from apstudio.model.elements import Link
from apstudio.runtime.explanation import AssemblyExplanation, Cause, CueSource
from apstudio.runtime.fields.batches import PatternBatch
from apstudio.runtime.fields.unit import FieldUnit
from apstudio.runtime.history import History
from apstudio.runtime.unit import sort_by_overlap

_MAX_CLOCKS_BACK = 5000
_WINNING_OVERLAP = 0.5
_WHOLE_OVERLAP = 0.9
_MAX_COMPARED = 4
_MAX_LISTED = 12


class _FieldInput(NamedTuple):
    """The neurons that one link, or one `force` or `suppress`, brought to a field."""

    link: Link | None
    inhibits: bool
    clock: int
    sent_at: int
    neurons: Neurons


class _PastClock(NamedTuple):
    clock: int
    verbs: frozenset[str]
    inputs: list[_FieldInput]


class _InputReader:
    """Reads each field's past outputs and inputs from the history, up to `_MAX_CLOCKS_BACK` clocks ago."""

    def __init__(self, fields: FieldUnit, history: History) -> None:
        self._fields, self._history = fields, history
        self.first = max(history.earliest, fields.clock - _MAX_CLOCKS_BACK)
        self._outputs: dict[str, tuple[PatternBatch, NDArray[np.int64]]] = {}

    def outputs(self, node: str) -> tuple[PatternBatch, NDArray[np.int64]]:
        """Return, and cache, a field's outputs since clock `self.first`, and each clock's index into them."""
        if node not in self._outputs:
            self._outputs[node] = self._fields.outputs_between(
                node, self._history, self.first, self._fields.clock
            )
        return self._outputs[node]

    def output(self, node: str, clock: int) -> Neurons:
        patterns, indices = self.outputs(node)
        return patterns.pattern(indices[clock - self.first])

    def back_to_reset(self, node: str, last: int) -> Iterator[_PastClock]:
        """Yield the node's inputs for each clock from `last` backwards, ending at its last reset."""
        fields = self._fields
        for clock in range(last, self.first, -1):
            signals = self._history.signals_at(clock)
            assert signals is not None
            actions = signals.actions_for(node)
            verbs = frozenset(action.verb for action in actions)
            if "reset" in verbs:
                yield _PastClock(clock, verbs, [])
                return
            inputs = [
                _FieldInput(None, each.verb == "suppress", clock, clock, fields.compiler.given_neurons(each))
                for each in actions
                if each.verb in ("force", "suppress")
            ]
            for link, sent_at, _sent, arriving in fields.link_sources(node, signals, clock, self.output):
                inputs.append(_FieldInput(link, link.effect == "inhibit", clock, sent_at, arriving))
            yield _PastClock(clock, verbs, [each for each in inputs if len(each.neurons)])


class AssemblyExplainer:
    """Explains why an assembly won or lost the recall in one field, as of the present clock."""

    def __init__(self, fields: FieldUnit, history: History, node: str) -> None:
        self._fields, self._node, self._inputs = fields, node, _InputReader(fields, history)
        self._kind = fields.project.node(node).kind
        self._recalls = self._kind.name == "associative"
        stored = fields.stored_assemblies(node) if self._recalls else ()
        self._learned = {each.name: each.neurons for each in stored} | fields.labels(node)
        self._assemblies = fields.masks.known.assemblies | self._learned
        self._output = fields.active(node)
        self._clocks, self._cue_inputs = self._find_cue()
        self._cue = np.unique(np.concatenate([NO_NEURONS, *(each.neurons for each in self._cue_inputs)]))

    def explain(self, name: str | None) -> AssemblyExplanation:
        if name is not None and name not in self._assemblies:
            message = _("“{id}” knows nothing called “{name}”.").format(id=self._node, name=name)
            raise ActionError(message + did_you_mean(name, self._assemblies))
        winner = self._find_winner(name)
        name = winner if name is None else name
        cued = self._count_in(self._cue, self._learned or self._assemblies)
        ranked = [each for each, count in sort_by_overlap(cued.items()) if count and each != name]
        rival = winner if winner not in (None, name) else next(iter(ranked), None)
        if not self._recalls:
            rival = None  # Only recall makes assemblies compete.
        pair = {each: self._assemblies[each] for each in (name, rival) if each is not None}
        compared = pair | {each: self._assemblies[each] for each in ranked[: _MAX_COMPARED - 1]}
        overlaps = self._count_in(self._cue, compared)
        sources = tuple(self._trace(each, each.neurons, pair, depth=2) for each in self._cue_inputs)
        causes = [*self._describe_sources(sources), *self._other_causes(name, rival, winner)]
        return AssemblyExplanation(
            node=self._node,
            clock=self._fields.clock,
            name=name,
            winner=winner,
            rival=rival,
            text=" ".join([self._verdict(name, winner), *self._describe_cue(name, rival, overlaps)]),
            causes=tuple(causes),
            cue_clock=self._cue_inputs[0].clock if self._cue_inputs else None,
            cue_size=len(self._cue),
            overlaps=overlaps,
            sources=sources,
        )

    def _find_cue(self) -> tuple[list[_PastClock], list[_FieldInput]]:
        """Return the clocks from now back to the field's last cue, and the inputs that made up the cue.

        A buffer's cue is everything that it received since its last reset.
        """
        clocks: list[_PastClock] = []
        cue: dict[object, _FieldInput] = {}
        for past in self._inputs.back_to_reset(self._node, self._fields.clock):
            clocks.append(past)
            for given in past.inputs:
                if not given.inhibits:
                    cue.setdefault((given.link, given.neurons.tobytes()), given)
            if "hold" not in past.verbs and self._kind.name != "buffer" and (cue or not self._recalls):
                break
        return clocks, list(cue.values())

    def _count_in(self, neurons: Neurons, assemblies: Mapping[str, Neurons]) -> dict[str, int]:
        is_given = np.zeros(self._fields.project.neurons, np.bool_)
        is_given[neurons] = True
        return {name: int(np.count_nonzero(is_given[members])) for name, members in assemblies.items()}

    def _find_winner(self, asked: str | None) -> str | None:
        """Return the assembly that fires most fully. A tie goes first to the one asked about."""
        firing = self._count_in(self._output, self._assemblies)

        def rank(name: str) -> tuple[float, bool, bool, int]:
            return (
                firing[name] / len(self._assemblies[name]),
                name == asked,
                name in self._learned,
                firing[name],
            )

        best = max(sorted(firing), key=rank, default=None)
        return best if best is not None and rank(best)[0] >= _WINNING_OVERLAP else None

    def _trace(
        self, given: _FieldInput, neurons: Neurons, pair: Mapping[str, Neurons], depth: int
    ) -> CueSource:
        """Describe where an input's `neurons` came from, tracing back through up to `depth` buffer fields."""
        link, overlaps = given.link, self._count_in(neurons, pair)
        if link is None:
            return CueSource(None, given.clock, None, len(neurons), overlaps)
        sources = []
        if depth and self._fields.project.node(link.source).kind.name == "buffer":
            unexplained = sent = self._fields.shifted(neurons, link, -1)
            pair_there = {name: self._fields.shifted(members, link, -1) for name, members in pair.items()}
            for past in self._inputs.back_to_reset(link.source, given.sent_at):
                for each in past.inputs:
                    if not each.inhibits and np.isin(unexplained, each.neurons).any():
                        sources.append(
                            self._trace(each, np.intersect1d(sent, each.neurons), pair_there, depth - 1)
                        )
                        unexplained = np.setdiff1d(unexplained, each.neurons)
                if not len(unexplained):
                    break
        held = self._name_at(link.source, given.sent_at) if len(sources) < 2 else None
        return CueSource(link, given.sent_at, held, len(neurons), overlaps, tuple(reversed(sources)))

    def _name_at(self, node: str, clock: int) -> str | None:
        """Return the name of the assembly that held nearly all of a node's firing neurons at a clock."""
        output = self._inputs.output(node, clock)
        peaks = self._fields.peaks(node, PatternBatch.single(output), 0.1, 1)
        for name, share in sort_by_overlap((name, share) for name, (share, _last) in peaks.items())[:1]:
            if share * len(self._fields.assembly(node, name)) >= _WHOLE_OVERLAP * len(output):
                return name
        return None

    def _verdict(self, name: str | None, winner: str | None) -> str:
        if name is None:
            return _("No assembly fires by half or more.") if len(self._output) else _("The field is silent.")
        if not self._recalls:
            text = _("“{name}”: {firing} of its {size} neurons fire.")
        elif name == winner:
            text = _("“{name}” won: {firing} of its {size} neurons fire.")
        elif winner is None:
            text = _("“{name}” did not win, nor did any other: {firing} of its {size} neurons fire.")
        else:
            text = _("“{name}” lost to “{winner}”: {firing} of its {size} neurons fire.")
        members = self._assemblies[name]
        firing = np.isin(members, self._output).sum()
        return text.format(name=name, winner=winner, firing=firing, size=len(members))

    def _describe_cue(
        self, name: str | None, rival: str | None, overlaps: Mapping[str, int]
    ) -> Iterator[str]:
        if not self._cue_inputs:
            return
        text = _("Neurons in the cue of clock {clock}: {size}")
        cue = text.format(clock=self._cue_inputs[0].clock, size=len(self._cue))
        yield _with_overlaps(cue, overlaps)
        if name is not None and rival is not None:
            margin = overlaps[name] - overlaps[rival]
            if margin:
                leader, other = (name, rival) if margin > 0 else (rival, name)
                text = _("The margin of “{leader}” over “{other}” is {margin}.")
                yield text.format(leader=leader, other=other, margin=abs(margin))
            else:
                yield _("The margin is 0: the cue does not tell the two apart.")

    def _describe_sources(self, sources: Sequence[CueSource]) -> Iterator[Cause]:
        for source in sorted(sources, key=lambda each: -each.neurons)[:_MAX_LISTED]:
            if source.link is None:
                text = _("The action force gave {count} at clock {clock}")
            elif source.assembly is None:
                text = _("{link} brought {count} from clock {clock}")
            else:
                text = _("{link} brought {count} from “{name}” of clock {clock}")
            text = text.format(
                link=source.link, count=source.neurons, name=source.assembly, clock=source.clock
            )
            node = source.link.source if source.link else None
            yield Cause(_with_overlaps(text, source.overlaps), node, None, source.clock, source.assembly)
            yield from self._describe_sources(source.sources)

    def _other_causes(self, name: str | None, rival: str | None, winner: str | None) -> Iterator[Cause]:
        node, now = self._node, self._fields.clock
        if not self._kind.inputs:
            yield Cause(_("A coder gives just what is presented in this clock."))
        elif self._clocks and "reset" in self._clocks[-1].verbs and not self._cue_inputs:
            text = _("The field was reset at clock {clock}, and no cue has come since.")
            yield Cause(text.format(clock=self._clocks[-1].clock))
        elif not self._cue_inputs:
            yield Cause(_("No cue has come since clock {clock}.").format(clock=now - len(self._clocks)))
        yield from self._inhibitions(name)
        if self._recalls:
            yield from self._recall_causes(name, rival, winner)
        elif normalized := [past.clock for past in self._clocks if "normalize" in past.verbs]:
            text = _("Normalization at clock {clock} kept only a share of each part.")
            yield Cause(text.format(clock=normalized[0]))
        if (name is None or not np.isin(self._assemblies[name], self._output).all()) and (
            last := self._last_full_firing(name)
        ):
            text = _("“{name}” last fired here in full at clock {clock}.")
            yield Cause(text.format(name=last[0], clock=last[1]), node, None, last[1], last[0])

    def _inhibitions(self, name: str | None) -> Iterator[Cause]:
        """Yield a `Cause` for recent inhibitions of the named assembly, or of any neurons, since the cue."""
        inhibitions = [each for past in self._clocks for each in past.inputs if each.inhibits]
        reported = NO_NEURONS
        for given in reversed(inhibitions[:_MAX_LISTED]):
            before = self._inputs.output(self._node, given.clock - 1)
            hit = np.intersect1d(given.neurons, before if name is None else self._assemblies[name])
            if len(hit := np.setdiff1d(hit, reported)):
                reported = np.union1d(reported, hit)
                text = _("{link} inhibited {count} of its neurons at clock {clock}.")
                yield Cause(text.format(link=given.link or "suppress", count=len(hit), clock=given.clock))

    def _recall_causes(self, name: str | None, rival: str | None, winner: str | None) -> Iterator[Cause]:
        node = self._node
        if node not in self._fields.memories:
            yield Cause(_("The field has learned nothing, so it recalls nothing."))
            return
        if name is not None and self._learned and name not in self._learned:
            yield Cause(_("The field has not learned “{name}” as an assembly.").format(name=name))
        if not self._cue_inputs:
            return
        cued_at, later = self._clocks[-1].clock, self._clocks[:-1]
        if winner is not None and len(self._cue) < len(self._inputs.output(node, cued_at)):
            lingering = np.isin(self._assemblies[winner], self._inputs.output(node, cued_at - 1))
            if lingering.mean() >= _WINNING_OVERLAP:
                text = _("“{name}” was firing before the cue, and no reset came between.")
                yield Cause(text.format(name=winner), node, None, cued_at - 1, winner)
        if not later:
            yield Cause(_("The cue has only just arrived. Recall from it begins in the next clock."))
        elif "hold" in later[0].verbs:
            yield Cause(_("The field is held, so it keeps its neurons and recalls no others."))
        # The sums can be computed again only if recall followed the cue at once, and no synapse has changed.
        recalled_at_once = later and "hold" not in later[-1].verbs
        has_learned_since = any(past.verbs & {"learn", "forget"} for past in later)
        if name is not None and rival is not None and recalled_at_once and not has_learned_since:
            sums = self._fields.synaptic_sums(node, self._inputs.output(node, cued_at))
            ours, theirs = (sums[self._assemblies[each]].mean() for each in (name, rival))
            text = _(
                "When recall began, the mean sum was {ours:.1f} in “{name}” and {theirs:.1f} in “{rival}”."
            )
            yield Cause(text.format(ours=ours, theirs=theirs, name=name, rival=rival))

    def _last_full_firing(self, name: str | None) -> tuple[str, int] | None:
        """Return the name and the past clock at which 90% of this assembly (any, if None) last fired."""
        patterns, indices = self._inputs.outputs(self._node)
        peaks = self._fields.peaks(self._node, patterns, _WHOLE_OVERLAP, _WHOLE_OVERLAP)
        found = [(int(last), each) for each, (_share, last) in peaks.items() if name in (None, each)]
        if not found:
            return None
        index, name = max(found)
        clock = self._inputs.first + int(np.searchsorted(indices, index, "right")) - 1
        return (name, clock) if clock < self._fields.clock else None


def _with_overlaps(text: str, overlaps: Mapping[str, int]) -> str:
    """Append the overlaps to a sentence, as in "Some text (12 in “cat”, 3 in “dog”)." """
    counts = [_("{count} in “{name}”").format(count=count, name=name) for name, count in overlaps.items()]
    return f"{text} ({', '.join(counts)})." if counts else f"{text}."
