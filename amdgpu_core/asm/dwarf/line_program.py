"""The line number program. Compiler output has a `.loc` every few instructions, so rows are encoded immediately."""

from typing import Any, Final, final

from amdgpu_core.asm.directives.data import encode_leb128
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.asm.sections import OutputSizeLimit, SectionBuffer
from amdgpu_core.diagnostics import Rejected, nearest
from amdgpu_core.objects.elf.model import Section
from amdgpu_core.support.native import i64
from amdgpu_core.syntax.identifiers import Identifier
from amdgpu_core.syntax.lexer import END_OF_STATEMENT, INTEGER_TOKEN, Lexer
from amdgpu_core.syntax.sources import SourceError

# The header parameters of the line program, with LLVM's values.
MIN_INSTRUCTION_LENGTH: Final = 4
LINE_BASE: Final = -5
LINE_RANGE: Final = 14
OPCODE_BASE: Final = 13
_MAX_SPECIAL_ADDRESS_DELTA: Final = (255 - OPCODE_BASE) // LINE_RANGE

# Standard opcodes (DW_LNS_*).
_COPY: Final = 1
_ADVANCE_PC: Final = 2
_ADVANCE_LINE: Final = 3
_SET_FILE: Final = 4
_SET_COLUMN: Final = 5
_NEGATE_STMT: Final = 6
_SET_BASIC_BLOCK: Final = 7
_CONST_ADD_PC: Final = 8
_SET_PROLOGUE_END: Final = 10
_SET_EPILOGUE_BEGIN: Final = 11
_SET_ISA: Final = 12
# Extended opcodes (DW_LNE_*).
_END_SEQUENCE: Final = 1
_SET_ADDRESS: Final = 2
_SET_DISCRIMINATOR: Final = 4

_FLAG_OPCODES = {
    "basic_block": _SET_BASIC_BLOCK,
    "prologue_end": _SET_PROLOGUE_END,
    "epilogue_begin": _SET_EPILOGUE_BEGIN,
}
_UINT32_MAX: Final = 0xFFFFFFFF


@final
class LineEntry:
    """A row of the line table: a source location, and the section offset of its code."""

    offset: i64
    file: i64
    line: i64
    column: i64
    is_statement: i64
    isa: i64
    discriminator: i64
    flags: i64
    """Bit `opcode` is set for each of `_FLAG_OPCODES` that applies to this row."""

    def __init__(self) -> None:
        self.file = self.line = self.is_statement = 1
        self.offset = self.column = self.isa = self.discriminator = self.flags = 0


