"""Syntax highlighting for the program: Python's tokens, the built-in functions and node IDs."""

from time import perf_counter

from pygments.lexers.python import PythonLexer
from pygments.token import Token, _TokenType, is_token_subtype
from PySide6.QtCore import QObject, QSignalBlocker, QTimer
from PySide6.QtGui import QColor, QFont, QTextCharFormat, QTextLayout
from PySide6.QtWidgets import QPlainTextEdit

from apstudio import theme
from apstudio.model.builtins import BUILTINS
from apstudio.model.source_lines import lines_inside_strings
from apstudio.theme import blend

# Colour only the start of a very long line, or each key press in it would be slow.
_MAX_COLOURED = 2000
_SLICE_SECONDS = 0.008


def utf16_length(text: str) -> int:
    """Return the length of `text` in UTF-16 code units, in which Qt counts positions."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def text_format(colour: str, bold: bool = False, italic: bool = False) -> QTextCharFormat:
    result = QTextCharFormat()
    result.setForeground(QColor(colour))
    result.setFontWeight(QFont.Weight.Bold if bold else QFont.Weight.Normal)
    result.setFontItalic(italic)
    return result


class ProgramHighlighter(QObject):
    """Colours only the lines in view. `QSyntaxHighlighter` would stall on all the lines of a long program."""

    def __init__(self, editor: QPlainTextEdit) -> None:
        super().__init__(editor)
        self._editor = editor
        self._lexer = PythonLexer()
        self._node_ids: frozenset[str] = frozenset()
        self._open_quotes: dict[int, str] = {}
        self._style_version = 0
        self._timer = QTimer(self, singleShot=True, interval=1)
        """Resumes the colouring, after pending events, when the visible lines take too long at once."""
        self._timer.timeout.connect(self._colour_visible_lines)
        self.update_colours()
        editor.textChanged.connect(self._on_text_changed)
        editor.updateRequest.connect(self._colour_visible_lines)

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
        self._recolour()

    def set_node_ids(self, node_ids: frozenset[str]) -> None:
        if node_ids != self._node_ids:
            self._node_ids = node_ids
            self._recolour()

    def _recolour(self) -> None:
        self._style_version += 1
        self._colour_visible_lines()

    def _on_text_changed(self) -> None:
        self._open_quotes = lines_inside_strings(self._editor.document().toRawText().replace("\u2029", "\n"))
        self._colour_visible_lines()

    def _colour_visible_lines(self) -> None:
        editor = self._editor
        if self._timer.isActive():
            return
        block, deadline = editor.firstVisibleBlock(), perf_counter() + _SLICE_SECONDS
        for _row in range(editor.viewport().height() // editor.fontMetrics().height() + 2):
            if not block.isValid():
                break
            text, quotes = block.text()[:_MAX_COLOURED], self._open_quotes.get(block.blockNumber() + 1, "")
            # The block's state records what it was coloured for, so that it is done only once.
            if (state := hash((text, quotes, self._style_version)) & 0x7FFFFFFF) != block.userState():
                block.setUserState(state)
                with QSignalBlocker(editor):
                    block.layout().setFormats(self._formats(text, quotes))
                    editor.document().markContentsDirty(block.position(), block.length())
                if perf_counter() > deadline:
                    self._timer.start()
                    break
            block = block.next()

    def _formats(self, text: str, open_quotes: str) -> list[QTextLayout.FormatRange]:
        # The lexer sees one line at a time, so reopen a string that an earlier line left open.
        prefix = f"x={open_quotes}" if open_quotes else ""
        position, spans = -len(prefix), []
        for _index, token, part in self._lexer.get_tokens_unprocessed(f"{prefix}{text}\n"):
            length = utf16_length(part)
            if position >= 0 and (found := self._format_of(token, part)):
                span = QTextLayout.FormatRange()
                span.start, span.length, span.format = position, length, found
                spans.append(span)
            position += length
        return spans

    def _format_of(self, token: _TokenType, text: str) -> QTextCharFormat | None:
        if is_token_subtype(token, Token.Name):
            if text in self._node_ids:
                return self._node_format
            if text in BUILTINS:
                return self._query_format if BUILTINS[text].role == "query" else self._action_format
        return next((found for kind, found in self._by_token.items() if is_token_subtype(token, kind)), None)
