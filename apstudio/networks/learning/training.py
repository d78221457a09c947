"""Trains a classifier and its coders, and tunes their settings by cross-validation on the training data."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from operator import call
from pkgutil import resolve_name
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from apstudio.model.project import Project
from apstudio.networks.learning.data import Dataset, Inputs
from apstudio.networks.learning.encoder import Coder, Encoder, FittedCoder
from apstudio.networks.learning.pathway import Pathway
from apstudio.networks.learning.perceptron import DEFAULT_MARGIN, Answers, ClassWeights, teach_all
from apstudio.networks.learning.trained_model import Model
from apstudio.networks.progress import Progress, ignore_progress, parallel_map, report_part
from apstudio.runtime.fields.batches import PatternBatch
from apstudio.runtime.rng import random_order, random_words
from apstudio.runtime.state import RunState

Codings: TypeAlias = dict[str, FittedCoder]
Leads: TypeAlias = NDArray[np.float64]
"""For each held-out example, its true class's score minus the best other class's. An error is below 0."""

_MARGINS = (DEFAULT_MARGIN, 1.5, 12.0)
_FOLDS = 4
_MIN_EXAMPLES = 20
_EXAMPLES_PER_TRIAL = 3200
"""Tuning trains and tests a setting on at most about this many examples, summed over the folds."""
_ERRORS_WORTH_A_SEARCH = 0.04
_SOFTNESS = 0.35
_STANDARD_ERRORS = 0.5


def train(
    project: Project, dataset: Dataset, classifier: str | None = None, *, state: RunState | None = None
) -> Model:
    """Train a classifier and its coders from scratch, and return them as a model. The project is unchanged.

    `state` gives the synapses of any associative fields between the coders and the classifier.
    """
    dataset.check_learnable()
    return fit(Encoder(Pathway(project.copy(), classifier), state), dataset)


def fit(
    encoder: Encoder,
    dataset: Dataset,
    progress: Progress = ignore_progress,
    held_out: Inputs | None = None,
    after_pass: Callable[[Answers], object] | None = None,
) -> Model:
    """Train the coders and classifier. `after_pass` gets the predictions for `held_out` after each pass."""
    pathway, project = encoder.pathway, encoder.pathway.project
    coders: list[Coder] = [resolve_name(node.kind.driver or "")(project, node) for node in pathway.coders]
    settings = project.node_settings(project.node(pathway.classifier))
    codings, margin = _choose_settings(encoder, coders, dataset, settings, report_part(progress, 0, 0.4))
    codes = encoder.encode(codings, dataset.inputs, report_part(progress, 0.4, 0.6))
    tests = None if held_out is None else encoder.encode(codings, held_out, report_part(progress, 0.6, 0.65))

    def report(weights: ClassWeights) -> None:
        if after_pass and tests:
            after_pass(weights.answer(tests))

    weights = teach_all(
        codes,
        dataset.labels,
        dataset.classes,
        settings | {"margin": margin},
        progress=report_part(progress, 0.65, 1),
        after_pass=report,
    )
    return Model(encoder, {**codings, pathway.classifier: weights})


def _choose_settings(
    encoder: Encoder,
    coders: Sequence[Coder],
    dataset: Dataset,
    settings: Mapping[str, Any],
    progress: Progress,
) -> tuple[Codings, float]:
    """Choose the automatic options by cross-validation. Return the fitted coders by ID, and the margin.

    The margin is chosen first, with the coders' defaults. If enough errors remain, their options are tuned.
    """
    fit_coders = cache(partial(_candidates, coders, dataset))
    margins = (settings["margin"],) if settings["margin"] else _MARGINS
    if len(dataset) < _MIN_EXAMPLES or (len(margins) == 1 and len(fit_coders()) == 1):
        return fit_coders()[0], margins[0]
    trials = _TuningFolds(encoder, coders, dataset, settings)
    codes = trials.encode(0)
    # Three margins leave a core idle, so it fits the coders to the whole dataset meanwhile.
    jobs: list[Callable[[], Any]] = [*(partial(trials.leads, codes, each) for each in margins), fit_coders]
    *by_margin, candidates = parallel_map(call, jobs, report_part(progress, 0, 0.4))
    best = _best(by_margin)
    if np.mean(by_margin[best] <= 0) < _ERRORS_WORTH_A_SEARCH:
        return candidates[0], margins[best]
    others = parallel_map(
        lambda index: trials.leads(trials.encode(index), margins[best]),
        range(1, len(candidates)),
        report_part(progress, 0.4, 1),
    )
    return candidates[_best([by_margin[best], *others])], margins[best]


def stratified_folds(labels: NDArray[np.int64], folds: int, seed: int) -> NDArray[np.int64]:
    """Return a random fold for each example, such that every class is spread evenly over the folds."""
    order = np.lexsort((random_words(f"{seed}:folds", len(labels)), labels))
    return np.argsort(order) % folds


def _candidates(coders: Sequence[Coder], dataset: Dataset) -> list[Codings]:
    """Fit the coders to the dataset for each setting that tuning tries. Return a dict by node ID for each."""
    choices = {coder.node.id: coder.candidates(dataset) for coder in coders}
    return [
        {node: own[index % len(own)] for node, own in choices.items()}
        for index in range(max(map(len, choices.values())))
    ]


class _TuningFolds:
    """The cross-validation folds of a sample of the training examples, on which settings are compared."""

    def __init__(
        self, encoder: Encoder, coders: Sequence[Coder], dataset: Dataset, settings: Mapping[str, Any]
    ) -> None:
        self._encoder, self._settings = encoder, settings
        self._sample = dataset.take(
            random_order(f"{settings['seed']}:tuning", len(dataset))[:_EXAMPLES_PER_TRIAL]
        )
        folds = stratified_folds(self._sample.labels, _FOLDS, settings["seed"])
        used = min(_FOLDS, round(_EXAMPLES_PER_TRIAL / len(self._sample)))
        self._held_out = [folds == fold for fold in range(used)]
        self._candidates = [_candidates(coders, self._sample.take(~held_out)) for held_out in self._held_out]

    def encode(self, candidate: int) -> list[PatternBatch]:
        return [self._encoder.encode(fold[candidate], self._sample.inputs) for fold in self._candidates]

    def leads(self, codes: Sequence[PatternBatch], margin: float) -> Leads:
        """Train on each fold with this margin, and return the `Leads` of the examples that it held out."""
        sample, settings, leads = self._sample, {**self._settings, "margin": margin}, []
        for own, held_out in zip(codes, self._held_out, strict=True):
            weights = teach_all(own, sample.labels, sample.classes, settings, np.flatnonzero(~held_out))
            scores = weights.answer(own).scores[held_out]
            taught = [sample.classes.index(name) for name in weights.classes]
            is_true = sample.labels[held_out, None] == taught
            lowest = scores.min(axis=1, keepdims=True)
            leads.append(
                np.where(is_true, scores, lowest).max(axis=1) - np.where(is_true, lowest, scores).max(axis=1)
            )
        return np.concatenate(leads)


def _best(trials: Sequence[Leads]) -> int:
    """Return the index of the candidate setting whose held-out examples have the least loss.

    The first, which is the default, wins unless another beats it by more than chance explains.
    """
    losses = np.array([_soft_errors(leads) for leads in trials])
    gains = losses[0] - losses
    return int((gains.mean(axis=1) - _STANDARD_ERRORS * gains.std(axis=1) / np.sqrt(gains.shape[1])).argmax())


def _soft_errors(leads: Leads) -> NDArray[np.float64]:
    """Return each example's loss from 0 to 1, in which a narrow win counts as part of an error.

    On few examples this varies less than a count of errors.
    """
    return np.asarray((1 - np.tanh(leads / (2 * _SOFTNESS * np.abs(leads).mean() or 1))) / 2)