@final
class LineProgram:
    """The line number program of one code section."""

    opcodes: SectionBuffer
    last_entry: LineEntry | None
    """The registers of the state machine after `opcodes`; None between sequences."""
    address_fixups: list[tuple[int, int]]
    """For each DW_LNE_set_address, the offset of its operand in `opcodes`, and the offset in the code section."""
    labels: list[tuple[int, Any]]
    """For each `.loc_label`, its offset in `opcodes` and its symbol."""

    def __init__(self, size_limit: OutputSizeLimit) -> None:
        self.opcodes = SectionBuffer(Section(""), size_limit)
        self.last_entry = None
        self.address_fixups, self.labels = [], []

    def add_entry(self, row: LineEntry) -> None:
        previous: LineEntry = LineEntry() if self.last_entry is None else self.last_entry
        if row.file != previous.file:
            self._emit_standard_opcode(_SET_FILE, row.file, False)
        if row.column != previous.column:
            self._emit_standard_opcode(_SET_COLUMN, row.column, False)
        if row.discriminator:
            self._emit_extended_opcode(_SET_DISCRIMINATOR, encode_leb128(row.discriminator, False))
        if row.isa != previous.isa:
            self._emit_standard_opcode(_SET_ISA, row.isa, False)
        if row.is_statement != previous.is_statement:
            self.opcodes.emit_integer(_NEGATE_STMT, 1)
        opcode: i64
        for opcode in range(_SET_BASIC_BLOCK, OPCODE_BASE if row.flags else 0):
            if row.flags >> opcode & 1:
                self.opcodes.emit_integer(opcode, 1)
        self._emit_advance(self._compute_address_delta(row.offset), row.line - previous.line)
        previous.offset, previous.file, previous.line, previous.column = row.offset, row.file, row.line, row.column
        previous.is_statement, previous.isa = row.is_statement, row.isa
        self.last_entry = previous

    def end_sequence(self, offset: i64) -> None:
        if self.last_entry is None:
            return
        address_delta: i64 = self._compute_address_delta(offset)
        if address_delta == _MAX_SPECIAL_ADDRESS_DELTA:
            self.opcodes.emit_integer(_CONST_ADD_PC, 1)
        elif address_delta:
            self._emit_standard_opcode(_ADVANCE_PC, address_delta, False)
        self._emit_extended_opcode(_END_SEQUENCE, b"")
        self.last_entry = None

    def _compute_address_delta(self, offset: i64) -> i64:
        """Return the distance from the previous row to `offset`, in units of `MIN_INSTRUCTION_LENGTH`.

        At the start of a sequence, or if the distance is not a multiple of that, emit DW_LNE_set_address and return 0.
        """
        if self.last_entry is not None and (offset - self.last_entry.offset) % MIN_INSTRUCTION_LENGTH == 0:
            return (offset - self.last_entry.offset) // MIN_INSTRUCTION_LENGTH
        self._emit_extended_opcode(_SET_ADDRESS, bytes(8))
        self.address_fixups.append((self.opcodes.size - 8, offset))
        return 0

    def _emit_advance(self, address_delta: i64, line_delta: i64) -> None:
        """Advance the address and the line, and append a row. Use a single special opcode if the deltas fit."""
        is_line_out_of_range = not LINE_BASE <= line_delta < LINE_BASE + LINE_RANGE
        if is_line_out_of_range:
            self._emit_standard_opcode(_ADVANCE_LINE, line_delta, True)
            line_delta = 0
        special_opcode: i64 = OPCODE_BASE + line_delta - LINE_BASE
        if not address_delta and not line_delta:
            self.opcodes.emit_integer(_COPY, 1)
        elif special_opcode + address_delta * LINE_RANGE <= 255:
            self.opcodes.emit_integer(special_opcode + address_delta * LINE_RANGE, 1)
        elif special_opcode + (address_delta - _MAX_SPECIAL_ADDRESS_DELTA) * LINE_RANGE <= 255:
            self.opcodes.emit_integer(_CONST_ADD_PC, 1)
            self.opcodes.emit_integer(special_opcode + (address_delta - _MAX_SPECIAL_ADDRESS_DELTA) * LINE_RANGE, 1)
        else:
            self._emit_standard_opcode(_ADVANCE_PC, address_delta, False)
            self.opcodes.emit_integer(_COPY if is_line_out_of_range else special_opcode, 1)

    def _emit_standard_opcode(self, opcode: i64, value: i64, is_signed: bool) -> None:
        self.opcodes.emit_integer(opcode, 1)
        if -64 <= value < 64:
            self.opcodes.emit_integer(value & 0x7F, 1)
        else:
            self.opcodes.emit_bytes(encode_leb128(value, is_signed), 1)

    def _emit_extended_opcode(self, opcode: i64, operand: bytes) -> None:
        self.opcodes.emit_bytes(bytes([0, len(operand) + 1, opcode]) + operand, 1)


