"""Call frame information: the `.cfi_*` directives, and the `.eh_frame` and `.debug_frame` sections in LLVM's layout."""

from collections.abc import Callable
from functools import partial

from amdgpu_core.asm.diagnostic_engine import SourceRange
from amdgpu_core.asm.directives.data import encode_leb128
from amdgpu_core.asm.dwarf import locations
from amdgpu_core.asm.dwarf.line_program import MIN_INSTRUCTION_LENGTH, LocState
from amdgpu_core.asm.dwarf.writer import ADDRESS_SIZE, OFFSET_SIZE, DwarfWriter, encode_uleb128s
from amdgpu_core.asm.fixups import check_value_fits
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.asm.sections import SectionBuffer
from amdgpu_core.diagnostics import Lossy, Rejected
from amdgpu_core.isa.registers import Register
from amdgpu_core.objects.elf.model import SHF_ALLOC
from amdgpu_core.support.records import Record
from amdgpu_core.syntax.identifiers import AsmSymbol
from amdgpu_core.syntax.lexer import END_OF_STATEMENT
from amdgpu_core.syntax.sources import add_source_range

_PROGRAM_COUNTER = 16
_DATA_ALIGNMENT_FACTOR = 4
_EH_FRAME, _DEBUG_FRAME = ".eh_frame", ".debug_frame"

# DW_CFA_* opcodes. The first three encode an operand in their low six bits.
_ADVANCE_LOC, _OFFSET, _RESTORE, _INLINE_OPERAND_LIMIT = 0x40, 0x80, 0xC0, 64
_ADVANCE_OPERAND_SIZES = {0x02: 1, 0x03: 2, 0x04: 4}
"""The operand size of DW_CFA_advance_loc1, 2 and 4, by opcode."""
_OFFSET_EXTENDED, _RESTORE_EXTENDED, _UNDEFINED, _SAME_VALUE, _REGISTER, _SAVE_STATE, _RESTORE_STATE = range(5, 12)
_DEF_CFA, _DEF_CFA_REGISTER, _DEF_CFA_OFFSET, _EXPRESSION = 0x0C, 0x0D, 0x0E, 0x10
_OFFSET_EXTENDED_SF, _VAL_OFFSET, _VAL_OFFSET_SF, _GNU_WINDOW_SAVE, _DEF_ASPACE_CFA = 0x11, 0x14, 0x15, 0x2D, 0x30

# DW_EH_PE_* pointer encodings. The low four bits are the value format, and the high bits are flags.
_POINTER_SIZES = {0x0: 8, 0x2: 2, 0x3: 4, 0x4: 8, 0x8: 8, 0xA: 2, 0xB: 4, 0xC: 8}
_PC_RELATIVE, _INDIRECT, _OMITTED = 0x10, 0x80, 0xFF
_FDE_ENCODING = _PC_RELATIVE | 0xB


class EncodedPointer(Record):
    encoding: int
    symbol: AsmSymbol
    source_range: SourceRange

    @property
    def size(self) -> int:
        return _POINTER_SIZES[self.encoding & 0xF]

    def emit_reference(self, writer: DwarfWriter) -> None:
        writer.emit_reference(self.symbol, self.size, bool(self.encoding & _PC_RELATIVE), self.source_range)


