"""Finds tokens and definitions in the text alone, so that it also covers errors, skipped branches and unused macros."""

import enum
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from amdgpu_core.support.records import Record

NAME_PATTERN = r"[A-Za-z_.$?][A-Za-z0-9_.$?]*+"
_STRING = r'"(?:\\.|[^"\\\r\n])*+"?'
_COMMENT = r"(?:;|//|^[\ufeff \t]*+#)[^\r\n]*+|/\*(?:[^*\r\n]++|\*(?!/))*+(?P<comment_end>\*/)?"
_LITERAL = rf"{_STRING}|'(?:\\.|[^'\\\r\n])'"
_TOKEN = re.compile(
    rf"(?P<comment>{_COMMENT})|(?P<string>{_LITERAL})|(?P<name>{NAME_PATTERN})"
    r"|(?P<number>[0-9][0-9A-Za-z_.]*+)|(?P<parameter>\\(?:[A-Za-z0-9_.$]++|[@+]))|(?P<punctuation>[^\s\ufeff])"
)
_COMMENT_OR_LITERAL = re.compile(f"{_COMMENT}|{_LITERAL}")
_POSSIBLE_DEFINITION = re.compile(r'[\ufeff\s]*+(?:[."]|/\*.*\*/\s*+[^\s/;]|[A-Za-z0-9_.$?]++\s*+[:=])')
_TEXT_BLOCKS = (".amdgpu_metadata", ".amd_amdgpu_hsa_metadata", ".amdgpu_pal_metadata", ".amd_kernel_code_t")
"""The blocks whose lines are not statements, although they resemble labels and assignments."""
_MAX_LINE_LENGTH = 10_000
"""The rest of a longer line has no tokens."""


class DefinitionKind(enum.Enum):
    LABEL = enum.auto()
    SYMBOL = enum.auto()
    MACRO = enum.auto()
    PARAMETER = enum.auto()
    REGISTER = enum.auto()
    KERNEL = enum.auto()


_DEFINING_DIRECTIVES = frozendict(
    {
        **dict.fromkeys((".set", ".equ", ".equiv", ".comm", ".common", ".lcomm", ".weakref"), DefinitionKind.SYMBOL),
        **dict.fromkeys((".amdgpu_lds", ".arg", ".lds"), DefinitionKind.SYMBOL),
        **dict.fromkeys((".sreg", ".vreg", ".areg"), DefinitionKind.REGISTER),
        **dict.fromkeys((".irp", ".irpc"), DefinitionKind.PARAMETER),
        ".pc_label": DefinitionKind.LABEL,
        ".macro": DefinitionKind.MACRO,
        ".kernel": DefinitionKind.KERNEL,
    }
)
_SCOPED_DIRECTIVES = (".sreg", ".vreg", ".areg", ".arg", ".lds")
_BLOCK_ENDS = frozendict(
    {
        **dict.fromkeys((".rept", ".rep", ".irp", ".irpc"), ".endr"),
        **{name: f".end_{name[1:]}" for name in (".kernel", ".scope", ".amdhsa_kernel", *_TEXT_BLOCKS)},
        ".macro": ".endm",
    }
)


class Token(Record):
    kind: str
    """The name of a group of `_TOKEN`."""
    text: str
    start: int
    end: int

    @property
    def name(self) -> str:
        """The text without the quotes of a quoted name, or the backslash of a parameter."""
        return self.text.strip('"') if self.kind == "string" else self.text.removeprefix("\\")


class Statement(Record):
    labels: list[Token]
    head: Token | None
    """The mnemonic, directive or macro, or the symbol of an assignment."""
    operands: list[Token]

    @property
    def is_assignment(self) -> bool:
        return bool(self.operands) and self.operands[0].text == "="


@dataclass(eq=False)
class Block:
    directive: str
    first_line: int
    last_line: int

    def contains_line(self, line: int) -> bool:
        return self.first_line <= line <= self.last_line


@dataclass(eq=False)
class Definition:
    token: Token
    line: int
    kind: DefinitionKind
    scope: Block | None = None
    """Outside this block, the name has another meaning."""
    body: Block | None = None
    """The body of a macro or kernel."""
    parameters: list[Definition] = field(default_factory=list)


def scan_tokens(text: str, starts_in_comment: bool) -> list[Token]:
    text, tokens, start = text[:_MAX_LINE_LENGTH].rstrip("\r\n"), [], 0
    if starts_in_comment:
        start = text.index("*/") + 2 if "*/" in text else len(text)
        tokens.append(Token("comment", text[:start], 0, start))
    return tokens + [Token(match.lastgroup or "", match[0], *match.span()) for match in _TOKEN.finditer(text, start)]


def parse_statement(tokens: list[Token]) -> Statement:
    tokens = [token for token in tokens if token.kind != "comment"]
    count = 0
    while count + 1 < len(tokens) and tokens[count + 1].text == ":":
        count += 2
    return Statement(tokens[:count:2], tokens[count] if count < len(tokens) else None, tokens[count + 1 :])


