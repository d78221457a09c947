"""Undoable edits of the patterns that a Hopfield net or BAM stores in the project."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count, islice
from pathlib import Path

import numpy as np

from apstudio.app.services import Document
from apstudio.errors import ActionError
from apstudio.formats.cells.options import ReadOptions
from apstudio.i18n import _
from apstudio.model.actions import normalize_name
from apstudio.networks.memories.pattern_matrix import check_value_count
from apstudio.networks.memories.pattern_table import read_patterns
from apstudio.networks.memories.patterns import Layer, Pattern, Signs, layers_of, signs_of
from apstudio.panels.memory.image_import import ImportedImage, image_suffixes, read_image, render_letter
from apstudio.runtime.rng import salt


@dataclass(frozen=True)
class PatternEditor:
    """Makes undoable edits to the patterns of a Hopfield net or BAM.

    It holds the patterns as they were when it was created, so create a new editor after each edit.
    """

    document: Document
    node: str
    layers: tuple[Layer, ...]
    patterns: tuple[Pattern, ...]

    @classmethod
    def of(cls, document: Document, node: str) -> "PatternEditor":
        options = document.project.node(node).all_options()
        return cls(document, node, layers_of(options), options["patterns"])

    @property
    def size(self) -> int:
        return sum(layer.size for layer in self.layers)

    @cached_property
    def rows(self) -> list[Signs]:
        return list(map(self._signs_or_blank, self.patterns))

    def add_blank(self) -> None:
        self._add(_("Add a pattern"), [(_("new"), np.full(self.size, -1, np.int8))])

    def add_letters(self, text: str) -> None:
        """Add a pattern for each letter. For a BAM, "A=1" gives a pair, and "A" pairs A with a."""
        text = normalize_name(text)
        if len(self.layers) == 1:
            texts: list[tuple[str, ...]] = [(letter,) for letter in re.findall(r"[^\s,]", text)]
        else:
            found = re.findall(r"([^\s,=]+) *= *([^\s,=]+)|([^\s,])", text)
            texts = [(a or single, b or single.swapcase()) for a, b, single in found]
        named = [(each[0], np.concatenate(list(map(render_letter, each, self.layers)))) for each in texts]
        self._add(_("Add letters"), named)

    def add_random(self, number: int) -> None:
        """Add patterns called R1, R2 and so on, in which each neuron is on with probability ½."""
        check_value_count((len(self.patterns) + number) * self.size)
        taken, seed = {pattern.name for pattern in self.patterns}, self.document.project.seed
        names = islice((name for index in count(1) if (name := f"R{index}") not in taken), number)
        named = [(name, self._random_signs(f"{seed}:{self.node}:{name}")) for name in names]
        self._add(_("Add random patterns"), named)

    def read_file(self, path: Path, options: ReadOptions) -> list[tuple[str, Signs]] | ImportedImage:
        """Return the named patterns of a table file, or an image scaled to the memory's first layer."""
        if path.suffix[1:].lower() in image_suffixes():
            return read_image(path, self.layers[0])
        return read_patterns(path, self.layers, options)

    def add_imported(self, rows: Sequence[tuple[str, Signs]], images: Sequence[ImportedImage]) -> None:
        """Add patterns that were read from tables and images.

        A BAM stores pairs, so an image becomes the pair's first half, and the second half is random.
        """
        named = [(image.name, _with_image(self._random_signs(image.name), image)) for image in images]
        self._add(_("Import patterns"), [*named, *rows])

    def fill_layer(self, index: int, image: ImportedImage) -> None:
        """Replace one layer of the pattern at `index` with the image, which was scaled for that layer."""
        self.redraw(index, _with_image(self.rows[index], image))

    def redraw(self, index: int, signs: Signs) -> None:
        self._replace(_("Draw a pattern"), index, Pattern.of(self.patterns[index].name, signs, self.layers))

    def rename(self, index: int, name: str) -> None:
        self._replace(
            _("Rename a pattern"), index, replace(self.patterns[index], name=normalize_name(name.strip()))
        )

    def remove(self, index: int) -> None:
        self._replace(_("Remove a pattern"), index)

    def use_projection(self) -> None:
        with self.document.editor.edit(_("Use the projection rule")):
            self.document.project.edit(self.node, rule="projection")

    def _random_signs(self, key: str) -> Signs:
        return signs_of(np.random.PCG64(salt(key)).random_raw(self.size) % 2)

    def _signs_or_blank(self, pattern: Pattern) -> Signs:
        try:
            return pattern.signs(self.layers)
        except ActionError:
            return np.zeros(self.size, np.int8)

    def _add(self, title: str, named: Sequence[tuple[str, Signs]]) -> None:
        check_value_count((len(self.patterns) + len(named)) * self.size)
        patterns = {pattern.name: pattern for pattern in self.patterns}
        numbers = {stem: count(2) for stem, _signs in named}
        for stem, signs in named:
            candidates = map(normalize_name, chain([stem], (f"{stem} {number}" for number in numbers[stem])))
            name = next(each for each in candidates if each not in patterns)
            patterns[name] = Pattern.of(name, signs, self.layers)
        self._set_patterns(title, patterns.values())

    def _replace(self, title: str, index: int, *patterns: Pattern) -> None:
        self._set_patterns(title, (*self.patterns[:index], *patterns, *self.patterns[index + 1 :]))

    def _set_patterns(self, title: str, patterns: Iterable[Pattern]) -> None:
        with self.document.editor.edit(title):
            self.document.project.edit(self.node, patterns=tuple(patterns))


def _with_image(signs: Signs, image: ImportedImage) -> Signs:
    result = signs.copy()
    result[image.layer.span] = image.signs
    return result