class FrameInfo:
    """The contents of one frame description entry (FDE), from `.cfi_startproc` to `.cfi_endproc`."""

    def __init__(self, parser: AsmParser, is_simple: bool) -> None:
        self.parser = parser
        self.source_range = parser.diagnostics.get_statement_range()
        self.start = parser.streamer.create_temporary_label()
        self.size = self.last_offset = 0
        self.opcodes = bytearray()
        self.labels: list[tuple[int, AsmSymbol]] = []
        self.cfa_offset: int | None = 0
        self.cfa_offset_stack: list[int | None] = []
        self.is_simple, self.is_signal_frame = is_simple, False
        self.return_column: int | None = None
        self.pointers: dict[str, EncodedPointer] = {}
        """By augmentation letter: `P` for the personality routine, and `L` for the LSDA."""

    def add_instructions(self, opcodes: bytes) -> None:
        """Append `opcodes`, after an instruction that advances the location to the current section offset."""
        offset = self.parser.streamer.section.size - self.start.value
        delta, remainder = divmod(offset - self.last_offset, MIN_INSTRUCTION_LENGTH)
        if delta < 0:
            raise Rejected(
                "this directive is at a lower address than the preceding one of its frame", "move it to that subsection"
            )
        if remainder:
            message = f"offset {offset} from .cfi_startproc is not a multiple of {MIN_INSTRUCTION_LENGTH} bytes"
            raise Lossy(message, "put .p2align 2 before this line")
        if delta >= _INLINE_OPERAND_LIMIT:
            opcode, size = next(
                (opcode, size) for opcode, size in _ADVANCE_OPERAND_SIZES.items() if not delta >> 8 * size
            )
            self.opcodes += bytes([opcode]) + delta.to_bytes(size, "little")
        elif delta:
            self.opcodes.append(_ADVANCE_LOC | delta)
        self.opcodes += opcodes
        self.last_offset = offset

    def get_cfa_offset(self) -> int:
        if self.cfa_offset is None:
            message = "assemblers differ on the CFA offset after a .cfi_restore_state that changes it"
            raise Lossy(message, "set the offset with .cfi_def_cfa_offset first")
        return self.cfa_offset

    def get_cie_key(self) -> tuple[object, ...]:
        """Return the key by which `.eh_frame` entries share a common information entry (CIE). It sorts as in LLVM."""
        personality = self.pointers["P"].symbol.name if "P" in self.pointers else ""
        encodings = [self.pointers[letter].encoding if letter in self.pointers else 0 for letter in "PL"]
        column = (self.return_column is None, self.return_column)
        return personality, *encodings, self.is_signal_frame, self.is_simple, column, "L" in self.pointers


class CfiState:
    def __init__(self, parser: AsmParser) -> None:
        self.parser = parser
        self.sections = {_EH_FRAME}
        self.frames: list[FrameInfo] = []
        self.open_frames: dict[SectionBuffer, FrameInfo] = {}

    def on_finish(self) -> None:
        for frame in self.open_frames.values():
            error = Rejected("unterminated .cfi_startproc", "end the frame with .cfi_endproc", code="syntax")
            self.parser.diagnostics.report_error(error, frame.source_range)
        self.frames.sort(key=FrameInfo.get_cie_key)
        for name in sorted(self.sections, reverse=True) if self.frames else ():
            self._emit_frames(DwarfWriter(self.parser, name, SHF_ALLOC * (name == _EH_FRAME)), name == _EH_FRAME)

    def _emit_frames(self, writer: DwarfWriter, is_eh_frame: bool) -> None:
        writer.buffer.section.alignment = max(writer.buffer.section.alignment, ADDRESS_SIZE)
        alignment = 4 if is_eh_frame else ADDRESS_SIZE
        cie_labels: dict[object, AsmSymbol] = {}
        for frame in self.frames:
            cie_key = frame.get_cie_key() if is_eh_frame else frame.return_column
            if cie_key not in cie_labels:
                cie_labels[cie_key] = writer.create_current_label()
                with writer.prefix_length(alignment):
                    self._emit_cie(writer, frame, is_eh_frame)
            with writer.prefix_length(ADDRESS_SIZE if frame is self.frames[-1] else alignment):
                if is_eh_frame:
                    writer.emit_integer(writer.buffer.size - cie_labels[cie_key].value, OFFSET_SIZE)
                    EncodedPointer(_FDE_ENCODING, frame.start, frame.source_range).emit_reference(writer)
                    writer.emit_integer(frame.size, 4)
                    lsda = frame.pointers.get("L")
                    writer.emit_bytes(encode_uleb128s(lsda.size if lsda else 0))
                    if lsda:
                        lsda.emit_reference(writer)
                else:
                    writer.emit_reference(cie_labels[cie_key], OFFSET_SIZE)
                    writer.emit_reference(frame.start, ADDRESS_SIZE)
                    writer.emit_integer(frame.size, ADDRESS_SIZE)
                for offset, symbol in frame.labels:
                    if symbol.section is None:
                        symbol.section, symbol.value = writer.buffer, writer.buffer.size + offset
                writer.emit_bytes(bytes(frame.opcodes))

    def _emit_cie(self, writer: DwarfWriter, frame: FrameInfo, is_eh_frame: bool) -> None:
        dwarf_version = self.parser.get_state(LocState).version
        version = 1 if is_eh_frame or dwarf_version == 2 else min(dwarf_version, 4)
        pointers = {letter: frame.pointers[letter] for letter in "PL" if letter in frame.pointers}
        column = _PROGRAM_COUNTER if frame.return_column is None else frame.return_column
        if version == 1 and column > 0xFF:
            error = Lossy(f"the return column {column} does not fit in a byte", f"use .cfi_sections {_DEBUG_FRAME}")
            self.parser.diagnostics.report_error(error, frame.source_range)
        writer.emit_integer(0 if is_eh_frame else -1, OFFSET_SIZE)  # CIE_id
        writer.emit_integer(version, 1)
        writer.emit_string(f"z{''.join(pointers)}R{'S' * frame.is_signal_frame}".encode() * is_eh_frame)
        if version == 4:
            writer.emit_bytes(bytes([ADDRESS_SIZE, 0]))  # address_size and segment_size
        writer.emit_bytes(encode_uleb128s(MIN_INSTRUCTION_LENGTH, _DATA_ALIGNMENT_FACTOR))
        writer.emit_bytes(bytes([column & 0xFF]) if version == 1 else encode_uleb128s(column))
        if is_eh_frame:
            writer.emit_bytes(encode_uleb128s(len(pointers) + 1 + (pointers["P"].size if "P" in pointers else 0)))
            for letter, pointer in pointers.items():
                writer.emit_integer(pointer.encoding, 1)
                if letter == "P":
                    pointer.emit_reference(writer)
            writer.emit_integer(_FDE_ENCODING, 1)


