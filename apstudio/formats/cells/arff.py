"""Weka's ARFF files. liac-arff is not used: it refuses dates, weights and values separated by spaces."""

import re
from collections.abc import Iterable, Iterator

from apstudio.formats.files import file_error
from apstudio.i18n import _

_START = re.compile(r"(?:\s*+%[^\r\n]*+)*+\s*+@(?:relation|attribute)\s", re.IGNORECASE)
# A token is quoted text, a comment, a brace, a word, or a quote that is never closed.
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|%.*|[{}]|[^\s,{}%'"][^\s,{}%]*|['"]""")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")
_KINDS = {"numeric": "numeric", "real": "numeric", "integer": "numeric", "string": "string", "date": "date"}


def is_arff(text: str) -> bool:
    return bool(_START.match(text))


class ArffReader:
    """Reads an ARFF file: its attributes when it is created, and its data rows when it is iterated."""

    def __init__(self, lines: Iterable[str], source_name: str) -> None:
        self.columns: list[str] = []
        self.kinds: list[str] = []
        self._defaults: list[str] = []
        self._source_name = source_name
        self._line_number = 0
        self._lines = self._tokenize(lines)
        declarations: list[list[str]] = []
        for tokens in self._lines:
            keyword = tokens[0].casefold()
            if keyword == "@data":
                break
            if keyword == "@attribute":
                declarations.append(tokens[1:])
            elif declarations and not keyword.startswith("@"):
                declarations[-1] += tokens  # A list of values may run over several lines.
        else:
            raise file_error(source_name, _("This ARFF file has no @data line."))
        for declaration in declarations:
            self._add_attribute(declaration)

    def __iter__(self) -> Iterator[list[str]]:
        """Yield the rows. A missing value is an empty cell, and a row's weight is left out."""
        for tokens in self._lines:
            if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
                del tokens[-3:]
            if tokens[0] == "{":
                yield self._expand_sparse(tokens)
            elif len(tokens) == len(self.columns):
                yield list(map(_cell, tokens))
            else:
                message = _("The row has {count} values, but the file declares {columns} attributes.")
                raise self._error(message.format(count=len(tokens), columns=len(self.columns)))

    def _tokenize(self, lines: Iterable[str]) -> Iterator[list[str]]:
        for line in lines:
            self._line_number += 1
            tokens = []
            for match in _TOKEN.finditer(line):
                if match[0] in ("'", '"'):
                    raise self._error(_("A quote is never closed."))
                if match[0][0] != "%":
                    tokens.append(match[0])
            if tokens:
                yield tokens

    def _add_attribute(self, tokens: list[str]) -> None:
        name, declared, first_value = (*tokens, "", "", "")[:3]
        # Some files put a range straight after the type, as in integer[0,9].
        kind = "nominal" if declared == "{" else _KINDS.get(re.split(r"[\[(]", declared)[0].casefold())
        if kind is None:
            message = _(
                "The ARFF attribute “{name}” has the type “{kind}”, which does not fit in a column. "
                "Numeric, nominal, string and date attributes are read."
            )
            raise file_error(self._source_name, message.format(name=_cell(name)[:60], kind=declared[:60]))
        self.columns.append(_cell(name))
        self.kinds.append(kind)
        # A sparse row leaves out zeros, and for a nominal attribute zero means its first value.
        self._defaults.append({"numeric": "0", "nominal": _cell(first_value.strip("}"))}.get(kind, ""))

    def _expand_sparse(self, tokens: list[str]) -> list[str]:
        row = self._defaults.copy()
        indexes, values = tokens[1:-1:2], tokens[2:-1:2]
        in_range = all(index.isdecimal() and int(index[:20]) < len(row) for index in indexes)
        if tokens[-1] != "}" or len(indexes) != len(values) or not in_range:
            raise self._error(_("A sparse row must hold pairs of an attribute's number and a value."))
        for index, value in zip(indexes, values, strict=True):
            row[int(index[:20])] = _cell(value)
        return row

    def _error(self, message: str) -> Exception:
        return file_error(self._source_name, message, _("line {number}").format(number=self._line_number))


def _cell(token: str) -> str:
    if token.startswith(("'", '"')):
        return " ".join(_ESCAPE.sub(_unescape, token[1:-1]).split())
    return "" if token == "?" else token


def _unescape(match: re.Match[str]) -> str:
    if len(match[1]) > 1:
        return chr(int(match[1][1:], 16)).encode(errors="replace").decode()
    return " " if match[1] in "nrt" else match[1]
