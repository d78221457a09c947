"""Finds the completions that the editor offers in a half-typed program."""

import keyword
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from apstudio.i18n import _
from apstudio.model import control_signals
from apstudio.model.builtins import BUILTINS
from apstudio.model.elements import Node
from apstudio.model.project import Project
from apstudio.model.source_lines import global_variables, mask
from apstudio.program.library.methods import METHOD_NAMES
from apstudio.program.library.python_builtins import FUNCTIONS
from apstudio.program.link_usage import gated_links

_KEYWORDS = (
    *("and", "assert", "break", "continue", "def", "del", "elif", "else", "for", "global", "if", "in"),
    *("is", "lambda", "not", "or", "pass", "return", "while", "with", "False", "None", "True"),
)
# Unlike Python's tokenizer, this pattern accepts incomplete source text.
_TOKEN = re.compile(
    r"""(?P<comment>\#.*)
    | (?P<long>(?P<triple>"{3}|'{3})(?s:.*?)(?:(?P=triple)|\Z))
    | (?P<quote>["'])(?P<text>(?:\\.|(?!(?P=quote)).)*)(?P<closed>(?P=quote))?
    | (?P<name>[^\W\d]\w*)""",
    re.VERBOSE,
)
_FIRST_ARGUMENT = re.compile(r"\b(\w+)\(\s*$")
_LINK_TARGET = re.compile(r"\b(send|inhibit)\(\s*(\w+)[\w.]*\s*,\s*$")
_OWNER = re.compile(r"\b(\w+)\.$")
_NEW_NAME = re.compile(r"^\s*def\b|\bfor\s+(?:\w+\s*,\s*)*$")
_LOOKBEHIND = 200
# Completion takes names from this many characters on each side of the caret.
_NEARBY = 20_000


class Completion(NamedTuple):
    text: str
    """The text that replaces the prefix typed so far."""
    caption: str
    help: str = ""


class CompletionList(NamedTuple):
    prefix: str = ""
    choices: tuple[Completion, ...] = ()
    is_restricted: bool = False
    """Whether only certain nodes are valid at the caret, so that the list opens before any typing."""


def complete(project: Project, text: str, caret: int, names: Iterable[str] = ()) -> CompletionList:
    """Return the completions at `caret`. `names` are extra pattern names to suggest inside quotes."""
    first = mask(text).rfind("\n", 0, caret - _NEARBY) + 1 if caret > _NEARBY else 0
    last = text.find("\n", caret + _NEARBY)
    tokens = list(_TOKEN.finditer(text, first, len(text) if last < 0 else last))
    here = next((token for token in tokens if token.start() < caret <= token.end()), None)
    others = [token for token in tokens if token is not here]
    if here and here["quote"] and caret <= here.end("text"):
        typed = text[here.start("text") : caret]
        unquotable = re.compile(rf"[\\\n{here['quote']}]")
        quoted = (token for token in others if token["closed"])
        plain = (token["text"] for token in quoted if not text.endswith(("print(", "f"), 0, token.start()))
        known = {*names, *project.tables, *plain}
        usable = (name for name in sorted(known) if name and not unquotable.search(name))
        return _matching(typed, (Completion(name, name) for name in usable))
    if here and not here["name"]:
        return CompletionList()
    start = here.start() if here else caret
    typed = text[start:caret]
    before = text[max(start - _LOOKBEHIND, 0) : start].rpartition("\n")[2]
    if _NEW_NAME.search(before):
        return CompletionList()
    if before.endswith("."):
        return _matching(typed, _attribute_completions(project, before))
    fitting = _matching(typed, map(_node_completion, _argument_nodes(project, before)), is_restricted=True)
    if fitting.choices:
        return fitting
    mentioned = {token["name"] for token in others if token["name"]}
    if len(text) > _NEARBY:
        mentioned |= set(global_variables(text)) - {typed}
    return _matching(typed, _global_completions(project, text, mentioned))


def _matching(typed: str, choices: Iterable[Completion], is_restricted: bool = False) -> CompletionList:
    start, matching = typed.casefold(), dict[str, Completion]()
    for choice in choices:
        if choice.text.casefold().startswith(start):
            matching.setdefault(choice.text, choice)
    in_order = sorted(matching.values(), key=lambda choice: not choice.text.startswith(typed))
    return CompletionList(typed, tuple(in_order), is_restricted)


def _node_completion(node: Node) -> Completion:
    return Completion(node.id, node.id, _(node.kind.title))


def _attribute_completions(project: Project, before: str) -> list[Completion]:
    if (owner := _OWNER.search(before)) and owner[1] in project:
        kind = project.node(owner[1]).kind
        return [Completion(port.name, port.name) for port in (*kind.inputs, *kind.outputs)]
    return [Completion(name, f"{name}(…)") for name in sorted(METHOD_NAMES)]


def _argument_nodes(project: Project, before: str) -> list[Node]:
    if call := _LINK_TARGET.search(before):
        links = gated_links(project, call[1])
        return [project.node(link.target) for link in links if link.source == call[2]]
    if not (call := _FIRST_ARGUMENT.search(before)):
        return []
    if call[1] in control_signals.LINK_EFFECTS:
        return [project.node(link.source) for link in gated_links(project, call[1])]
    return [node for node in project.nodes if call[1] in node.kind.actions]


def _global_completions(project: Project, text: str, mentioned: set[str]) -> Iterator[Completion]:
    for name, parameters in re.findall(r"^def +(\w+)(\([^()\n]*\))", text, re.MULTILINE):
        yield Completion(name, name + parameters, _("A procedure of this program."))
    yield from map(_node_completion, project.nodes)
    present_verbs = {
        *control_signals.LINK_EFFECTS,
        *(verb for node in project.nodes for verb in node.kind.actions),
    }
    for name, builtin in BUILTINS.items():
        if builtin.role != "action" or name in present_verbs:
            yield Completion(name, f"{name}{builtin.signature}", _(builtin.help))
    yield from (Completion(name, name) for name in _KEYWORDS)
    yield from (Completion(name, f"{name}(…)") for name in dict.fromkeys([*FUNCTIONS, "print"]))
    yield from (Completion(name, name) for name in sorted(mentioned) if not keyword.iskeyword(name))
