"""Syntax highlighting for the program: Python's tokens, the built-in functions and node IDs."""

from pygments.lexers.python import PythonLexer
from pygments.token import Token, _TokenType, is_token_subtype
from PySide6.QtGui import QColor, QFont, QSyntaxHighlighter, QTextCharFormat, QTextDocument

from apstudio import theme
from apstudio.model.builtins import BUILTINS
from apstudio.theme import blend

# A block's state is the index in this tuple of the triple quotes that it leaves open.
_OPEN_QUOTES = ("", '"""', "'''")
# Colour only the start of a very long line, or each key press in it would be slow.
_MAX_COLOURED = 2000


def utf16_length(text: str) -> int:
    """Return the length of `text` in UTF-16 code units, in which Qt counts positions."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def text_format(colour: str, bold: bool = False, italic: bool = False) -> QTextCharFormat:
    result = QTextCharFormat()
    result.setForeground(QColor(colour))
    result.setFontWeight(QFont.Weight.Bold if bold else QFont.Weight.Normal)
    result.setFontItalic(italic)
    return result


class ProgramHighlighter(QSyntaxHighlighter):
    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document)
        self._lexer = PythonLexer()
        self._node_ids: frozenset[str] = frozenset()
        self.update_colours()

    def update_colours(self) -> None:
        colours = theme.current()
        # Blend with the text colour, because thin letters need more contrast than plot curves.
        orange, green = (blend(colour, colours.text, 0.75) for colour in colours.series[1:3])
        self._node_format = text_format(orange)
        self._action_format = text_format(colours.accent, bold=True)
        self._query_format = text_format(colours.accent)
        self._by_token = {
            Token.Keyword: text_format(colours.inhibition),
            Token.Operator.Word: text_format(colours.inhibition),
            Token.Name.Function: text_format(colours.text, bold=True),
            Token.String: text_format(green),
            Token.Number: text_format(colours.warning),
            Token.Comment: text_format(colours.faint_text, italic=True),
        }
        self.rehighlight()

    def set_node_ids(self, node_ids: frozenset[str]) -> None:
        differing, self._node_ids = node_ids ^ self._node_ids, node_ids
        text = self.document().toRawText() if differing else ""
        if any(node_id in text for node_id in differing):
            self.rehighlight()

    def highlightBlock(self, text: str) -> None:
        if not any(marks in text for marks in _OPEN_QUOTES[1:]):
            text = text[:_MAX_COLOURED]
        quotes = _OPEN_QUOTES[max(self.previousBlockState(), 0)]
        # The lexer sees one line at a time, so reopen a string that an earlier line left open.
        prefix = f"x={quotes}" if quotes else ""
        position, quotes = -len(prefix), ""
        for _index, token, part in self._lexer.get_tokens_unprocessed(f"{prefix}{text}\n"):
            if is_token_subtype(token, Token.String) and part in _OPEN_QUOTES[1:]:
                quotes = "" if quotes == part else quotes or part
            length = utf16_length(part)
            if position >= 0 and (found := self._format_of(token, part)):
                self.setFormat(position, length, found)
            position += length
        self.setCurrentBlockState(_OPEN_QUOTES.index(quotes))

    def _format_of(self, token: _TokenType, text: str) -> QTextCharFormat | None:
        if is_token_subtype(token, Token.Name):
            if text in self._node_ids:
                return self._node_format
            if text in BUILTINS:
                return self._query_format if BUILTINS[text].role == "query" else self._action_format
        return next((found for kind, found in self._by_token.items() if is_token_subtype(token, kind)), None)