# Operands


def _parse_register(parser: AsmParser) -> int:
    """Parse a register name or a DWARF register number, and return the number."""
    lexer, operand_parser = parser.lexer, parser.operand_parser
    is_number, start = lexer.is_number_start(lexer.peek_char()), lexer.position
    try:
        if is_number:
            number = parser.expression_parser.parse_absolute()
            if not 0 <= number < 1 << 32:
                raise Lossy(f"DWARF register number {number} is not an unsigned 32-bit integer")
            return number
        parser.context.get_target()
        if lexer.get_slice(start, lexer.find_identifier_end(start)) == b"pc":
            lexer.read_identifier()
            return _PROGRAM_COUNTER
        operand_parser.parse_operands()
        operand = operand_parser.operands.items[0]
        register = operand_parser.interner.get_argument(operand.key) if operand_parser.operands.count else None
        if not isinstance(register, Register):
            lexer.position = start
            raise lexer.make_expected_error("a register, or its DWARF number")
        lexer.position = operand.end
        dwarf_number = register.file.dwarf_number(register.first, register.width) if register.half is None else None
        if dwarf_number is None:
            raise Lossy(f"{register} has no DWARF number", "name a single general register, or write the number")
        return dwarf_number
    except Rejected as error:
        raise add_source_range(error, start, lexer.get_token_end()) from None


def _parse_next_integer(parser: AsmParser) -> int:
    parser.lexer.expect_char(ord(","))
    return parser.expression_parser.parse_absolute()


# Directives


def _parse_sections(parser: AsmParser) -> None:
    lexer, names = parser.lexer, set()
    has_operand = lexer.peek_char() != END_OF_STATEMENT
    while has_operand:
        names.add(lexer.expect_identifier(f"{_EH_FRAME} or {_DEBUG_FRAME}").text)
        has_operand = lexer.accept_char(ord(","))
    for name in sorted(names - {_EH_FRAME, _DEBUG_FRAME}):
        raise Rejected(f"unsupported CFI section {name}", f"use {_EH_FRAME} or {_DEBUG_FRAME}")
    parser.get_state(CfiState).sections = names


def _parse_startproc(parser: AsmParser) -> None:
    state: CfiState = parser.get_state(CfiState)
    is_simple = parser.lexer.peek_char() != END_OF_STATEMENT
    if is_simple and parser.lexer.expect_identifier("simple").text != "simple":
        raise Rejected("the only operand of .cfi_startproc is simple", code="syntax")
    if parser.streamer.section in state.open_frames:
        raise Rejected("a .cfi_startproc is already open", "end the open frame with .cfi_endproc", code="syntax")
    state.open_frames[parser.streamer.section] = FrameInfo(parser, is_simple)
    state.frames.append(state.open_frames[parser.streamer.section])


def _run_cfi_handler(handler: Callable[[AsmParser, FrameInfo], bytes | None], parser: AsmParser) -> None:
    """Call `handler` with the open frame, and append the call frame instructions that it returns, if any."""
    frame = parser.get_state(CfiState).open_frames.get(parser.streamer.section)
    if frame is None:
        raise Rejected("no .cfi_startproc is open in this section", code="syntax")
    if (opcodes := handler(parser, frame)) is not None:
        frame.add_instructions(opcodes)


def _parse_endproc(parser: AsmParser, frame: FrameInfo) -> None:
    frame.size = max(parser.streamer.section.size - frame.start.value, frame.last_offset)
    del parser.get_state(CfiState).open_frames[parser.streamer.section]


