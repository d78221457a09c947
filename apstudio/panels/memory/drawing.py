"""The edits of a memory's drawn patterns. Each is one step to undo."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count
from pathlib import Path

import numpy as np

from apstudio.app.services import Document
from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.model.actions import name_text
from apstudio.networks.memories.layers import Layer, layers_of
from apstudio.networks.memories.pattern_table import read_patterns
from apstudio.networks.memories.patterns import Pattern
from apstudio.networks.memories.signs import Signs, shuffled, signs_of
from apstudio.networks.memories.stored import check_room
from apstudio.panels.memory.pictures import image_signs, image_suffixes, letter_signs


@dataclass(frozen=True)
class Drawing:
    """One node's patterns as they are now. An edit changes the project, and leaves this behind."""

    document: Document
    node: str
    layers: tuple[Layer, ...]
    patterns: tuple[Pattern, ...]

    @classmethod
    def of(cls, document: Document, node: str) -> "Drawing":
        options = document.project.node(node).all_options()
        return cls(document, node, layers_of(options), options["patterns"])

    @property
    def size(self) -> int:
        return sum(layer.size for layer in self.layers)

    @cached_property
    def rows(self) -> list[Signs]:
        return list(map(self._row, self.patterns))

    def add_blank(self) -> None:
        self._add(_("Add a pattern"), [(_("new"), np.full(self.size, -1, np.int8))])

    def add_letters(self, text: str) -> None:
        """A pattern for each letter. A pair is typed as A=1, or else is the letter in its two cases."""
        text = name_text(text)
        if len(self.layers) == 1:
            texts: list[tuple[str, ...]] = [(letter,) for letter in re.findall(r"[^\s,]", text)]
        else:
            found = re.findall(r"([^\s,=]+) *= *([^\s,=]+)|([^\s,])", text)
            texts = [(a or lone, b or lone.swapcase()) for a, b, lone in found]
        named = [(each[0], np.concatenate(list(map(letter_signs, each, self.layers)))) for each in texts]
        self._add(_("Add letters"), named)

    def add_files(self, paths: Iterable[Path]) -> None:
        """An image fills layer A. The other half of its pair is a code, to be kept or drawn over."""
        named, layer = [], self.layers[0]
        for path in paths:
            if path.suffix[1:].lower() in image_suffixes():
                signs = signs_of(shuffled(path.stem, self.size) % 2)
                signs[layer.span] = image_signs(path, layer)
                named.append((path.stem, signs))
            else:
                named += read_patterns(path, self.layers)
        self._add(_("Import patterns"), named)

    def fill_partner(self, place: int, path: Path) -> None:
        """Layer B of that pair, from an image."""
        signs, layer = self.rows[place].copy(), self.layers[-1]
        signs[layer.span] = image_signs(path, layer)
        self.redraw(place, signs)

    def redraw(self, place: int, signs: Signs) -> None:
        self._replace(_("Draw a pattern"), place, Pattern.of(self.patterns[place].name, signs, self.layers))

    def rename(self, place: int, name: str) -> None:
        self._replace(
            _("Rename a pattern"), place, replace(self.patterns[place], name=name_text(name.strip()))
        )

    def remove(self, place: int) -> None:
        self._replace(_("Remove a pattern"), place)

    def use_projection(self) -> None:
        with self.document.editor.edit(_("Use the projection rule")):
            self.document.project.edit(self.node, rule="projection")

    def _row(self, pattern: Pattern) -> Signs:
        """One that does not fit is shown as unknown, and the report says why."""
        try:
            return pattern.signs(self.layers)
        except ActionError:
            return np.zeros(self.size, np.int8)

    def _add(self, title: str, named: Sequence[tuple[str, Signs]]) -> None:
        check_room((len(self.patterns) + len(named)) * self.size)
        patterns = {pattern.name: pattern for pattern in self.patterns}
        numbers = {stem: count(2) for stem, _signs in named}
        for stem, signs in named:
            candidates = map(name_text, chain([stem], (f"{stem} {number}" for number in numbers[stem])))
            name = next(each for each in candidates if each not in patterns)
            patterns[name] = Pattern.of(name, signs, self.layers)
        self._put(title, patterns.values())

    def _replace(self, title: str, place: int, *patterns: Pattern) -> None:
        self._put(title, (*self.patterns[:place], *patterns, *self.patterns[place + 1 :]))

    def _put(self, title: str, patterns: Iterable[Pattern]) -> None:
        with self.document.editor.edit(title):
            self.document.project.edit(self.node, patterns=tuple(patterns))
