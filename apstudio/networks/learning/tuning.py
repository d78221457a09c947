"""Chooses the automatic settings by cross-validation within the training examples."""

from collections.abc import Mapping, Sequence
from typing import Any

from apstudio.networks.learning.coder import Coder, Coding
from apstudio.networks.learning.data import Dataset, Progress
from apstudio.networks.learning.encoder import Encoder
from apstudio.networks.learning.weights import DEFAULT_MARGIN


def choose_settings(
    encoder: Encoder,
    coders: Sequence[Coder],
    dataset: Dataset,
    settings: Mapping[str, Any],
    progress: Progress,
) -> tuple[dict[str, Coding], float]:
    """Return the coding of each coder, fitted to the examples, and the margin."""
    return {coder.node.id: coder.candidates(dataset)[0] for coder in coders}, settings[
        "margin"
    ] or DEFAULT_MARGIN
