"""The built-in functions with which a program reads a classifier. numba is imported only on demand."""

from typing import TYPE_CHECKING

from apstudio.i18n import N_
from apstudio.model.actions import normalize_name
from apstudio.model.builtins import builtin
from apstudio.networks.learning.pathway import find_classifier
from apstudio.networks.learning.project_setup import project_dataset
from apstudio.program.builtins.queries import Host

if TYPE_CHECKING:
    from apstudio.networks.learning.perceptron import Answers


@builtin("query", N_("The class that the classifier answered in the last clock, or None."))
def answer(run: Host, node: str) -> str | None:
    """Return the class that won in the last clock, or None if the classifier was untrained or got nothing."""
    answers = _last_answers(run, node)
    return answers.names[0] if answers else None


@builtin("query", N_("How far the answer is ahead of the runner-up: 0 for a tie, 1 for the full margin."))
def lead(run: Host, node: str) -> float:
    """Return the last predicted class's lead over the runner-up: 0 for a tie, 1 for the full `margin`."""
    answers = _last_answers(run, node)
    return float(answers.leads[0]) if answers else 0.0


@builtin("query", N_("The sum of each class in the last clock."))
def votes(run: Host, node: str) -> dict[str, int]:
    """Return each class's total weight from the last clock's input neurons, or {} if there was no answer."""
    answers = _last_answers(run, node)
    return dict(sorted(zip(answers.classes, answers.sums[0].tolist(), strict=True))) if answers else {}


@builtin("query", N_("The accuracy of the classifier's structure on held-out rows of a table."))
def cross_validate(run: Host, node: str, table: str, target: str | None = None, folds: int = 4) -> float:
    """Return the cross-validated accuracy on a table of the project, leaving the classifier unchanged."""
    from apstudio.networks.learning.evaluation import evaluate

    column = None if target is None else normalize_name(target)
    dataset = project_dataset(run.project, node, normalize_name(table), column)
    return evaluate(run.project, dataset, node, folds=folds, state=run.engine.state()).accuracy


def _last_answers(run: Host, node: str) -> "Answers | None":
    vote = run.engine.fields.drivers.by_node[find_classifier(run.project, run.project.node(node).id)].activity
    return vote.answers if vote else None
