"""Directives that emit data: integers, floats, strings, fills and alignment padding."""

import struct
from collections.abc import Callable
from functools import partial
lazy import binascii

from amdgpu_core.asm.diagnostic_engine import SourceRange
from amdgpu_core.asm.directives.control import load_include_file
from amdgpu_core.asm.fixups import Fixup, check_value_fits, fits_in_bytes
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.diagnostics import Lossy, Rejected
from amdgpu_core.objects.elf.model import SHF_EXECINSTR
from amdgpu_core.support import limits
from amdgpu_core.support.native import i64
from amdgpu_core.syntax.expression_tree import SECTION_OFFSET, SUBTRACT, Expr, make_symbol_expr
from amdgpu_core.syntax.lexer import END_OF_STATEMENT, Lexer
from amdgpu_core.syntax.literals import pack_float_literal
from amdgpu_core.syntax.sources import add_source_range

INTEGER_SIZES = {
    **dict.fromkeys([".byte", ".dc.b"], 1),
    **dict.fromkeys([".short", ".2byte", ".value", ".dc", ".dc.w"], 2),
    **dict.fromkeys([".long", ".int", ".4byte", ".dc.l"], 4),
    **dict.fromkeys([".quad", ".8byte", ".dc.a"], 8),
}
_FIXUP_COST = 256
"""The approximate memory size of a fixup in bytes. Those that `.dcb` repeats count against the expansion limit."""


def parse_integers(size: i64, parser: AsmParser) -> None:
    lexer: Lexer = parser.lexer
    has_operand: bool = lexer.peek_char() != END_OF_STATEMENT
    while has_operand:
        lexer.peek_char()
        start: i64 = lexer.position
        value: i64 = parser.expression_parser.parse_expression()
        if parser.expression_parser.expr is None and fits_in_bytes(value, size):
            parser.streamer.section.emit_integer(value, size)
        else:
            _emit_integer_slow(parser, value, size, start)
        has_operand = lexer.accept_char(ord(","))


def _emit_integer_slow(parser: AsmParser, value: i64, size: i64, start: i64) -> None:
    end: i64 = parser.lexer.get_token_end()
    expr: Expr | None = parser.expression_parser.expr
    if expr is not None:
        source_range: SourceRange = SourceRange(parser.lexer.frame, start, end)
        offset: i64 = parser.streamer.section.reserve_bytes(size)
        parser.streamer.fixups.append(Fixup(parser.streamer.section, offset, size, expr, source_range))
        return
    try:
        check_value_fits(value, size)
    except Rejected as error:
        raise add_source_range(error, start, end) from None


def parse_octa(parser: AsmParser) -> None:
    has_operand: bool = parser.lexer.peek_char() != END_OF_STATEMENT
    while has_operand:
        parser.streamer.section.emit_bytes(parser.lexer.expect_unsigned(128).to_bytes(16, "little"), 1)
        has_operand = parser.lexer.accept_char(ord(","))


def parse_floats(size: i64, parser: AsmParser) -> None:
    has_operand: bool = parser.lexer.peek_char() != END_OF_STATEMENT
    while has_operand:
        parser.streamer.section.emit_bytes(_parse_float(parser.lexer, size), 1)
        has_operand = parser.lexer.accept_char(ord(","))


def _parse_float(lexer: Lexer, size: i64) -> bytes:
    lexer.peek_char()
    start: i64 = lexer.position
    try:
        packed, lexer.position = pack_float_literal(lexer.frame.text, start, size)
    except Rejected as error:
        end: i64 = lexer.find_identifier_end(start + (lexer.look_ahead(0) != END_OF_STATEMENT))
        raise add_source_range(error, start, end) from None
    return packed


def parse_data_block(size: i64, value_kind: str, parser: AsmParser) -> None:
    """Parse `.dcb` or `.ds`, which repeat a value of `size` bytes. `value_kind` is "integer", "float" or "zero"."""
    count: i64 = parser.parse_size_expression()
    if value_kind == "zero":
        parser.streamer.section.emit_bytes(bytes(size), count)
        return
    parser.lexer.expect_char(ord(","))
    if value_kind == "float":
        parser.streamer.section.emit_bytes(_parse_float(parser.lexer, size), count)
        return
    parser.lexer.peek_char()
    start: i64 = parser.lexer.position
    value: i64 = parser.expression_parser.parse_expression()
    is_constant: bool = parser.expression_parser.expr is None
    if is_constant or count < 0:
        parser.streamer.section.emit_bytes(_pack_fill_value(value if is_constant else 0, size), count)
        return
    parser.lexer.consume_expansion_bytes(_FIXUP_COST, count)
    for _ in range(count):
        _emit_integer_slow(parser, value, size, start)