def _ends_in_comment(text: str, starts_in_comment: bool) -> bool:
    if starts_in_comment:
        if "*/" not in text:
            return True
        text = " _" + text.partition("*/")[2]
    if text.rfind("/*") + 2 <= text.rfind("*/") or "/*" not in text:
        return False
    return any(match[0].startswith("/*") and not match["comment_end"] for match in _COMMENT_OR_LITERAL.finditer(text))


class SourceIndex:
    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        self.definitions: list[Definition] = []
        """In source order."""
        self.definitions_by_name: dict[str, list[Definition]] = {}
        self.comment_lines: set[int] = set()
        """The lines that start inside a block comment."""
        self.blocks: list[Block] = []
        self._open_blocks: list[Block] = []
        is_in_comment = False
        for line, text in enumerate(lines):
            if is_in_comment:
                self.comment_lines.add(line)
            if is_in_comment or _POSSIBLE_DEFINITION.match(text, 0, _MAX_LINE_LENGTH):
                self._add_statement(line, parse_statement(self.get_tokens(line)))
            if is_in_comment or "/*" in text:
                is_in_comment = _ends_in_comment(text, is_in_comment)

    def get_tokens(self, line: int) -> list[Token]:
        return scan_tokens(self._lines[line], line in self.comment_lines)

    def get_extent(self, line: int) -> range:
        """Return the lines of the statement on `line`, which block comments can extend."""
        start, stop = line, line + 1
        while start in self.comment_lines:
            start -= 1
        while stop in self.comment_lines:
            stop += 1
        return range(start, stop)

    def find_token(self, line: int, column: int) -> Token | None:
        """Return the token that contains `column` or ends there, unless it is punctuation or a comment."""
        tokens = [token for token in self.get_tokens(line) if token.kind not in ("punctuation", "comment")]
        return next((token for token in reversed(tokens) if token.start <= column <= token.end), None)

    def is_in_text_block(self, line: int) -> bool:
        return any(self.is_in_block(line, directive) for directive in _TEXT_BLOCKS)

    def is_in_block(self, line: int, directive: str) -> bool:
        return any(block.directive == directive and block.first_line < line <= block.last_line for block in self.blocks)

    def _add_statement(self, line: int, statement: Statement) -> None:
        labels, head, operands = statement
        directive = head.text.lower().replace(".endmacro", ".endm") if head else ""
        if directive == ".endm" and any(block.directive == ".macro" for block in reversed(self._open_blocks)):
            while self._open_blocks[-1].directive != ".macro":  # Another macro ends this block.
                self._open_blocks.pop().last_line = line
        innermost = self._open_blocks[-1] if self._open_blocks else None
        if innermost and directive == _BLOCK_ENDS[innermost.directive]:
            self._open_blocks.pop().last_line = line
        if innermost and innermost.directive in _TEXT_BLOCKS:
            return
        for label in labels:
            self._add_definition(Definition(label, line, DefinitionKind.LABEL))
        if head and statement.is_assignment:
            self._add_definition(Definition(head, line, DefinitionKind.SYMBOL))
            return
        block = None
        if directive in _BLOCK_ENDS:
            block = Block(directive, line, len(self._lines) - 1)
            self.blocks.append(block)
            self._open_blocks.append(block)
        if (kind := _DEFINING_DIRECTIVES.get(directive)) and operands and not _is_concatenated(operands):
            definition = Definition(operands[0], line, kind)
            if kind is DefinitionKind.PARAMETER:
                definition.scope = block
            elif directive in _SCOPED_DIRECTIVES:
                definition.scope = self._find_name_scope()
            else:
                definition.body = block
            self._add_definition(definition)
            for token in _iterate_parameters(operands[1:]) if kind is DefinitionKind.MACRO else ():
                definition.parameters.append(Definition(token, line, DefinitionKind.PARAMETER, block))
                self._add_definition(definition.parameters[-1])

    def _find_name_scope(self) -> Block | None:
        return next((block for block in reversed(self._open_blocks) if block.directive in (".kernel", ".scope")), None)

    def _add_definition(self, definition: Definition) -> None:
        if definition.token.kind in ("name", "string", "number") and definition.token.name not in ("", "."):
            self.definitions.append(definition)
            self.definitions_by_name.setdefault(definition.token.name, []).append(definition)


def _is_concatenated(tokens: list[Token]) -> bool:
    """Whether a macro's argument completes the name that `tokens` start with."""
    return len(tokens) > 1 and tokens[1].start == tokens[0].end and tokens[1].text.startswith("\\")


def _iterate_parameters(tokens: list[Token]) -> Iterator[Token]:
    """Yield the names in a parameter list, but not its qualifiers and default values."""
    previous_text = ","
    for token in tokens:
        if token.kind == "name" and (previous_text in ",)" or previous_text[-1].isalnum() or previous_text[-1] in '_"'):
            yield token
        previous_text = token.text
