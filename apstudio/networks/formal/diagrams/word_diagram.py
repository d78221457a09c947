"""The result types of analysing a formal net, and their layout as a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import repeat
from typing import Literal, NamedTuple

from apstudio.errors import ModelError
from apstudio.i18n import _

UNRELIABLE_SIGN = "*"

_MAX_SHOWN_DENOMINATOR = 99_999
_MAX_LISTED_VALUES = 64


def all_words(letters: int) -> list[str]:
    return [format(number, f"0{letters}b")[:letters] for number in range(2**letters)]


@dataclass(frozen=True)
class WordDiagram:
    """A value for each combination of the binary inputs that `letters` names.

    The combinations, or words, are in ascending order, with the first input as the highest bit.
    """

    title: str
    letters: tuple[str, ...]
    values: tuple[Fraction, ...]
    thresholds: range | None = None
    """The possible thresholds, if the values are sums of a neuron with step activation, else None."""
    shares: bool = False
    """Whether the diagram's values are probabilities of firing, rather than weighted sums."""

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Fraction]:
        return iter(self.values)

    def __getitem__(self, word: str | int) -> Fraction:
        """Return the value for an input combination, given as digits such as `"011"` or as a number."""
        if not isinstance(word, str):
            return self.values[word]
        if len(word) != len(self.letters) or word.strip("01"):
            message = _("A word here is a 0 or a 1 for each of {letters}, not “{word}”.")
            raise ModelError(message.format(letters=", ".join(self.letters), word=word[:60]))
        return self.values[int(word or "0", 2)]

    def __str__(self) -> str:
        return f"({', '.join(map(str, self.values))})"

    @property
    def words(self) -> list[str]:
        return all_words(len(self.letters))

    @property
    def unreliable(self) -> list[str]:
        """The input combinations for which the neuron fires at only some of its possible thresholds."""
        return [word for number, word in enumerate(self.words) if self.is_unreliable(number)]

    def firing(self, number: int) -> Fraction:
        """Return the neuron's probability of firing for the combination of inputs at index `number`."""
        value, thresholds = self.values[number], self.thresholds
        if thresholds is None:
            return value if self.shares else Fraction(0)
        return Fraction(min(max(value // 1 - thresholds.start + 1, 0), len(thresholds)), len(thresholds))

    def is_unreliable(self, number: int) -> bool:
        return self.firing(number).denominator != 1


class DiagramCycle(NamedTuple):
    """The cycle that a neuron's weighted sums enter `start` clocks after the inputs fire."""

    start: int
    period: int


@dataclass(frozen=True)
class StateCycle:
    """The cycle that a net enters from the starting state `word`, and one neuron's output on the way.

    `start` is the clock at which the cycle begins and `period` is its length. Both are None if no state
    repeated within the limit on clocks.
    """

    letters: tuple[str, ...]
    word: str
    outcome: Literal["stable", "cycle", "limit"]
    start: int | None
    period: int | None
    neuron: str
    trace: str
    """The neuron's output as a digit for each clock, from the start until the net's state first repeats."""

    def output(self, clocks: int) -> str:
        """Return `clocks` outputs as digits, repeating the cycle. Without a cycle there may be fewer."""
        loop = "" if self.start is None else self.trace[self.start :]
        return (self.trace + loop * (clocks // max(len(loop), 1)))[:clocks]


class DiagramTable(NamedTuple):
    """A table with a row for each input combination: its bits, then a cell for each of `columns`."""

    letters: tuple[str, ...]
    columns: tuple[str, ...]
    cells: Sequence[Sequence[Fraction | str]]
    """The table's values, as one sequence for each column."""
    diagrams: Sequence[WordDiagram] = ()
    """The diagram that each column shows. It is empty if the table holds only text."""

    @property
    def row_count(self) -> int:
        return len(self.cells[0]) if self.cells else 0

    def by_column(self) -> Iterator[tuple[str, Sequence[Fraction | str], WordDiagram | None]]:
        return zip(self.columns, self.cells, self.diagrams or repeat(None), strict=False)


def make_result_table(results: Sequence[WordDiagram] | Sequence[StateCycle]) -> DiagramTable:
    diagrams = [each for each in results if isinstance(each, WordDiagram)]
    cycles = [each for each in results if isinstance(each, StateCycle)]
    if len(diagrams) == len(results) and len({each.letters for each in diagrams}) > 1:
        return _list_diagrams(diagrams)
    if len(results) not in (len(diagrams), len(cycles)) or len({each.letters for each in results}) != 1:
        raise ModelError(_("A table needs one or more diagrams, or cycles of states."))
    letters = results[0].letters
    if diagrams:
        return DiagramTable(
            letters, tuple(each.title for each in diagrams), [each.values for each in diagrams], diagrams
        )
    if [each.word for each in cycles] != all_words(len(letters)):
        raise ModelError(_("A table of cycles needs the cycles of all words, in their order."))
    clocks = min(max(len(each.trace) + (each.period or 0) + 1 for each in cycles), 32)
    return DiagramTable(
        letters,
        (_("From"), _("Period"), _("{neuron} from t on").format(neuron=cycles[0].neuron)),
        [
            [_("not found") if each.start is None else format_time(each.start) for each in cycles],
            [str(each.period or "") for each in cycles],
            [" ".join(each.output(clocks)) + " …" for each in cycles],
        ],
    )


def _list_diagrams(diagrams: Sequence[WordDiagram]) -> DiagramTable:
    """Return a table that lists one diagram per row, for diagrams that do not have the same inputs."""

    def values(diagram: WordDiagram) -> str:
        listed = range(min(len(diagram), _MAX_LISTED_VALUES))
        text = ", ".join(format_cell(diagram[word], diagram.is_unreliable(word)) for word in listed)
        return f"({text}, …)" if len(listed) < len(diagram) else f"({text})"

    rows = [(each.title, ", ".join(each.letters), values(each)) for each in diagrams]
    return DiagramTable((), (_("Diagram"), _("Inputs"), _("Values")), list(zip(*rows, strict=True)))


def format_cell(value: object, unreliable: bool = False) -> str:
    """Format a value for a diagram or a table, with an asterisk after it if `unreliable` is set.

    The asterisk shows that a neuron fires at only some of the thresholds in its interval.
    """
    if isinstance(value, Fraction) and value.denominator > _MAX_SHOWN_DENOMINATOR:
        value = f"≈{float(value):.4g}"
    return str(value).replace("-", "−") + (UNRELIABLE_SIGN if unreliable else "")


def format_time(time: int) -> str:
    return f"t + {time}" if time else "t"
