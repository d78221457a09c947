"""The values that the analysis of a net gives, and the table that each makes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

from apstudio.errors import ModelError
from apstudio.i18n import _


def words_of(letters: int) -> list[str]:
    """All words in binary order."""
    return [format(number, f"0{letters}b")[:letters] for number in range(2**letters)]


@dataclass(frozen=True)
class WordDiagram:
    """A number for each word over `letters`, in binary order with the first letter highest."""

    title: str
    letters: tuple[str, ...]
    values: tuple[Fraction, ...]
    thresholds: range | None = None
    """Those of the neuron, if the values are its sums."""
    shares: bool = False
    """Whether the values are shares of thresholds at which it fires."""

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Fraction]:
        return iter(self.values)

    def __getitem__(self, word: str | int) -> Fraction:
        """By a word such as `"011"`, or by its number."""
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
        return words_of(len(self.letters))

    @property
    def unreliable(self) -> list[str]:
        """The words at which the neuron fires with some of the thresholds and not with others."""
        return [word for number, word in enumerate(self.words) if self.is_unreliable(number)]

    def firing(self, number: int) -> Fraction:
        """The share of thresholds at which that word fires; 0 for a neuron that has none."""
        value, thresholds = self.values[number], self.thresholds
        if thresholds is None:
            return value if self.shares else Fraction(0)
        return Fraction(min(max(value // 1 - thresholds.start + 1, 0), len(thresholds)), len(thresholds))

    def is_unreliable(self, number: int) -> bool:
        return self.firing(number).denominator != 1


class DiagramCycle(NamedTuple):
    """From time t + `start` on, each neuron's set of Tᵢ-diagrams repeats with this period."""

    start: int
    period: int


@dataclass(frozen=True)
class StateCycle:
    """The run that a word starts at time t. At the limit it has no `start` and no `period`."""

    letters: tuple[str, ...]
    word: str
    outcome: Literal["stable", "cycle", "limit"]
    start: int | None
    period: int | None
    neuron: str
    trace: str
    """The neuron's output from t on, until the net's state is about to repeat."""

    def output(self, clocks: int) -> str:
        """The neuron's output in that many clocks from t on, as far as it is known."""
        loop = "" if self.start is None else self.trace[self.start :]
        return (self.trace + loop * (clocks // max(len(loop), 1)))[:clocks]


class Table(NamedTuple):
    """A row for each word: its letters, then a cell for each of the other columns."""

    letters: tuple[str, ...]
    columns: tuple[str, ...]
    cells: Sequence[Sequence[Fraction | str]]
    """Column by column."""
    diagrams: Sequence[WordDiagram] = ()
    """Those that the columns are, if they are."""

    def by_column(self) -> Iterator[tuple[str, Sequence[Fraction | str], WordDiagram | None]]:
        for number, title in enumerate(self.columns):
            yield title, self.cells[number], self.diagrams[number] if self.diagrams else None


def table_of(results: Sequence[WordDiagram] | Sequence[StateCycle]) -> Table:
    diagrams = [each for each in results if isinstance(each, WordDiagram)]
    cycles = [each for each in results if isinstance(each, StateCycle)]
    if len(results) not in (len(diagrams), len(cycles)) or len({each.letters for each in results}) != 1:
        raise ModelError(_("A table needs one or more diagrams over the same inputs, or cycles of states."))
    letters = results[0].letters
    if diagrams:
        return Table(
            letters, tuple(each.title for each in diagrams), [each.values for each in diagrams], diagrams
        )
    if [each.word for each in cycles] != words_of(len(letters)):
        raise ModelError(_("A table of cycles needs the cycles of all words, in their order."))
    clocks = min(max(len(each.trace) + (each.period or 0) + 1 for each in cycles), 32)
    return Table(
        letters,
        (_("From"), _("Period"), _("{neuron} from t on").format(neuron=cycles[0].neuron)),
        [
            [_("not found") if each.start is None else moment(each.start) for each in cycles],
            [str(each.period or "") for each in cycles],
            [" ".join(each.output(clocks)) + " …" for each in cycles],
        ],
    )


def moment(time: int) -> str:
    return f"t + {time}" if time else "t"