def parse_base64(parser: AsmParser) -> None:
    has_operand: bool = parser.lexer.peek_char() != END_OF_STATEMENT
    while has_operand:
        try:
            parser.streamer.section.emit_bytes(binascii.a2b_base64(parser.lexer.expect_string(), strict_mode=True), 1)
        except binascii.Error as error:
            raise Rejected(f"invalid Base64 string: {error}") from None
        has_operand = parser.lexer.accept_char(ord(","))


def encode_leb128(value: int, is_signed: bool) -> bytes:
    if not is_signed:
        value &= 0xFFFFFFFFFFFFFFFF
    encoded = bytearray()
    while not (-64 <= value < 64 if is_signed else value < 128):
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    encoded.append(value & 0x7F)
    return bytes(encoded)


def parse_leb128(is_signed: bool, parser: AsmParser) -> None:
    has_operand: bool = parser.lexer.peek_char() != END_OF_STATEMENT
    while has_operand:
        parser.streamer.section.emit_bytes(encode_leb128(parser.parse_size_expression(), is_signed), 1)
        has_operand = parser.lexer.accept_char(ord(","))


def parse_strings(terminator: bytes, parser: AsmParser) -> None:
    lexer: Lexer = parser.lexer
    has_operand: bool = lexer.peek_char() != END_OF_STATEMENT
    while has_operand:
        parser.streamer.section.emit_bytes(lexer.expect_string() + terminator, 1)
        has_operand = lexer.accept_char(ord(",")) or (not terminator and lexer.peek_char() == ord('"'))


def parse_incbin(parser: AsmParser) -> None:
    content = load_include_file(parser)[1]
    offset: i64 = _parse_optional_integer(parser, 0)
    count: i64 = _parse_optional_integer(parser, len(content) - offset)
    if not 0 <= offset <= len(content) or count < 0:
        raise Rejected(f"offset {offset} or count {count} is out of range for a file of {len(content)} bytes")
    if count > len(content) - offset:
        message = f"the count is {count}, but the file has only {len(content) - offset} bytes after offset {offset}"
        raise Lossy(message, "omit the count to include the rest of the file")
    parser.streamer.section.emit_bytes(content[offset : offset + count], 1)


def _parse_optional_integer(parser: AsmParser, default: i64) -> i64:
    lexer: Lexer = parser.lexer
    if not lexer.accept_char(ord(",")) or lexer.peek_char() == ord(","):
        return default
    return parser.expression_parser.parse_absolute()


def _pack_fill_value(value: i64, size: i64) -> bytes:
    if size:
        check_value_fits(value, size)
    return struct.pack("<q", value)[:size] if value else bytes(size)


def parse_fill(parser: AsmParser) -> None:
    count: i64 = parser.parse_size_expression()
    size: i64 = _parse_optional_integer(parser, 1)
    value: i64 = _parse_optional_integer(parser, 0)
    if not 0 <= size <= 8:
        raise Lossy(f"the size of a .fill value must be 0 to 8, not {size}")
    if size > 4 and value >> 32:
        raise Lossy(f".fill keeps only the low 32 bits of {value}", "use .rept with .quad")
    parser.streamer.section.emit_bytes(_pack_fill_value(value, size), count)


def parse_space(parser: AsmParser) -> None:
    _emit_padding(parser, parser.parse_size_expression())


def _emit_padding(parser: AsmParser, count: i64) -> None:
    pattern = _pack_fill_value(_parse_optional_integer(parser, 0), 1)
    parser.notify_listeners("on_padding", (count,))
    parser.streamer.section.emit_bytes(pattern, count)


def parse_org(parser: AsmParser) -> None:
    parser.lexer.peek_char()
    start: i64 = parser.lexer.position
    offset: i64 = parser.expression_parser.parse_expression()
    expr: Expr | None = parser.expression_parser.expr
    section_size: i64 = parser.streamer.section.size
    if expr is not None:
        section_start = parser.streamer.create_temporary_label()
        section_start.value = 0
        provisional_count = len(parser.provisional_sizes)
        offset = parser.evaluate_size(Expr(SECTION_OFFSET, [expr, make_symbol_expr(section_start)]), start)
        if provisional_count < len(parser.provisional_sizes) > len(parser.context.previous_pass.resolved_sizes):
            offset = section_size  # no pass has resolved this forward reference yet
    if offset < section_size:
        raise Rejected(f"cannot move backward to offset {offset}: the section already has {section_size} bytes")
    _emit_padding(parser, offset - section_size)


def check_alignment(alignment: i64) -> None:
    if alignment <= 0 or alignment & alignment - 1:
        raise Rejected(f"an alignment must be a power of two, not {alignment}", ".p2align takes the exponent")
    if alignment > limits.ALIGNMENT:
        raise Rejected(f"the alignment exceeds the maximum of {limits.ALIGNMENT} bytes", code="limit")


def decode_log2_alignment(exponent: i64) -> i64:
    if exponent < 0:
        raise Rejected(f"the alignment exponent {exponent} is negative")
    alignment: i64 = 1
    alignment <<= min(exponent, 62)
    check_alignment(alignment)
    return alignment


