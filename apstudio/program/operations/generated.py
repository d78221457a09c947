"""Finds the Teach, Recognize and Decode procedures in a program's text, detects edits, and replaces them.

The text is the only record. A comment in the teaching procedure marks a field's procedures and holds hashes
of their code and comments as generated, so that a change of the wiring can be told from an edit by the user.
"""

import ast
import re
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from apstudio.i18n import _
from apstudio.model.builtins import BUILTINS
from apstudio.model.scopes import scope_variables
from apstudio.model.source_lines import append_procedures, comments
from apstudio.program.lowering.parser import parse
from apstudio.program.operations.codegen import ROLES

_MARK = re.compile(r"^ *# .*\[wiring ([0-9a-f]{6})-([0-9a-f]{4})\] *\n", re.MULTILINE)


@dataclass(frozen=True)
class GeneratedProcedures:
    """The Teach, Recognize and Decode procedures that were generated for one field."""

    suffix: str
    names: str | None
    """The ID of the field that stores objects' names as parts, or None if the names are only labels."""
    texts: Mapping[str, str]
    """The present text of each procedure, by its role, such as "teach" or "decode"."""
    checksums: tuple[str, str]
    """Hashes of the procedures' code and comments as first generated, which reveal later user edits."""

    @property
    def is_edited(self) -> bool:
        return _checksums(self.texts.values()) != self.checksums

    def is_outdated(self, fresh: Mapping[str, str]) -> bool:
        """Return whether the newly generated code in `fresh` differs from what was generated before."""
        if self.is_edited:
            return _checksums(fresh.values())[0] != self.checksums[0]
        new, old = (ast.dump(_split_code_and_text(texts.values())[0]) for texts in (fresh, self.texts))
        return new != old


def has_generated(program: str) -> bool:
    first = program.find("[wiring ")
    return first >= 0 and bool(_MARK.search(program, program.rfind("\n", 0, first) + 1))


def find_generated(program: str) -> dict[str, GeneratedProcedures]:
    """Return the generated procedures of each field, by its ID. Raise `ProgramError` on a syntax error."""
    if not has_generated(program):
        return {}
    lines, by_field = program.split("\n"), {}
    definitions = _definitions(program)
    texts = {name: "\n".join(lines[_span(each)]) + "\n" for name, each in definitions.items()}
    for name, definition in definitions.items():
        mark, learn_calls = _MARK.search(texts[name]), _labelled_learn_calls(definition)
        if mark and learn_calls and name.startswith("teach_"):
            suffix = name.removeprefix("teach_")
            (field, label), *earlier = reversed(learn_calls)
            names = next((node for node, other in earlier if other == label and node != field), None)
            own = {role: texts[f"{role}_{suffix}"] for role in ROLES if f"{role}_{suffix}" in texts}
            by_field[field] = GeneratedProcedures(suffix, names, own, (mark[1], mark[2]))
    return by_field


def replace_generated(program: str, suffix: str, texts: Mapping[str, str]) -> str:
    """Return the program with a field's generated procedures replaced by `texts`, or appended if new.

    `suffix` ends the procedures' names, and `texts` maps a role such as "teach" to its source text.
    """
    header, body = texts["teach"].split("\n", 1)
    mark = "{} [wiring {}-{}]".format(_("Written by apstudio."), *_checksums(texts.values()))
    marked = {**texts, "teach": f"{header}\n    # {mark}\n{body}"}
    definitions, lines = _definitions(program), program.split("\n")
    present = {role: definitions[name] for role in ROLES if (name := f"{role}_{suffix}") in definitions}
    # Replacing from the bottom up keeps the line numbers of the others valid.
    for role in sorted(present, key=lambda role: -present[role].lineno):
        lines[_span(present[role])] = marked.get(role, "").splitlines()
    program = "\n".join(lines)
    added = [text for role, text in marked.items() if role not in present]
    return append_procedures(program, "\n".join(added)) if added else program


@lru_cache(maxsize=1)
def _definitions(program: str) -> dict[str, ast.FunctionDef]:
    return {each.name: each for each in parse(program).body if isinstance(each, ast.FunctionDef)}


def _span(definition: ast.FunctionDef) -> slice:
    return slice(definition.lineno - 1, definition.end_lineno)


def _labelled_learn_calls(definition: ast.FunctionDef) -> list[tuple[str, str]]:
    """Return the field and the label of each `learn` that has a label, in the order of the text."""
    learn_calls = []
    for call in ast.walk(definition):
        match call:
            case ast.Call(ast.Name("learn"), [ast.Name(field), *_others], keywords):
                labels = [ast.unparse(each.value) for each in keywords if each.arg == "label"]
                learn_calls += [(call.lineno, field, label) for label in labels]
    return [(field, label) for _line, field, label in sorted(learn_calls)]


def _split_code_and_text(texts: Iterable[str]) -> tuple[ast.Module, list[str]]:
    """Return the syntax tree of these procedures without `assert` messages, and their translated texts.

    Those texts are the comments and the `assert` messages, which depend on the user's language.
    """
    text = _MARK.sub("", "".join(texts))
    tree, prose = parse(text), comments(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Assert) and node.msg:
            prose += [str(each.value) for each in ast.walk(node.msg) if isinstance(each, ast.Constant)]
            node.msg = None
    return tree, prose


def _checksums(texts: Iterable[str]) -> tuple[str, str]:
    """Return one hash of the procedures' code and one of their comments.

    Renaming a node or a procedure changes neither.
    """
    tree, prose = _split_code_and_text(texts)
    numbers: dict[str, int] = {}
    words: list[object] = []
    for definition in tree.body:
        assert isinstance(definition, ast.FunctionDef)
        variables = scope_variables(definition)
        called = {node.func for node in ast.walk(definition) if isinstance(node, ast.Call)}
        # `ast.dump` and `ast.unparse` differ between versions of Python, so the tree's parts are listed here
        # instead.
        for node in ast.walk(definition):
            words += [type(node).__name__, len(list(ast.iter_child_nodes(node))), getattr(node, "arg", "")]
            if isinstance(node, ast.Name):
                is_fixed = node.id in (BUILTINS if node in called else variables)
                words.append(node.id if is_fixed else numbers.setdefault(node.id, len(numbers)))
            elif isinstance(node, ast.Constant):
                words.append(node.value)
            elif isinstance(node, ast.Attribute):
                words.append(node.attr)
    code, wording = (zlib.crc32(ascii(each).encode()) for each in (words, prose))
    return f"{code:08x}"[:6], f"{wording:08x}"[:4]
