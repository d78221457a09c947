"""Renaming nodes, variables, procedures and tables in the text of a program."""

import ast
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.model.builtins import BUILTINS, NODE_PARAMETERS
from apstudio.model.data_flow import call_arguments, quoted_tables
from apstudio.model.parsing import try_parse
from apstudio.model.scopes import MAX_CHARACTERS, assigned_names, scope_body, scope_variables
from apstudio.model.source_lines import F_STRING, mask

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)

# Matches a word, unless it is a string prefix, an escape letter or an f-string conversion.
# The pattern begins with the word's first letter, not with the look-behind, which makes the search quicker.
_LETTERS = r"0-9A-Za-z_\x80-\U0010ffff"
_WORD = re.compile(rf"[{_LETTERS}](?<![\\!{_LETTERS}].)[{_LETTERS}]*+(?![\"'])")
NUMBER_NAME = re.compile(r"""(?<=["'])\w+(?==[-−+.\d{"'])""")
_QUOTED_ID = re.compile(r"""(?<=["'])\w+(?=(?:\.\w+)?["'])""")
_TAG = re.compile(r"__place(\d+)__$")
_TAG_INSIDE = re.compile(r"__place\d+__")
_READS_TABLE = re.compile(r'(?:objects(?<!\w.{7})|rows(?<!\w.{4}))\("')
_DEFINITION = re.compile(r"def(?<!\w...)\s+\w+")
_IN_WORD = re.compile(r"(?<=\w)")
# After these words, a name in brackets may be assigned to, or may be a function.
_NOT_CALLS = ("as", "del", "for", "filter", "map")
PROCEDURE_START = re.compile(r"^(?=def\s)", re.MULTILINE)


def rename_in_program(program: str, old_id: str, new_id: str) -> str:
    """Return the program with a node's ID renamed. Variables, strings and comments that spell it are kept."""
    if len(program) > MAX_CHARACTERS and _find_words(program, {old_id}):
        raise ModelError(_("The program is too long to rename a node in it. Shorten it first."))
    arguments, rest = _split_off_arguments(program, old_id, new_id)
    occurrences = _find_words(rest, {old_id})
    tree, broken = _parse_leniently(_tag(rest, occurrences))
    numbers = _untag(tree)

    def is_node(scopes: Sequence[set[str]]) -> bool:
        if any(old_id in scope for scope in scopes):
            return False
        if any(new_id in scope for scope in scopes):
            message = _("The program has a variable “{id}”, which would hide the node. Pick another ID.")
            raise ModelError(message.format(id=new_id))
        return True

    chosen = {number for text in broken for number in _guess_nodes(text)}
    names = _names_with_variables(tree)
    chosen |= {numbers[name] for name, scopes in names if name in numbers and is_node(scopes)}
    words = [occurrences[number] for number in chosen]
    if arguments and is_node([scope_variables(tree)]):
        words += arguments
    return _replace_matches(program, dict.fromkeys(sorted(words, key=re.Match.start), new_id))


def _split_off_arguments(program: str, old_id: str, new_id: str) -> tuple[list[re.Match[str]], str]:
    """Find the procedures in which `old_id` can be renamed without the slow parsing of their code.

    They use `old_id` only as a call's argument, and never use `new_id`. Return the occurrences in them, and
    the program with those procedures replaced by comments of the same length.
    """
    if not unicodedata.is_normalized("NFKC", masked := mask(program)):
        return [], program
    old, either = re.escape(old_id), f"{re.escape(old_id)}|{re.escape(new_id)}"
    definitions = list(_DEFINITION.finditer(masked))
    calls = re.finditer(rf"\((?<=\w\()\s*(?:[\w.]+\s*,\s*)?{old}(?=\s*[,.)])", masked)
    headers = {each.end() for each in definitions}
    argument_ends = {
        call.end()
        for call in calls
        if call.start() not in headers and not masked.endswith(_NOT_CALLS, 0, call.start())
    }
    words = [
        word for word in re.finditer(rf"(?:{either})\b", masked) if not _IN_WORD.match(masked, word.start())
    ]
    doubts = [word.start() for word in words if word.end() not in argument_ends]
    # An f-string that seems to end inside its braces has nested quotes, which `mask` does not follow.
    uses_either = re.compile(rf"{either}|\{{[^}}]*$").search
    doubts += [each.start() for each in F_STRING.finditer(masked) if uses_either(program, *each.span())]
    starts = [0, *(each.start() for each in definitions if masked.endswith("\n", 0, each.start()))]
    doubtful = {bisect_right(starts, position) for position in doubts}
    rest = "".join(
        program[start:end] if number in doubtful else "#" * (end - start - 1) + "\n"
        for number, (start, end) in enumerate(pairwise([*starts, len(program)]), 1)
    )
    return [word for word in words if bisect_right(starts, word.start()) not in doubtful], rest