def parse_align(is_log2: bool, fill_size: i64, parser: AsmParser) -> None:
    lexer: Lexer = parser.lexer
    alignment: i64 = parser.expression_parser.parse_absolute()
    alignment = decode_log2_alignment(alignment) if is_log2 else alignment or 1
    check_alignment(alignment)
    has_fill = lexer.accept_char(ord(",")) and lexer.peek_char() != ord(",")
    pattern = _pack_fill_value(parser.expression_parser.parse_absolute() if has_fill else 0, fill_size)
    _emit_alignment(parser, alignment, pattern, has_fill, _parse_optional_integer(parser, 0))


def parse_prefalign(parser: AsmParser) -> None:
    """Parse `.prefalign EXPONENT, END, FILL`. Code up to `END` that is shorter is aligned to its rounded-up size."""
    lexer: Lexer = parser.lexer
    max_alignment: i64 = decode_log2_alignment(parser.expression_parser.parse_absolute())
    lexer.expect_char(ord(","))
    lexer.peek_char()
    position: i64 = lexer.position
    end_expr = parser.expression_parser.parse_unevaluated()
    start_label = parser.streamer.create_temporary_label()
    size: i64 = parser.evaluate_size(Expr(SUBTRACT, [end_expr, make_symbol_expr(start_label)]), position)
    if size < 0:
        raise Rejected("the end label of .prefalign precedes it")
    lexer.expect_char(ord(","))
    lexer.peek_char()
    position = lexer.position
    has_fill: bool = lexer.read_identifier().text != "nop"
    if has_fill:
        lexer.position = position
    pattern = _pack_fill_value(parser.expression_parser.parse_absolute() if has_fill else 0, 1)
    alignment: i64 = 1
    while alignment < min(size, max_alignment):
        alignment *= 2
    _emit_alignment(parser, alignment, pattern, has_fill, 0)
    start_label.value = parser.streamer.section.size


def _emit_alignment(parser: AsmParser, alignment: i64, pattern: bytes, has_fill: bool, max_padding: i64) -> None:
    fill_size: i64 = len(pattern)
    section = parser.streamer.section.section
    section.alignment = max(section.alignment, alignment)
    padding_size: i64 = -parser.streamer.section.size % alignment
    if not padding_size or 0 < max_padding < padding_size:
        return
    parser.notify_listeners("on_padding", (padding_size,))
    if section.flags & SHF_EXECINSTR and not has_fill:
        pattern = parser.context.get_target().padding
        parser.streamer.section.reserve_bytes(padding_size % len(pattern))
    elif padding_size % fill_size:
        raise Lossy(f"{padding_size} bytes of padding are not a whole number of {fill_size}-byte values")
    parser.streamer.section.emit_bytes(pattern, padding_size // len(pattern))


_BLOCK_INTEGER_SIZES = {"": 2, ".b": 1, ".w": 2, ".l": 4}
_BLOCK_FLOAT_SIZES = {".s": 4, ".d": 8}

DIRECTIVES: dict[str, Callable[[AsmParser], None]] = {
    **{name: partial(parse_integers, size) for name, size in INTEGER_SIZES.items()},
    ".octa": parse_octa,
    ".prefalign": parse_prefalign,
    **dict.fromkeys([".float", ".single", ".dc.s"], partial(parse_floats, 4)),
    **dict.fromkeys([".double", ".dc.d"], partial(parse_floats, 8)),
    ".uleb128": partial(parse_leb128, False),
    ".sleb128": partial(parse_leb128, True),
    ".ascii": partial(parse_strings, b""),
    **dict.fromkeys([".asciz", ".string"], partial(parse_strings, b"\0")),
    **{f".dcb{suffix}": partial(parse_data_block, size, "integer") for suffix, size in _BLOCK_INTEGER_SIZES.items()},
    **{f".dcb{suffix}": partial(parse_data_block, size, "float") for suffix, size in _BLOCK_FLOAT_SIZES.items()},
    **{
        f".ds{suffix}": partial(parse_data_block, size, "zero")
        for suffix, size in (_BLOCK_INTEGER_SIZES | _BLOCK_FLOAT_SIZES | {".x": 12, ".p": 12}).items()
    },
    ".base64": parse_base64,
    ".incbin": parse_incbin,
    ".fill": parse_fill,
    **dict.fromkeys([".zero", ".space", ".skip"], parse_space),
    ".org": parse_org,
    **dict.fromkeys([".align", ".balign"], partial(parse_align, False, 1)),
    ".balignw": partial(parse_align, False, 2),
    **dict.fromkeys([".balignl", ".align32"], partial(parse_align, False, 4)),
    ".p2align": partial(parse_align, True, 1),
    ".p2alignw": partial(parse_align, True, 2),
    ".p2alignl": partial(parse_align, True, 4),
}
