"""Writes the procedures with which one associative field learns, recognizes and decodes objects."""

import re
import textwrap
from collections.abc import Mapping

from apstudio.i18n import _
from apstudio.model.elements import Link
from apstudio.model.fields import assembly_size
from apstudio.model.project import Project
from apstudio.program.chart.actions import quote
from apstudio.program.chart.signals import gate_signal
from apstudio.program.operations.wiring import Level, LowerField, link_down

ROLES = ("teach", "recognize", "decode", "gather", "recall", "teach_many")
"""The prefixes of the generated procedures' names, such as "teach" in `teach_af2`."""
UNKNOWN = "unknown"
_VARIABLES = ("name", "parts", "part", "size", "found", "field", "rows", "strongest", "fit", "sure")
_WIDTH = 64
# If an object's assembly has fewer neurons than this for each part, thinning can remove a part completely.
_NEURONS_PER_PART = 5.3
_SMALLEST_CUE = 4


def write_procedures(project: Project, level: Level, suffixes: Mapping[str, str]) -> dict[str, str]:
    """Return the source text of the procedures for the field `level.field`, by role, such as "teach".

    `suffixes` maps a field's ID to the suffix of its procedures' names. It must cover that field and those
    whose learned objects are its objects' parts (`level.lower_levels`).
    """
    writer = (_LevelWriter if level.parts else _CodedFieldWriter)(project, level, suffixes)
    return {role: writer.finish(lines) for role, lines in writer.procedures().items()}


def _block(header: str, *body: str) -> list[str]:
    return [header, *(f"    {line}" for line in body)]


class _Writer:
    """Base class of the generators of procedures' source text.

    In the lines that they build, `$word` is a placeholder for the final name of a variable or a procedure.
    """

    def __init__(self, project: Project, level: Level, suffixes: Mapping[str, str]) -> None:
        self.project, self.level, self.suffixes = project, level, suffixes
        self.field, self.source = level.field, level.input_link.source
        self.size = assembly_size(project, project.node(self.field))
        self.most_parts = max(3, int(self.size / _NEURONS_PER_PART))
        links = [
            level.input_link,
            *(link for each in level.lower_fields for link in (each.up, each.from_coder)),
        ]
        ids = {link.source for link in links if link} | {self.field}
        self._words = {role: f"{role}_{suffixes[self.field]}" for role in ROLES}
        for variable in _VARIABLES:
            self._words[variable] = variable
            while self._words[variable] in ids:
                self._words[variable] += "_"

    def procedures(self) -> dict[str, list[str]]:
        raise NotImplementedError

    def finish(self, lines: list[str]) -> str:
        """Join the lines, wrapping comments and replacing each `$word` in code with its identifier."""
        finished = []
        for line in lines:
            margin, is_comment, comment = line.partition("# ")
            if is_comment and not margin.strip():
                finished += [f"{margin}# {each}" for each in textwrap.wrap(comment, _WIDTH - len(margin))]
            else:
                finished.append(re.sub(r"\$(\w+)", lambda word: self._words[word[1]], line))
        return "\n".join(finished) + "\n"

    def opening(self, link: Link) -> str:
        """Return the source text of the action that opens a link."""
        return str(gate_signal(self.project, link))

    def presenting(self, link: Link, names: str) -> str:
        action = f"present({link.source}, {names})"
        return action if link.open == "always" else f"{action}, {self.opening(link)}"

    def asserting(self, condition: str, message: str) -> list[str]:
        return [*_block(f"assert {condition}, (", message), ")"]

    def teach_many(self) -> list[str]:
        return _block(
            "def $teach_many($rows):",
            "# " + _("Each row is a name and its parts, as objects(table) gives them."),
            *_block("for $name, $parts in $rows:", "$teach($name, $parts)"),
        )


