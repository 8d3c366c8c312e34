"""Parses the operands of `.arg`, `.lds` and the register directives, after the name."""

from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.diagnostics import Rejected, nearest
from amdgpu_core.support import limits
from amdgpu_core.support.records import Record
from amdgpu_core.syntax.sources import SourceError

_POINTER_TYPE = "ptr"
_TYPE_SIZES = {
    _POINTER_TYPE: 8,
    **{f"{kind}{8 * size}": size for size in (1, 2, 4, 8) for kind in "iu"},
    "f16": 2,
    "bf16": 2,
    "f32": 4,
    "f64": 8,
}
_MAX_NATURAL_ALIGNMENT = 8


class ArgumentType(Record):
    size: int
    alignment: int
    is_pointer: bool


def parse_count(parser: AsmParser, subject: str) -> int:
    parser.lexer.peek_char()
    start = parser.lexer.position
    if (count := parser.expression_parser.parse_absolute()) < 1:
        message = f"{subject} must be at least 1, not {count}"
        raise SourceError(message, start, parser.lexer.get_token_end(), "", "kernel-block")
    return count


def parse_alignment(parser: AsmParser, default: int) -> int:
    """Parse an optional comma and alignment."""
    if not parser.lexer.accept_char(ord(",")):
        return default
    alignment = parse_count(parser, "an alignment")
    if alignment.bit_count() != 1 or alignment > limits.ALIGNMENT:
        message = f"an alignment must be a power of two up to {limits.ALIGNMENT}, not {alignment}"
        raise Rejected(message, code="kernel-block")
    return alignment


def parse_argument_type(parser: AsmParser) -> ArgumentType:
    """Parse `, type` or `, size`, and an optional alignment."""
    lexer = parser.lexer
    lexer.expect_char(ord(","))
    has_identifier = lexer.is_identifier_start(lexer.peek_char())
    start = lexer.position
    word = lexer.read_identifier() if has_identifier else None
    type_name = word.text.lower() if word else ""
    if type_name in _TYPE_SIZES:
        size = _TYPE_SIZES[type_name]
    elif word and word.symbol is None and lexer.peek_char() != ord("("):
        hint = nearest(type_name, _TYPE_SIZES) or f"write a size in bytes, or one of {', '.join(_TYPE_SIZES)}"
        raise SourceError(f"unknown argument type {word.text}", start, start + word.length, hint)
    else:
        lexer.position = start
        size = parse_count(parser, "the size of an argument")
    alignment = parse_alignment(parser, min(size & -size, _MAX_NATURAL_ALIGNMENT))
    return ArgumentType(size, alignment, type_name == _POINTER_TYPE)