def _parse_register_operands(opcode: int, count: int, parser: AsmParser, frame: FrameInfo) -> bytes:
    registers = []
    for index in range(count):
        if index:
            parser.lexer.expect_char(ord(","))
        registers.append(_parse_register(parser))
    return encode_uleb128s(opcode, *registers)


def _parse_def_cfa(opcode: int, parser: AsmParser, frame: FrameInfo) -> bytes:
    register, frame.cfa_offset = _parse_register(parser), _parse_next_integer(parser)
    address_space = [_parse_next_integer(parser)] if opcode == _DEF_ASPACE_CFA else []
    return encode_uleb128s(opcode, register, frame.cfa_offset, *address_space)


def _parse_def_cfa_offset(is_relative: bool, parser: AsmParser, frame: FrameInfo) -> bytes:
    offset = parser.expression_parser.parse_absolute()
    frame.cfa_offset = frame.get_cfa_offset() + offset if is_relative else offset
    return encode_uleb128s(_DEF_CFA_OFFSET, frame.cfa_offset)


def _parse_factored_offset(parser: AsmParser, base: int = 0) -> int:
    offset = _parse_next_integer(parser) - base
    if offset % _DATA_ALIGNMENT_FACTOR:
        raise Lossy(f"offset {offset} from the CFA is not a multiple of {_DATA_ALIGNMENT_FACTOR}")
    return offset // _DATA_ALIGNMENT_FACTOR


def _parse_offset(is_relative: bool, parser: AsmParser, frame: FrameInfo) -> bytes:
    register = _parse_register(parser)
    factored_offset = _parse_factored_offset(parser, frame.get_cfa_offset() if is_relative else 0)
    if factored_offset < 0:
        return encode_uleb128s(_OFFSET_EXTENDED_SF, register) + encode_leb128(factored_offset, True)
    return _encode_register_opcode(_OFFSET, _OFFSET_EXTENDED, register) + encode_uleb128s(factored_offset)


def _parse_val_offset(parser: AsmParser, frame: FrameInfo) -> bytes:
    register, factored_offset = _parse_register(parser), _parse_factored_offset(parser)
    if factored_offset < 0:
        return encode_uleb128s(_VAL_OFFSET_SF, register) + encode_leb128(factored_offset, True)
    return encode_uleb128s(_VAL_OFFSET, register, factored_offset)


def _encode_register_opcode(inline_opcode: int, extended_opcode: int, register: int) -> bytes:
    if register < _INLINE_OPERAND_LIMIT:
        return bytes([inline_opcode | register])
    return encode_uleb128s(extended_opcode, register)


def _parse_restore(parser: AsmParser, frame: FrameInfo) -> bytes:
    return _encode_register_opcode(_RESTORE, _RESTORE_EXTENDED, _parse_register(parser))


def _push_cfa_state(parser: AsmParser, frame: FrameInfo) -> bytes:
    frame.cfa_offset_stack.append(frame.cfa_offset)
    return encode_uleb128s(_SAVE_STATE)


def _pop_cfa_state(parser: AsmParser, frame: FrameInfo) -> bytes:
    if not frame.cfa_offset_stack:
        raise Rejected(".cfi_restore_state has no matching .cfi_remember_state")
    if frame.cfa_offset_stack.pop() != frame.cfa_offset:
        frame.cfa_offset = None
    return encode_uleb128s(_RESTORE_STATE)


def _parse_escape(parser: AsmParser, frame: FrameInfo) -> bytes:
    opcodes = bytearray()
    while not opcodes or parser.lexer.accept_char(ord(",")):
        value = parser.expression_parser.parse_absolute()
        check_value_fits(value, 1)
        opcodes.append(value & 0xFF)
    return bytes(opcodes)


def _parse_next_register(parser: AsmParser) -> int:
    parser.lexer.expect_char(ord(","))
    return _parse_register(parser)


def _parse_next_unsigned(parser: AsmParser) -> int:
    """Parse a size in bits or a lane index."""
    value = _parse_next_integer(parser)
    if not 0 <= value < 1 << 32:
        raise Lossy(f"the size or lane {value} is not an unsigned 32-bit integer")
    return value


def _encode_expression_rule(register: int, expression: bytes) -> bytes:
    return encode_uleb128s(_EXPRESSION, register, len(expression)) + expression


def _parse_register_pair(parser: AsmParser, frame: FrameInfo) -> bytes:
    register = _parse_register(parser)
    pieces = [locations.encode_piece(_parse_next_register(parser), _parse_next_unsigned(parser)) for _ in range(2)]
    return _encode_expression_rule(register, b"".join(pieces))


