"""Measures a classifier's accuracy on examples that were used neither to train nor to tune it."""

import hashlib
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from apstudio.i18n import _
from apstudio.model.actions import validate_integer
from apstudio.model.project import Project
from apstudio.networks.learning.data import DataError, Dataset, Indices, Rows, category_key
from apstudio.networks.learning.encoder import Encoder
from apstudio.networks.learning.pathway import Pathway
from apstudio.networks.learning.perceptron import Answers
from apstudio.networks.learning.trained_model import Model
from apstudio.networks.learning.training import fit, stratified_folds
from apstudio.networks.progress import Progress, ignore_progress, report_part
from apstudio.runtime.state import RunState

_MAX_FOLDS = 100
_MIN_DISTINCT = 20
_MAX_COPIES = 10
_TIMES_CHANCE = 10


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A classifier's predictions for held-out examples, and the measures that follow from them."""

    dataset: Dataset
    """The examples that were tested: the whole dataset under cross-validation, or else the test set."""
    predicted: Indices
    leads: NDArray[np.float64]
    baseline: float
    """The accuracy of always answering the class that is commonest in the training data."""
    errors_by_pass: list[float]
    """The fraction of held-out examples that were misclassified after each training pass."""
    folds: Indices
    """For each example, the index in `models` of the cross-validation model that classified it."""
    models: Sequence[Model]
    final_model: Model | None
    """The model that was trained on all the training examples, if one was asked for."""

    @property
    def classes(self) -> tuple[str, ...]:
        return self.dataset.classes

    @property
    def truth(self) -> Indices:
        return self.dataset.labels

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.predicted == self.truth))

    @cached_property
    def confusion(self) -> NDArray[np.int64]:
        """The number of examples by true class (row) and predicted class (column)."""
        size = len(self.classes)
        return np.bincount(self.truth * size + self.predicted, minlength=size * size).reshape(size, size)

    @property
    def precision(self) -> NDArray[np.float64]:
        """For each class, the fraction of its predictions that were right, or NaN if there were none."""
        return self._share_right(axis=0)

    @property
    def recall(self) -> NDArray[np.float64]:
        """For each class, the fraction of its examples predicted correctly, or NaN if it has none."""
        return self._share_right(axis=1)

    def rows_in(self, true: int, predicted: int) -> Indices:
        """Return the indices in `dataset` of the examples in one cell of the confusion matrix."""
        return np.flatnonzero((self.truth == true) & (self.predicted == predicted))

    def model_for(self, index: int) -> Model:
        """Return the model that classified a held-out example, and so was trained without that example."""
        return self.models[int(self.folds[index])]

    def _share_right(self, axis: int) -> NDArray[np.float64]:
        with np.errstate(invalid="ignore"):
            return np.asarray(self.confusion.diagonal() / self.confusion.sum(axis=axis))


def evaluate(
    project: Project,
    dataset: Dataset,
    classifier: str | None = None,
    *,
    folds: int = 4,
    test: Dataset | None = None,
    state: RunState | None = None,
    with_final_model: bool = False,
    progress: Progress = ignore_progress,
) -> Evaluation:
    """Train copies of a classifier, and measure them on `test` or else by stratified cross-validation.

    Each fold fits its own coders and tunes its own settings. Duplicated examples share a fold.
    """
    dataset.check_learnable()
    encoder = Encoder(Pathway(project.copy(), classifier), state)
    if test is None:
        originals, copy_of = np.unique(find_originals(dataset), return_inverse=True)
        count = min(validate_integer("folds", folds, 2, _MAX_FOLDS), len(originals))
        held_out, fold_of = dataset, stratified_folds(dataset.labels[originals], count, project.seed)[copy_of]
    else:
        count, held_out, fold_of = 1, _with_classes_of(dataset, test), np.zeros(len(test), np.int64)
    predicted, leads = np.empty(len(held_out), np.int64), np.empty(len(held_out))
    models, errors = [], []
    # The folds together train on the dataset `count - 1` times, and a final model once more.
    share = (count - 1) / count if with_final_model and test is None else 1
    for fold in range(count):
        chosen, passes = np.flatnonzero(fold_of == fold), list[Answers]()
        taught = dataset.take(np.flatnonzero(fold_of != fold)) if test is None else dataset
        part = report_part(progress, share * fold / count, share * (fold + 1) / count)
        models.append(fit(encoder, taught, part, held_out.inputs.take(chosen), passes.append))
        label_of = np.array([held_out.classes.index(name) for name in models[-1].classes])
        answered = [label_of[answers.indices] for answers in passes]
        errors.append([np.count_nonzero(labels != held_out.labels[chosen]) for labels in answered])
        predicted[chosen], leads[chosen] = answered[-1], passes[-1].leads
    commonest = held_out.classes.index(dataset.classes[np.bincount(dataset.labels).argmax()])
    baseline = float(np.mean(held_out.labels == commonest))
    errors_by_pass = (np.sum(errors, axis=0) / len(held_out)).tolist()
    final = None
    if with_final_model:
        final = fit(encoder, dataset, report_part(progress, share, 1)) if test is None else models[0]
    return Evaluation(held_out, predicted, leads, baseline, errors_by_pass, fold_of, models, final)


def _with_classes_of(dataset: Dataset, test: Dataset) -> Dataset:
    """Renumber the test set's classes to match those of `dataset`. Any new classes come last."""
    if not len(test):
        raise DataError(_("There are no test examples with a class."))
    spellings = {category_key(name): name for name in dataset.classes}
    names = [
        name if name in dataset.classes else spellings.get(category_key(name), name) for name in test.classes
    ]
    classes = tuple(dict.fromkeys((*dataset.classes, *names)))
    return replace(
        test, classes=classes, labels=np.array([classes.index(name) for name in names])[test.labels]
    )


def find_originals(dataset: Dataset) -> Indices:
    """Return, for each example, the index of the first example that it is a copy of, or else its own index.

    Equal examples do not count as copies if chance explains them, or if they are very many, because such
    examples will also recur in new data.
    """
    inputs, own = dataset.inputs, np.arange(len(dataset))
    if isinstance(inputs, Rows):
        firsts, chance = dataset.labels, 1.0
        for cells in inputs.columns.values():
            codes = (
                _first_indices(cells) if cells.dtype == object else np.unique(cells, return_inverse=True)[1]
            )
            chance *= np.sum((np.bincount(codes) / len(own)) ** 2)
            _pairs, starts, inverse = np.unique(firsts * len(own) + codes, True, True)
            firsts = starts[inverse]
            if len(starts) == len(own):
                return own
    else:
        digests = (hashlib.blake2b(picture.tobytes()).digest() for picture in inputs.pixels)
        firsts, chance = _first_indices(zip(digests, dataset.labels.tolist(), strict=True)), 0.0
    sizes = np.bincount(firsts)[firsts]
    is_beyond_chance = np.sum(sizes - 1) > _TIMES_CHANCE * chance * len(own) ** 2
    if not is_beyond_chance or np.count_nonzero(firsts == own) < _MIN_DISTINCT:
        return own
    return np.where(sizes <= _MAX_COPIES, firsts, own)


def _first_indices(items: Iterable[Hashable]) -> Indices:
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(item, index) for index, item in enumerate(items)], np.int64)
