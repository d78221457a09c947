"""Encodes a number as a window on a random sequence of neurons, so near numbers share neurons."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.model.actions import Neurons, normalize_name
from apstudio.model.elements import Node
from apstudio.model.fields import NUMBER_CODER
from apstudio.model.project import Project
from apstudio.runtime import rng
from apstudio.runtime.state import Calibration, RunState
from apstudio.text_utils import parse_number


class NumberScale:
    """Converts between numbers and the sets of neurons that encode them, for one number coder.

    `learned` lists the scales that this coder had when fields were trained. The first is kept, if the fields
    have enough neurons for it, even when the coder's options have changed since.
    """

    def __init__(self, project: Project, node: Node, learned: Sequence[Calibration]) -> None:
        options = node.all_options()
        self.key, self._id, self._assembly = node.key, node.id, project.assembly
        self._lowest: float = options["lowest"]
        self._highest: float = options["highest"]
        self.used = False
        """Whether the run has encoded a number with this scale."""
        own = _calibration_of(node)
        kept = [each for each in learned if each.agrees_with(learned[0]) and each.fits(project)]
        self.calibration = (kept[0] if kept else own)._replace(
            least=min(each.least for each in (own, *kept)),
            greatest=max(each.greatest for each in (own, *kept)),
        )
        self.ignores_spans = self.calibration.spans != own.spans
        self._travel = self.calibration.spans * project.assembly
        self._create_ribbon(project)

    def name_of(self, text: str) -> str:
        """Return the name, such as "Heat=36.6", that this coder gives to the number written in `text`."""
        return f"{self._id}={normalize_name(self._number(text))}"

    def mask(self, text: str) -> Neurons:
        if (mask := self.mask_or_none(self._number(text))) is None:
            message = _(
                "“{id}” keeps the scale that the fields learned with, which reaches from {lowest:g} to "
                "{highest:g}. To use “{text}”, forget the learning and teach again."
            )
            lowest, highest = self._value_at(self._first), self._value_at(self._last)
            raise ActionError(message.format(id=self._id, lowest=lowest, highest=highest, text=text[:60]))
        return mask

    def mask_or_none(self, number: float) -> Neurons | None:
        """Return the neurons that encode a number, or None if it is too far outside the coder's range."""
        place = self._place_of(number)
        if not self._first <= place <= self._last:
            return None
        self.used = True
        start = int(place) - self._first
        return np.sort(self._ribbon[start : start + self._assembly])

    def read(self, active: Neurons, at_least: float) -> float | None:
        """Return the number whose mask best overlaps `active`. Return None if that overlap is too small.

        The overlap is the fraction of the mask that fires. It must be above 0 and reach `at_least`.
        """
        passed = np.concatenate(([0], np.isin(self._ribbon, active).cumsum()))
        hits = passed[self._assembly :] - passed[: -self._assembly]
        if not hits.max() or hits.max() < at_least * self._assembly:
            return None
        best = np.flatnonzero(hits == hits.max())
        return self._value_at(self._first + float(best[best <= best[0] + self._assembly].mean()))

    def _create_ribbon(self, project: Project) -> None:
        """Draw the random sequence of neurons on which each number's mask is a window.

        The draws extend it at both ends in turn, so widening the range changes no existing mask.
        """
        core = self._travel + self._assembly
        room = (project.neurons - core) // 2
        below = int(min(room, max(0, -self._place_of(self.calibration.least))))
        above = int(min(room, max(0, self._place_of(self.calibration.greatest) - self._travel)))
        drawn = rng.draws(f"{project.seed}:scale:{self.key}", project.neurons, core + 2 * max(below, above))
        self._ribbon = np.concatenate(
            (drawn[core + 1 :: 2][:below][::-1], drawn[:core], drawn[core::2][:above])
        )
        self._first, self._last = -below, self._travel + above

    def _place_of(self, number: float) -> float:
        """Return a number's offset, in neurons, from the calibrated range's low end. It may be infinite."""
        lowest, highest = self.calibration[:2]
        return round((number - lowest) / (highest - lowest) * self._travel, 0)

    def _value_at(self, place: float) -> float:
        lowest, highest = self.calibration[:2]
        return lowest + place / self._travel * (highest - lowest)

    def _number(self, text: str) -> float:
        number = parse_number(text.removeprefix(f"{self._id}="))
        if not self._lowest <= number <= self._highest:
            message = _("“{id}” takes numbers from {lowest:g} to {highest:g}, not “{text}”.")
            raise ActionError(
                message.format(id=self._id, lowest=self._lowest, highest=self._highest, text=text[:60])
            )
        return number


def lacks_scales(state: RunState) -> bool:
    """Return whether the state has a number coder that was saved without the range that it encodes."""
    return any(saved.state_key.kind == NUMBER_CODER.name and saved.scales is None for saved in state.nodes)


def fill_missing_scales(project: Project, state: RunState) -> RunState:
    """Return the state, giving the project's number coder calibrations to each saved node that has none."""
    scales = {node.key: _calibration_of(node) for node in project.nodes if node.kind is NUMBER_CODER}
    nodes = (replace(saved, scales=scales) if saved.scales is None else saved for saved in state.nodes)
    return replace(state, nodes=tuple(nodes))


def _calibration_of(coder: Node) -> Calibration:
    options = coder.all_options()
    ends = options["lowest"], options["highest"]
    return Calibration(*ends, options["spans"], *ends)