def _parse_vector_registers(parser: AsmParser, frame: FrameInfo) -> bytes:
    register, lanes = _parse_register(parser), list[tuple[int, int, int]]()
    while not lanes or parser.lexer.peek_char() == ord(","):
        lanes.append((_parse_next_register(parser), _parse_next_unsigned(parser), _parse_next_unsigned(parser)))
    return _encode_expression_rule(register, locations.encode_lanes(lanes))


def _parse_lane_selection(parser: AsmParser) -> bytes:
    lane_size = _parse_next_unsigned(parser)
    return locations.encode_lane_selection(lane_size, _parse_next_register(parser), _parse_next_unsigned(parser))


def _parse_vector_offset(parser: AsmParser, frame: FrameInfo) -> bytes:
    register, selection = _parse_register(parser), _parse_lane_selection(parser)
    spill_location = locations.encode_cfa_offset(_parse_next_integer(parser))
    return _encode_expression_rule(register, locations.encode_register(register) + spill_location + selection)


def _parse_vector_register_mask(parser: AsmParser, frame: FrameInfo) -> bytes:
    register, spill_register = _parse_register(parser), _parse_next_register(parser)
    alternatives = locations.encode_register(register) + locations.encode_register(spill_register)
    return _encode_expression_rule(register, alternatives + _parse_lane_selection(parser))


def _parse_label(parser: AsmParser, frame: FrameInfo) -> None:
    frame.add_instructions(b"")
    symbol = parser.context.define_symbol(parser.lexer.expect_identifier("a label"))
    frame.labels.append((len(frame.opcodes), symbol))


def _parse_pointer(letter: str, parser: AsmParser, frame: FrameInfo) -> None:
    encoding = parser.expression_parser.parse_absolute()
    if encoding == _OMITTED:
        return
    if encoding & ~(_PC_RELATIVE | _INDIRECT) not in _POINTER_SIZES:
        raise Rejected(f"unsupported pointer encoding {encoding:#x}", "0 is absolute, and 0x1b is PC-relative")
    parser.lexer.expect_char(ord(","))
    symbol = parser.context.identifiers.get_or_create_symbol(parser.lexer.expect_identifier("a symbol"))
    symbol.is_referenced = True
    frame.pointers[letter] = EncodedPointer(encoding, symbol, parser.diagnostics.get_statement_range())


def _parse_signal_frame(parser: AsmParser, frame: FrameInfo) -> None:
    frame.is_signal_frame = True


def _parse_return_column(parser: AsmParser, frame: FrameInfo) -> None:
    frame.return_column = _parse_register(parser)


_CFI_HANDLERS: dict[str, Callable[[AsmParser, FrameInfo], bytes | None]] = {
    "endproc": _parse_endproc,
    "def_cfa": partial(_parse_def_cfa, _DEF_CFA),
    "llvm_def_aspace_cfa": partial(_parse_def_cfa, _DEF_ASPACE_CFA),
    "llvm_register_pair": _parse_register_pair,
    "llvm_vector_registers": _parse_vector_registers,
    "llvm_vector_offset": _parse_vector_offset,
    "llvm_vector_register_mask": _parse_vector_register_mask,
    "def_cfa_register": partial(_parse_register_operands, _DEF_CFA_REGISTER, 1),
    "def_cfa_offset": partial(_parse_def_cfa_offset, False),
    "adjust_cfa_offset": partial(_parse_def_cfa_offset, True),
    "offset": partial(_parse_offset, False),
    "rel_offset": partial(_parse_offset, True),
    "val_offset": _parse_val_offset,
    "register": partial(_parse_register_operands, _REGISTER, 2),
    "undefined": partial(_parse_register_operands, _UNDEFINED, 1),
    "same_value": partial(_parse_register_operands, _SAME_VALUE, 1),
    "restore": _parse_restore,
    "remember_state": _push_cfa_state,
    "restore_state": _pop_cfa_state,
    "window_save": partial(_parse_register_operands, _GNU_WINDOW_SAVE, 0),
    "escape": _parse_escape,
    "label": _parse_label,
    "personality": partial(_parse_pointer, "P"),
    "lsda": partial(_parse_pointer, "L"),
    "signal_frame": _parse_signal_frame,
    "return_column": _parse_return_column,
}
DIRECTIVES: dict[str, Callable[[AsmParser], None]] = {
    ".cfi_sections": _parse_sections,
    ".cfi_startproc": _parse_startproc,
    **{f".cfi_{name}": partial(_run_cfi_handler, handler) for name, handler in _CFI_HANDLERS.items()},
}
