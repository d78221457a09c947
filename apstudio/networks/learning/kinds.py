"""Declares the node kinds row coder, picture coder and classifier, with their ports and options."""

from collections.abc import Mapping
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from apstudio.i18n import N_, _
from apstudio.model.fields import SPIKES
from apstudio.model.kinds import Kind, Port, register_kind
from apstudio.model.options import Choice, DataOption, Integer, Number, SourceOption, Text
from apstudio.networks.learning.data import COLUMN_KINDS

_OUTPUT = (Port("out", SPIKES, itemgetter("neurons")),)


@dataclass(frozen=True)
class ColumnsOption(DataOption):
    """A row coder's option that marks each column as a number, a category or ignored."""

    def validate(self, value: object) -> tuple[tuple[str, str], ...]:
        pairs = tuple(value.items()) if isinstance(value, Mapping) else value
        if isinstance(pairs, tuple) and all(map(_is_column, pairs)):
            return pairs
        raise self.invalid_value_error(value, _("a table of columns, each number, category or ignored"))

    def serialize(self, value: tuple[tuple[str, str], ...]) -> dict[str, str]:
        return dict(value)


def _is_column(pair: Any) -> bool:
    return isinstance(pair, tuple) and len(pair) == 2 and isinstance(pair[0], str) and pair[1] in COLUMN_KINDS


ROW_CODER = register_kind(
    Kind(
        name="row_coder",
        abbreviation="RC",
        title=N_("Row coder"),
        help=N_("Turns a row of a table into neurons: the union of the codes of its cells."),
        shape="arrow",
        inputs=(),
        outputs=_OUTPUT,
        actions=("present_row", "calibrate", "forget"),
        options=(
            Number(
                "spans",
                N_("Spans"),
                N_("Numbers a span apart share no neuron. With 0, training chooses how many spans to use."),
                default=0.0,
                lowest=0,
                highest=100,
            ),
            Number(
                "fill", N_("Fill"), N_("The share of the neurons that a whole row fires."), 0.55, 0.001, 0.9
            ),
            Choice(
                "weighting",
                N_("Weighting"),
                N_("How strongly the neurons go to the columns that tell most about the class."),
                default="auto",
                captions={
                    "auto": N_("Automatic"),
                    "equal": N_("Equal"),
                    "mild": N_("Mild"),
                    "strong": N_("Strong"),
                },
            ),
            ColumnsOption("columns", N_("Columns"), N_("The kind of each column."), default=()),
        ),
        default_open="always",
        driver="apstudio.networks.learning.row_coder:RowCoder",
    )
)

PICTURE_CODER = register_kind(
    Kind(
        name="picture_coder",
        abbreviation="PC",
        title=N_("Picture coder"),
        help=N_(
            "Turns a picture into neurons. Each looks for a few light and dark points in one small window."
        ),
        shape="arrow",
        inputs=(),
        outputs=_OUTPUT,
        actions=("present_picture", "forget"),
        options=(
            Integer("window", N_("Window"), N_("The side of a neuron's window, in pixels."), 4, 2, 64),
            Integer("points", N_("Points"), N_("How many points of its window a neuron watches."), 4, 2, 16),
            Integer(
                "tolerance",
                N_("Tolerance"),
                N_("A neuron also fires if its points are displaced by up to this many pixels."),
                default=2,
                lowest=0,
                highest=8,
            ),
        ),
        default_open="always",
        driver="apstudio.networks.learning.picture_coder:PictureCoder",
    )
)

CLASSIFIER = register_kind(
    Kind(
        name="classifier",
        abbreviation="CL",
        title=N_("Classifier"),
        help=N_("Learns to tell classes apart, and gives the mask of the class that its input belongs to."),
        shape="chamfered",
        inputs=(Port("in", SPIKES, itemgetter("neurons")),),
        outputs=_OUTPUT,
        actions=("teach", "next_pass", "train", "forget"),
        options=(
            Text("target", N_("Target"), N_("The column that holds the class."), default=""),
            Number(
                "margin",
                N_("Margin"),
                N_(
                    "An example is taught until its class leads by this much for each active neuron. "
                    "With 0, training chooses the margin."
                ),
                default=0.0,
                lowest=0,
                highest=1000,
            ),
            Integer(
                "passes", N_("Passes"), N_("How many times training goes through the examples."), 10, 1, 200
            ),
            SourceOption("data", N_("Data"), N_("The table, file or folder to learn from."), default=""),
            SourceOption("test", N_("Test data"), N_("Separate examples to test on, if any."), default=""),
        ),
        driver="apstudio.networks.learning.classifier:ClassifierDriver",
    )
)
