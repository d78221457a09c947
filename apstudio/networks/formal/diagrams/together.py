"""The diagrams of all neurons of a net, to be shown together."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from apstudio.i18n import _
from apstudio.networks.formal.diagrams import limits
from apstudio.networks.formal.diagrams.results import WordDiagram, format_cell
from apstudio.networks.formal.net import Net
from apstudio.networks.formal.parts import THRESHOLD


def net_diagrams(
    net: Net, diagram: Callable[..., WordDiagram | list[WordDiagram]], **options: Any
) -> list[WordDiagram]:
    """Return `diagram(net, neuron, **options)` for every neuron, in the order of their ranks.

    Each title names its neuron, and also its threshold if the diagram holds sums.

    Raises:
        TooLargeError: If there are too many neurons or cells. It also raises whatever `diagram` raises.
    """
    if len(net.neurons) > limits.MAX_NEURONS_TOGETHER:
        message = _("The diagrams of at most {most} neurons can be shown together. Choose one neuron.")
        raise limits.TooLargeError(message.format(most=limits.MAX_NEURONS_TOGETHER))
    diagrams: list[WordDiagram] = []
    for neuron in sorted(net.neurons, key=lambda each: net.ranks[each.name]):
        result = diagram(net, neuron.name, **options)
        threshold = f", θ = {format_cell(THRESHOLD.validate(neuron.threshold))}"
        # The titles of Tᵢ-diagrams, which come as a list, name only the time.
        prefix, cases = (f"{neuron.name}: ", result) if isinstance(result, list) else ("", [result])
        diagrams += [
            replace(each, title=prefix + each.title + (threshold if each.thresholds else ""))
            for each in cases
        ]
        limits.check_cells(sum(map(len, diagrams)), _("Choose one neuron."))
    return diagrams