class _CodedFieldWriter(_Writer):
    """Generates the procedures for a field that a coder feeds directly, without a buffer."""

    def procedures(self) -> dict[str, list[str]]:
        field, input_link, mask = self.field, self.level.input_link, self.project.assembly
        most = min(self.most_parts, self.project.neurons // mask)
        teach = _block(
            "def $teach($name, $parts=[]):",
            "# " + _("Without parts, the assembly is the mask of the name."),
            f"reset({field})",
            self.presenting(input_link, "*($parts or [$name])"),
            f"learn({field}, label=$name), limit({field}, count({field}))",
        )
        recognize = _block(
            "def $recognize($parts):",
            *_block("if not $parts:", f'return "{UNKNOWN}"'),
            "# " + _("Each try gives recall room for one more part."),
            *_block(
                f"for $size in range(len(set($parts)), {most + 1}):",
                f"reset({field})",
                self.presenting(input_link, "*$parts"),
                f"limit({field}, {mask} * $size)",
                *_block(
                    f"for $name in labels({field}):",
                    "$found = $decode($name)",
                    *_block(
                        f'if $found != "{UNKNOWN}" and set(map(str, $parts)) <= set($found):', "return $name"
                    ),
                ),
            ),
            f'return "{UNKNOWN}"',
        )
        decode = _block(
            "def $decode($name):",
            f"reset({field})",
            f"force({field}, assembly({field}, $name))",
            "# " + _("The parts are the names whose masks fire in full."),
            "$found = []",
            *_block(
                f"for $part in names({field}, 1):",
                *_block(f"if set(mask($part)) <= set(active({field})):", "$found.append($part)"),
            ),
            *_block("if not $found:", f'return "{UNKNOWN}"'),
            "# " + _("Answer only if these parts make the very same whole."),
            f"reset({field})",
            self.presenting(input_link, "*$found"),
            f'return $found if overlap({field}, $name) == 1 else "{UNKNOWN}"',
        )
        return {"teach": teach, "recognize": recognize, "decode": decode, "teach_many": self.teach_many()}


class _LevelWriter(_Writer):
    def procedures(self) -> dict[str, list[str]]:
        return {
            "teach": self._teach(),
            "recognize": self._recognize(),
            "decode": self._decode(),
            "gather": self._gather(),
            "recall": self._recall(),
            "teach_many": self.teach_many(),
        }

    @property
    def _is_known(self) -> str:
        return " or ".join(f"assembly({lower.id}, $part)" for lower in self.level.parts)

    def _teach(self) -> list[str]:
        return _block(
            "def $teach($name, $parts):",
            *self.asserting(
                "$parts and not isinstance($parts, str)",
                quote(_("Give the parts as a list of one or more names.")),
            ),
            *_block("for $part in $parts:", *self._learn_part()),
            "$gather($parts)",
            *self._combine_parts(teaching=True),
            f"learn({self.field}, label=$name)",
        )

    def _learn_part(self) -> list[str]:
        """Return the source lines that teach one part to the first coder-fed field that stores parts.

        If no field that stores parts is fed by a coder, the lines assert that the part is already known.
        """
        parts = self.level.parts
        for lower in parts:
            if lower.from_coder:
                lines = [self._present(lower, "$part"), f"learn({lower.id}, label=$part)"]
                return _block(f"if not ({self._is_known}):", *lines) if len(parts) > 1 else lines
        message = _("“{part}” is not taught at the level below. Teach it there first.")
        return self.asserting(self._is_known, "f" + quote(message.format(part="{$part}")))

    def _present(self, lower: LowerField, name: str) -> str:
        assert lower.from_coder
        return ", ".join([self.presenting(lower.from_coder, name), *self._mask_limit(lower)])

    def _settle(self, lower: LowerField) -> list[str]:
        settling, limits = f"settle({lower.id})", self._mask_limit(lower)
        return _block(f"with {limits[0]}:", settling) if limits else [settling]

    def _mask_limit(self, lower: LowerField) -> list[str]:
        """Return code that limits the field `lower` to firing as many neurons as encode one name.

        The list is empty unless a coder feeds that field and the field sets its own assembly size.
        """
        has_own_size = "assembly" in self.project.node(lower.id).options
        return [f"limit({lower.id}, {self.project.assembly})"] if lower.from_coder and has_own_size else []

    def _present_name(self, names: LowerField) -> str:
        return self._present(names, 'f"{$name} (name)"')

    def _combine_parts(self, teaching: bool = False) -> list[str]:
        """Return source lines that thin the parts in the buffer and send them to the field of objects.

        If a separate field stores the objects' names, the name is first added as one more part.
        """
        buffer, names = self.source, self.level.names
        lines = []
        if names:
            comment = _("The name is one more part. “(name)” tells it from a part that is spelled alike.")
            lines += [f"# {comment}"] * teaching + [self._present_name(names)]
            lines.append(self.opening(names.up) + f", learn({names.id}, label=$name)" * teaching)
        comment = _("The buffer keeps a few neurons of each part, and they become one assembly.")
        has_own_size = assembly_size(self.project, self.project.node(buffer)) != self.size
        lines += [f"# {comment}"] * teaching
        lines.append(f"normalize({buffer})" + f", limit({buffer}, {self.size})" * has_own_size)
        return [*lines, self.opening(self.level.input_link)]

    def _gather(self) -> list[str]:
        def bring(lower: LowerField) -> list[str]:
            if lower.from_coder:
                return [self._present(lower, "$part"), self.opening(lower.up)]
            return [f"recall_{self.suffixes[lower.id]}($part)", self.opening(lower.up)]

        parts = self.level.parts
        default = next((lower for lower in parts if lower.from_coder), parts[0])
        branches: list[str] = []
        for lower in parts:
            if lower is not default:
                branches += _block(
                    f"{'elif' if branches else 'if'} assembly({lower.id}, $part):", *bring(lower)
                )
        return _block(
            "def $gather($parts):",
            "# " + _("Each part fires in the field below, and the buffer adds it to the others."),
            f"reset({self.source}), reset({self.field})",
            *_block(
                "for $part in $parts:",
                *(branches + _block("else:", *bring(default)) if branches else bring(default)),
            ),
        )

    def _recall(self) -> list[str]:
        field, names = self.field, self.level.names
        by_label = [f"reset({field})", f"force({field}, assembly({field}, $name))"]
        if names is None:
            return _block("def $recall($name):", "# " + _("The label names the assembly."), *by_label)
        return _block(
            "def $recall($name):",
            "# " + _("The name is a part of the whole, so it is a cue for the rest."),
            f"reset({self.source}), reset({field})",
            self._present_name(names),
            self.opening(names.up),
            self.opening(self.level.input_link),
            f"settle({field})",
            "# " + _("If recall gave a chance overlap or an older whole of this name, the label decides."),
            *_block(f"if overlap({field}, $name) < 1:", *by_label),
        )

    def _recognize(self) -> list[str]:
        field, buffer, names = self.field, self.source, self.level.names
        sizes = [self.size >> step for step in range(6) if not step or self.size >> step >= _SMALLEST_CUE]
        refusal, naming, guesses = [], [], f"labels({field}, 0.3)[:3]"
        if not any(lower.from_coder for lower in self.level.parts):
            refusal = _block(f"if not all({self._is_known} for $part in $parts):", f'return "{UNKNOWN}"')
        if names:
            down = link_down(self.project, self.level, names)
            naming = [f"reset({names.id})", self.opening(down), *self._settle(names)]
            guesses = f"set(labels({names.id}) + {guesses})"
        return _block(
            "def $recognize($parts):",
            *refusal,
            "# " + _("The smaller the cue, the more surely it lies within a whole that has more parts."),
            *_block(
                f"for $size in {sizes}:",
                "$gather($parts)",
                f"normalize({buffer}), limit({buffer}, $size)",
                self.opening(self.level.input_link),
                f"settle({field})",
                f"$fit = overlap({field}, {buffer})",
                *_block("if $fit < 0.25:", "continue"),
                f"$sure = labels({field}) if $fit == 1 and $size >= {self.size // 2} else []",
                *naming,
                "# " + _("Recall completes even a chance overlap, so check that the answer has these parts."),
                *_block(
                    f"for $name in {guesses}:",
                    "$found = $decode($name)",
                    *_block(
                        f'if $found == "{UNKNOWN}":',
                        "# " + _("If it has too many parts to decode, a large cue must fit it in full."),
                        *_block("if $name in $sure:", "return $name"),
                    ),
                    *_block("elif set(map(str, $parts)) <= set($found):", "return $name"),
                ),
            ),
            f'return "{UNKNOWN}"',
        )

    def _decode(self) -> list[str]:
        field, buffer, names = self.field, self.source, self.level.names
        silence = self.opening(self.project.draft_link(buffer, field, effect="inhibit"))
        without_name = (
            [f"reset({buffer})", self._present_name(names), self.opening(names.up), silence] if names else []
        )
        return _block(
            "def $decode($name):",
            "$recall($name)",
            "$found = []",
            *_block(
                f"with hold({field}):",
                *without_name,
                "# " + _("The part with most neurons in the whole wins below, then silences them."),
                *_block(
                    f"while count({field}) > 0 and len($found) < {self.most_parts}:",
                    *self._extract_strongest_part(),
                    silence,
                ),
            ),
            "# " + _("Answer only if these parts make the very same whole."),
            "$gather($found)",
            *self._combine_parts(),
            *_block(f"if $found and overlap({field}, $name) == 1:", "return sorted($found)"),
            f'return "{UNKNOWN}"',
        )

    def _extract_strongest_part(self) -> list[str]:
        """Return the Decode code that recalls an object's most active part and sends it to the buffer."""
        parts = self.level.parts
        lines = [
            ", ".join(f"reset({node})" for node in (self.source, *(lower.id for lower in parts))),
            ", ".join(self.opening(link_down(self.project, self.level, lower)) for lower in parts),
        ]
        if len(parts) == 1:
            return lines + self._complete_part(parts[0])
        lines += [
            *_block(
                f"$field = max([{', '.join(lower.id for lower in parts)}], key=lambda $field: max(",
                "[0] + [overlap($field, $part) for $part in labels($field, 0)]",
            ),
            "))",
        ]
        for lower in parts:
            lines += _block(f"if $field == {lower.id}:", *self._complete_part(lower))
        return lines

    def _complete_part(self, lower: LowerField) -> list[str]:
        field = lower.id
        lines = self._settle(lower)
        if not lower.from_coder:
            lines = [
                f"$strongest = labels({field}, 0)[:1]",
                *lines,
                "# " + _("Wholes that share parts can blend. Then recall the one that had most neurons."),
                *_block(
                    f"if $strongest and labels({field}) != $strongest:",
                    f"recall_{self.suffixes[field]}($strongest[0])",
                ),
            ]
        return [
            *lines,
            *_block(f"if len(labels({field})) != 1:", "break"),
            f"$found += labels({field})",
            self.opening(lower.up),
        ]