@final
class LocState:
    """The state of `.loc`. As in LLVM, a row is pending until the next code, data or `.loc` in the same section."""

    parser: AsmParser
    programs: dict[SectionBuffer, LineProgram]
    files: dict[int, Any]
    """The `FileEntry` of each file number."""
    version: i64
    current_entry: LineEntry
    has_pending_entry: bool

    def __init__(self, parser: AsmParser) -> None:
        self.parser = parser
        self.programs, self.files = {}, {}
        self.version = parser.context.options.dwarf_version
        self.current_entry = LineEntry()
        self.has_pending_entry = False

    def get_program(self, section: SectionBuffer) -> LineProgram:
        program: LineProgram | None = self.programs.get(section)
        if program is None:
            program = self.programs[section] = LineProgram(self.parser.streamer.size_limit)
        return program

    def flush_entry(self, even_if_empty: bool) -> None:
        section: SectionBuffer = self.parser.streamer.section
        if self.has_pending_entry and (even_if_empty or section.size > self.current_entry.offset):
            self.get_program(section).add_entry(self.current_entry)
            self.has_pending_entry = False

    def on_padding(self, size: i64) -> None:
        self.flush_entry(False)
        self.current_entry.offset += size

    def on_section_exit(self) -> None:
        self.flush_entry(False)
        self.has_pending_entry = False


def parse_loc(parser: AsmParser) -> None:
    lexer: Lexer = parser.lexer
    state: LocState = parser.get_state(LocState)
    state.flush_entry(True)
    row: LineEntry = state.current_entry
    row.file = _parse_unsigned(lexer, "a file number", _UINT32_MAX)
    if row.file not in state.files and (row.file or state.version < 5 or not state.files):
        raise Rejected(f"file number {row.file} is not declared", f'declare it with .file {row.file} "name"')
    row.line = row.column = row.isa = row.discriminator = row.flags = 0
    if lexer.is_number_start(lexer.peek_char()):
        row.line = _parse_unsigned(lexer, "a line number", _UINT32_MAX)
    if lexer.is_number_start(lexer.peek_char()):
        row.column = _parse_unsigned(lexer, "a column", 0xFFFF)
    while lexer.peek_char() != END_OF_STATEMENT:
        _parse_loc_option(parser, row)
    if state.version < 4:  # DWARF 4 introduced discriminators
        row.discriminator = 0
    row.offset = parser.streamer.section.size
    state.has_pending_entry = True


def _parse_unsigned(lexer: Lexer, description: str, max_value: i64) -> i64:
    """Parse an integer literal. Operands are separated only by spaces, so an expression could consume the next."""
    if not lexer.is_number_start(lexer.peek_char()):
        raise lexer.make_expected_error(description)
    start: i64 = lexer.position
    value: i64 = lexer.read_number()
    if lexer.number_kind != INTEGER_TOKEN:
        lexer.position = start
        raise lexer.make_expected_error(description)
    return _check_range(lexer, start, value, description, max_value)


def _check_range(lexer: Lexer, start: i64, value: i64, description: str, max_value: i64) -> i64:
    if not 0 <= value <= max_value:
        hint = f"the range is 0 to {max_value}"
        raise SourceError(f"{value} is out of range for {description}", start, lexer.get_token_end(), hint, "lossy")
    return value


def _parse_option_value(parser: AsmParser, start: i64, description: str, max_value: i64) -> i64:
    return _check_range(parser.lexer, start, parser.expression_parser.parse_absolute(), description, max_value)


def _parse_loc_option(parser: AsmParser, row: LineEntry) -> None:
    lexer: Lexer = parser.lexer
    start: i64 = lexer.position
    option: Identifier = lexer.expect_identifier("an option of .loc")
    if option.text == "is_stmt":
        row.is_statement = _parse_option_value(parser, start, "is_stmt", 1)
    elif option.text in _FLAG_OPCODES:
        row.flags |= 1 << _FLAG_OPCODES[option.text]
    elif option.text == "discriminator":
        row.discriminator = _parse_option_value(parser, start, "a discriminator", _UINT32_MAX)
    elif option.text == "isa":
        row.isa = _parse_option_value(parser, start, "an ISA number", 0xFF)
    else:
        hint = nearest(option.text, ["is_stmt", "discriminator", "isa", *_FLAG_OPCODES])
        raise SourceError(f".loc has no option {option.text}", start, lexer.position, hint)
