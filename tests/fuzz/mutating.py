"""Small random damage to bytes, to the data of TOML and JSON, to zips and to programs."""

import ast
import copy
import io
import math
import re
from zipfile import ZipFile

from apstudio.model.builtins import BUILTINS
from apstudio.program.library.methods import METHOD_NAMES
from apstudio.program.library.python_builtins import FUNCTIONS

TEXTS = ["", " ", "\n", "\0", "a.b", "AF", "CM", "Rain", "y"]
TEXTS += ["<b>x</b>", "=1+1", "{0}", "ё²", "if", "x" * 5000]
NUMBERS = [
    *(0, 1, -1, 2, 3, 63, 65, 1000, 2**31, 2**63, -(10**400)),
    *(0.5, -0.0, 1e308, 5e-324, math.inf, math.nan),
]
SHAPES = [True, [], {}, [[]], [1, 2], ["a", "b"], [{}], {"name": "q"}, [[1, 2], [3]], [math.nan, 1e308]]
PIECES = [
    *(bytes([each]) for each in b"\0\xff\"'\n\r\t,;[]{}<>=-.&\\"),
    *b"1e999 nan -1 0 99999999999999999999 \xef\xbb\xbf \xc2\xb2 \\ud800 &#0; null 1979-05-27".split(),
]
EXPRESSIONS = [
    *("None", "True", "0", "-1", "3", "2.5", "1e308", "10 ** 30", "10 ** 400"),
    *("float('nan')", "float('inf')", "''", "'a'", "'Rain'", "'bar'", "'10'", "'pets'", "'dog'"),
    *("'\\ud800'", "[]", "{}", "()", "set()", "{1}"),
    *("[1, -1, 1, 1]", "[[1], 2]", "['a', None]", "[0.5, 10 ** 400]", "{'Rain': 1}", "{1: []}", "range(3)"),
    *("CU", "NU", "AF", "CF", "BF", "HN", "BAM", "BAM.b", "CM", "FN", "main", "len"),
]
_WORDS_OF = {
    "HN": "cue imprint energy outcome states pattern memorized unstable weights",
    "CM": "clamp release scenario level levels raised",
    "FN": "feed drift fired word",
}
_SOUND = {
    "node": "NODE",
    "field": "AF",
    "coder": "CU",
    "buffer": "BF",
    "a": "BF",
    "b": "AF",
    "table": "'pets'",
    "concept": "'Rain'",
    "concepts": "'Rain'",
    "name": "'bar'",
    "pattern": "'bar'",
    "inputs": "'10'",
    "neurons": "[1, 2]",
    "items": "[1, 2]",
    "values": "[1, -1]",
    "share": "0.5",
    "series": "'s'",
}


def damaged_bytes(chance, data):
    for _each in range(chance.choice([1, 1, 2, 5])):
        start = chance.randrange(len(data) + 1)
        end = start + chance.choice([0, 1, 1, 4, 40, len(data)])
        if chance.random() < 0.3 and (words := list(re.finditer(rb"[\w.]+", data))):
            start, end = chance.choice(words).span()
        other = chance.randrange(len(data) + 1)
        piece = chance.choice([b"", chance.choice(PIECES), chance.randbytes(1), data[other : other + 20]])
        data = data[:start] + piece + data[end:]
    return data


def damaged_tree(chance, tree):
    tree = copy.deepcopy(tree)
    for _each in range(chance.choice([1, 1, 1, 2])):
        places = list(_places(tree))
        holder, key = chance.choice(places)
        other_holder, other_key = chance.choice(places)
        way = chance.random()
        if way > 0.6 and (numbers := [place for place in places if type(place[0][place[1]]) in (int, float)]):
            holder, key = chance.choice(numbers)
            holder[key] = chance.choice(NUMBERS)
        elif way < 0.15:
            del holder[key]
        elif way < 0.3:
            holder[key] = copy.deepcopy(other_holder[other_key])
        elif way < 0.4 and isinstance(holder, dict):
            holder[chance.choice([*TEXTS, str(other_key)])] = holder.pop(key)
        elif way < 0.4:
            holder.append(copy.deepcopy(holder[key]))
        else:
            alike = TEXTS if isinstance(holder[key], str) else NUMBERS
            holder[key] = copy.deepcopy(chance.choice(chance.choice([alike, alike, TEXTS + NUMBERS, SHAPES])))
    return tree


def _places(tree):
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield tree, key
        if isinstance(value, dict | list):
            yield from _places(value)


def damaged_zip(data, damage):
    """A sound archive, so that the damage gets past its checksums. `damage` changes a dict of its members."""
    with ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    damage(members)
    with ZipFile(result := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return result.getvalue()


def damaged_program(chance, source):
    tree = ast.parse(source)
    expressions = [node for node in ast.walk(tree) if isinstance(node, ast.expr)]
    chosen = chance.choice(expressions)
    other = chance.choice([ast.unparse(chance.choice(expressions)), expression(chance), call(chance)])
    lines = source.splitlines()
    line = lines[chosen.lineno - 1]
    lines[chosen.lineno - 1] = line[: chosen.col_offset] + other + line[chosen.end_col_offset :]
    return "\n".join(lines)


def expression(chance):
    left, right = chance.choices(EXPRESSIONS, k=2)
    operator = chance.choice(["+", "-", "*", "/", "//", "%", "**", "<<", "&", "|", "<", "==", "in"])
    return chance.choice(
        [
            f"({left}) {operator} ({right})",
            f"({left})[{right}]",
            f"({left})[{right}:]",
            f"({left}).{chance.choice(sorted(METHOD_NAMES))}({_arguments(chance)})",
            f"{chance.choice(sorted(FUNCTIONS))}({_arguments(chance)})",
        ]
    )


def call(chance):
    """A sound call of a word, with one argument made anything."""
    name = chance.choice(sorted(BUILTINS))
    parameters = BUILTINS[name].signature.parameters.values()
    node = next((node for node, words in _WORDS_OF.items() if name in words.split()), "AF")
    values = {each: _SOUND.get(each.name, "1").replace("NODE", node) for each in parameters}
    values = {each: value for each, value in values.items() if each.default is each.empty}
    if parameters:
        values[chance.choice(list(parameters))] = chance.choice(EXPRESSIONS)
    written = (
        value if each.default is each.empty else f"{each.name}={value}" for each, value in values.items()
    )
    return f"{name}({', '.join(written)})"


def _arguments(chance):
    return ", ".join(chance.choices(EXPRESSIONS, k=chance.choice([0, 1, 1, 1, 2, 2, 3])))