def rename_globals(program: str, names: Mapping[str, str], procedures: Mapping[str, str]) -> str:
    """Rename nodes and global variables by `names`, and procedures by `procedures`, in a valid program.

    The caller must make sure that no local variable hides a new name.
    """
    occurrences = _find_words(program, {*names, *procedures})
    tree, _broken = _parse_leniently(_tag(program, occurrences))
    declared = [name for node in ast.walk(tree) if isinstance(node, ast.Global) for name in node.names]
    numbers = _untag(tree)
    values = {int(tag[1]) for name in declared if (tag := _TAG.search(name))}
    values |= {numbers[name] for name in global_names(tree) if name in numbers}
    functions = [*called_names(tree), *(each for each in tree.body if isinstance(each, ast.FunctionDef))]
    calls = {numbers[each] for each in functions if each in numbers}
    replacements = {}
    for number, word in enumerate(occurrences):
        renamed = names if number in values else procedures if number in calls else {}
        replacements[word] = renamed.get(unicodedata.normalize("NFKC", word[0]), word[0])
    return _replace_matches(program, replacements)


def rename_quoted_nodes(program: str, ids: Mapping[str, str]) -> str:
    """Rename nodes by `ids` where a valid program quotes them in a call, as in `send("A", "B.a")`."""
    occurrences = [word for word in _QUOTED_ID.finditer(program) if word[0] in ids]
    tree, _broken = _parse_leniently(_tag(program, occurrences))
    chosen = {int(tag[1]) for text in quoted_nodes(tree) if (tag := _TAG.search(text))}
    return _replace_matches(
        program, {word: ids[word[0]] for number, word in enumerate(occurrences) if number in chosen}
    )


def quoted_nodes(tree: ast.AST) -> Iterator[str]:
    """Yield each ID that is given in quotes where a built-in function takes a node."""
    for call in ast.walk(tree):
        match call:
            case ast.Call(ast.Name(name)) if name in BUILTINS:
                given = call_arguments(call, BUILTINS[name].signature.parameters)
                for parameter in ("a", "b") if name in ("send", "inhibit") else NODE_PARAMETERS:
                    match given.get(parameter):
                        case ast.Constant(str() as text):
                            yield text.partition(".")[0]


def rename_table_in_program(program: str, old_name: str, new_name: str, helpers: str = "") -> str:
    """Rename a table in the strings that the program passes to functions that read tables.

    `helpers` is the text of other procedures that the program may pass the name through.
    """
    occurrences = list(re.finditer(rf"""(?<=(["'])){re.escape(old_name)}(?=\1)""", program))
    # The commonest use needs no parsing, and so is also found in a line with a syntax error.
    direct = {call.end() for call in _READS_TABLE.finditer(mask(program))}
    others = [word for word in occurrences if word.start() not in direct]
    texts = quoted_tables(helpers + _tag(program, others), _TAG_INSIDE) if others else ()
    chosen = {others[int(tag[1])] for text in texts if (tag := _TAG.search(text))}
    words = (word for word in occurrences if word in chosen or word.start() in direct)
    # The quotes are kept because the name may stand inside an f-string.
    return _replace_matches(
        program, {word: re.sub(rf"[\\{word[1]}]", r"\\\g<0>", new_name) for word in words}
    )


def rename_in_numbers(program: str, coders: Mapping[str, str]) -> str:
    """Rename number coders, by old ID, inside the strings that give them values, such as "Heat=36.6"."""
    return NUMBER_NAME.sub(lambda found: coders.get(found[0], found[0]), program)


def global_names(tree: ast.Module) -> Iterator[ast.Name]:
    """Yield each name in the program that refers to a node or a global variable."""
    for name, (_module, *inner) in _names_with_variables(tree):
        if not any(name.id in scope for scope in inner):
            yield name


