"""Declares the node kinds Hopfield net and bidirectional associative memory, with their options."""

from collections.abc import Mapping
from operator import itemgetter
from typing import Any

from apstudio.i18n import N_
from apstudio.model.elements import MAX_NEURONS
from apstudio.model.kinds import Kind, Port, register_kind
from apstudio.model.options import Choice, Integer, Number
from apstudio.networks.memories.patterns import PatternsOption

SIGNS = N_("signs")

_ACTIONS = ("cue", "imprint", "hold", "forget", "reset")
_COLUMNS_HELP = N_("The width of the picture. With 0 it is as square as can be.")
_LAYERS = (Port("a", SIGNS, itemgetter("neurons")), Port("b", SIGNS, itemgetter("neurons_b")))


def _footprint(settings: Mapping[str, Any]) -> int:
    """Estimate the bytes of the stored patterns, each of which is scaled to the full layer size."""
    return int(settings["neurons"] + settings.get("neurons_b", 0)) * (len(settings["patterns"]) + 1)


HOPFIELD = register_kind(
    Kind(
        name="hopfield",
        abbreviation="HN",
        title=N_("Hopfield net"),
        help=N_("Stores patterns of ±1, and restores one from a noisy or partial copy."),
        shape="rounded",
        inputs=(Port("in", SIGNS, itemgetter("neurons")),),
        outputs=(Port("out", SIGNS, itemgetter("neurons")),),
        actions=_ACTIONS,
        options=(
            Integer("neurons", N_("Neurons"), N_("One for each cell of the picture."), 100, 2, MAX_NEURONS),
            Integer("columns", N_("Columns"), _COLUMNS_HELP, 0, 0, MAX_NEURONS),
            Choice(
                "rule",
                N_("Rule"),
                N_("How patterns become weights. Projection keeps patterns that are much alike."),
                default="hebb",
                captions={
                    "hebb": N_("Hebb"),
                    "pattern": N_("Pattern form"),
                    "projection": N_("Projection"),
                    "continuous": N_("Continuous"),
                },
            ),
            Choice(
                "updating",
                N_("Updating"),
                N_("All neurons at once, or one at a time. One at a time, the energy never rises."),
                default="synchronous",
                captions={"synchronous": N_("Synchronous"), "asynchronous": N_("Asynchronous")},
            ),
            Number("alpha", N_("α"), N_("Continuous rule: the pull towards ±1."), 10.0, 0.001, 1e9),
            Number(
                "final_alpha",
                N_("Final α"),
                N_("α moves to this in the 10 clocks after a cue. With 0 it stays."),
                default=0.0,
                lowest=0,
                highest=1e9,
            ),
            PatternsOption("patterns", N_("Patterns"), N_("The drawn patterns."), default=(), paired=False),
        ),
        footprint=_footprint,
        behaviour="apstudio.networks.memories.hopfield:Hopfield",
    )
)

BAM = register_kind(
    Kind(
        name="bam",
        abbreviation="BAM",
        title=N_("BAM"),
        help=N_("A bidirectional associative memory keeps pairs, and recalls either half from the other."),
        shape="rounded",
        inputs=_LAYERS,
        # Rasters and explanations use the first output, so it holds both layers.
        outputs=(Port("pair", SIGNS, lambda sizes: sizes["neurons"] + sizes["neurons_b"]), *_LAYERS),
        actions=_ACTIONS,
        options=(
            Integer("neurons", N_("Neurons in A"), N_("The size of layer A."), 100, 1, MAX_NEURONS),
            Integer("columns", N_("Columns of A"), _COLUMNS_HELP, 0, 0, MAX_NEURONS),
            Integer(
                "neurons_b",
                N_("Neurons in B"),
                N_("The size of layer B."),
                64,
                1,
                MAX_NEURONS,
                resets_learning=True,
            ),
            Integer("columns_b", N_("Columns of B"), _COLUMNS_HELP, 0, 0, MAX_NEURONS),
            Choice(
                "coding",
                N_("States"),
                N_("What a neuron that is off counts for in the sums and the energy. −1 keeps more pairs."),
                default="signs",
                captions={"signs": N_("−1 and 1"), "bits": N_("0 and 1")},
            ),
            PatternsOption("patterns", N_("Pairs"), N_("The drawn pairs."), default=(), paired=True),
        ),
        footprint=_footprint,
        behaviour="apstudio.networks.memories.bam:Bam",
    )
)
