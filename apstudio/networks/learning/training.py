"""Trains a structure: fits its coders, chooses the automatic settings and teaches its classifier."""

from collections.abc import Callable
from pkgutil import resolve_name

from apstudio.model.project import Project
from apstudio.networks.learning.coder import Coder
from apstudio.networks.learning.data import Dataset, Inputs
from apstudio.networks.learning.encoder import Encoder
from apstudio.networks.learning.model import Model
from apstudio.networks.learning.pathway import Pathway
from apstudio.networks.learning.tuning import choose_settings
from apstudio.networks.learning.weights import Answers, ClassWeights, teach_all
from apstudio.networks.progress import Progress, report_part
from apstudio.runtime.state import RunState


def train(
    project: Project,
    dataset: Dataset,
    classifier: str | None = None,
    *,
    state: RunState | None = None,
    progress: Progress | None = None,
) -> Model:
    """Train a classifier and its coders from scratch, and return them as a model. The project is unchanged.

    `state` gives the synapses of any associative fields between the coders and the classifier.
    """
    dataset.check_learnable()
    return fit(Encoder(Pathway(project.copy(), classifier), state), dataset, progress)


def fit(
    encoder: Encoder,
    dataset: Dataset,
    progress: Progress | None = None,
    held_out: Inputs | None = None,
    after_pass: Callable[[Answers], object] | None = None,
) -> Model:
    """Train the coders and classifier. `after_pass` gets the predictions for `held_out` after each pass."""
    pathway, project = encoder.pathway, encoder.pathway.project
    coders: list[Coder] = [resolve_name(node.kind.driver or "")(project, node) for node in pathway.coders]
    settings = project.node_settings(project.node(pathway.classifier))
    codings, margin = choose_settings(encoder, coders, dataset, settings, report_part(progress, 0, 0.4))
    codes = encoder.encode(codings, dataset.inputs, report_part(progress, 0.4, 0.6))
    held_out_codes = (
        None if held_out is None else encoder.encode(codings, held_out, report_part(progress, 0.6, 0.65))
    )

    def report(weights: ClassWeights) -> None:
        if after_pass and held_out_codes:
            after_pass(weights.answer(held_out_codes))

    weights = teach_all(
        codes,
        dataset.labels,
        dataset.classes,
        settings | {"margin": margin},
        progress=report_part(progress, 0.65, 1),
        after_pass=report,
    )
    return Model(encoder, {**codings, pathway.classifier: weights})