def called_names(tree: ast.AST) -> Iterator[ast.Name]:
    """Yield each name in the program that refers to a procedure or a built-in function."""
    for call in ast.walk(tree):
        if isinstance(call, ast.Call):
            yield from (part for part in _function_parts(call) if isinstance(part, ast.Name))


def _find_words(program: str, words: Collection[str]) -> list[re.Match[str]]:
    return [word for word in _WORD.finditer(program) if unicodedata.normalize("NFKC", word[0]) in words]


def _tag(program: str, occurrences: list[re.Match[str]]) -> str:
    # `ast` gives wrong positions inside f-strings, so each occurrence is tagged with its own number.
    return _replace_matches(
        program, {word: f"{word[0]}__place{number}__" for number, word in enumerate(occurrences)}
    )


def _names_with_variables(tree: ast.Module) -> Iterator[tuple[ast.Name, tuple[set[str], ...]]]:
    """Yield each name that is not used as a function, with the variables of each scope that encloses it."""
    pending: list[tuple[ast.AST, tuple[set[str], ...]]] = [(tree, (scope_variables(tree),))]
    functions: set[ast.AST] = set()
    while pending:
        node, outer = pending.pop()
        if isinstance(node, ast.Name):
            if node not in functions:
                yield node, outer
        elif isinstance(node, ast.FunctionDef | ast.Lambda):
            inner = (*outer, scope_variables(node))
            pending += [(node.args, outer), *((part, inner) for part in scope_body(node))]
        elif isinstance(node, COMPREHENSIONS):
            inner = (*outer, {name for loop in node.generators for name in assigned_names(loop.target)})
            first = node.generators[0]
            parts = [*ast.iter_child_nodes(node), *first.ifs]
            pending += [(first.iter, outer), *((part, inner) for part in parts if part is not first)]
        else:
            if isinstance(node, ast.Call):
                functions.update(_function_parts(node))
            pending += [(part, outer) for part in ast.iter_child_nodes(node)]


def _function_parts(call: ast.Call) -> list[ast.expr]:
    """Return the expressions in a call that name functions: the callee, and any function passed to it."""
    match call.func:
        case ast.Name("sorted" | "min" | "max") | ast.Attribute(attr="sort"):
            return [call.func, *(each.value for each in call.keywords if each.arg == "key")]
        case ast.Name("map" | "filter"):
            return [call.func, *call.args[:1]]
    return [call.func]


def _replace_matches(text: str, replacements: dict[re.Match[str], str]) -> str:
    pieces, end = [], 0
    for word, replacement in replacements.items():
        pieces += [text[end : word.start()], replacement]
        end = word.end()
    return "".join(pieces) + text[end:]


def _parse_leniently(text: str) -> tuple[ast.Module, list[str]]:
    """Parse the program or, failing that, each procedure alone. Return the tree and the unparsable texts."""
    for parts in ([text], PROCEDURE_START.split(text)):
        tree, broken = ast.Module([], []), []
        for part in parts:
            if parsed := try_parse(part):
                tree.body += parsed.body
            else:
                broken.append(part)
        if not broken:
            break
    return tree, broken


def _untag(tree: ast.Module) -> dict[ast.AST, int]:
    numbers = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Global):
            node.names = [_TAG.sub("", name) for name in node.names]
        for field in ("id", "arg", "attr", "name"):
            if tag := _TAG.search(getattr(node, field, None) or ""):
                setattr(node, field, tag.string[: tag.start()])
                numbers[node] = int(tag[1])
    return numbers


def _guess_nodes(text: str) -> Iterator[int]:
    """Yield the N of each name in unparsable code that ends in `__placeN__` and looks like a node ID."""
    from pygments.lexers.python import PythonLexer
    from pygments.token import Name, is_token_subtype

    tokens = [(kind, word) for kind, word in PythonLexer().get_tokens(text) if word.strip()]
    words = ["", *(word for _kind, word in tokens), ""]
    for (kind, word), before, after in zip(tokens, words, words[2:], strict=False):
        if (
            is_token_subtype(kind, Name)
            and before != "."
            and after not in ("=", "(")
            and (tag := _TAG.search(word))
        ):
            yield int(tag[1])
