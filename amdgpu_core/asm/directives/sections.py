"""Directives that switch sections."""

from collections.abc import Callable
from functools import partial

from amdgpu_core.asm.diagnostic_engine import SourceRange
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.asm.sections import SectionBuffer
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.objects.elf import model
from amdgpu_core.objects.elf.model import SHF_ALLOC, SHF_EXECINSTR, SHF_WRITE, SHT_NOBITS, SHT_PROGBITS
from amdgpu_core.support.native import i64, python_class
from amdgpu_core.syntax.identifiers import AsmSymbol, Identifier
from amdgpu_core.syntax.lexer import END_OF_STATEMENT, Lexer
from amdgpu_core.syntax.literals import parse_unsigned_literal
from amdgpu_core.syntax.sources import decode_text, encode_text
lazy from amdgpu_core.asm.subsections import SubsectionState

SECTION_KINDS = {"progbits": SHT_PROGBITS, "nobits": SHT_NOBITS, "note": model.SHT_NOTE}
SECTION_KINDS |= {"init_array": 14, "fini_array": 15, "preinit_array": 16, "unwind": 0x70000001}
_LLVM_SECTION_KINDS = {"odrtab": 0, "linker_options": 1, "dependent_libraries": 4, "sympart": 5}
_LLVM_SECTION_KINDS |= {"call_graph_profile": 9, "bb_addr_map": 10, "offloading": 11, "lto": 12, "jt_sizes": 13}
_LLVM_SECTION_KINDS |= {"cfi_jump_table": 14, "call_graph": 15}
SECTION_KINDS |= {f"llvm_{name}": 0x6FFF4C00 + number for name, number in _LLVM_SECTION_KINDS.items()}
FLAG_LETTERS = {"a": SHF_ALLOC, "w": SHF_WRITE, "x": SHF_EXECINSTR, "M": model.SHF_MERGE, "S": model.SHF_STRINGS}
FLAG_LETTERS |= {"G": model.SHF_GROUP, "T": model.SHF_TLS, "R": model.SHF_GNU_RETAIN, "e": model.SHF_EXCLUDE}
FLAG_LETTERS |= {"o": model.SHF_LINK_ORDER}
_INHERITS_GROUP = 1 << 32
"""The flag `?`, which is no ELF flag."""
_MAX_SUBSECTION = (1 << 31) - 1
_SUN_FLAGS = {"alloc": SHF_ALLOC, "write": SHF_WRITE, "execinstr": SHF_EXECINSTR, "tls": model.SHF_TLS}
_WRITABLE = SHF_ALLOC | SHF_WRITE
_DEFAULT_ATTRIBUTES = {
    "text": (SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR),
    "rodata": (SHT_PROGBITS, SHF_ALLOC),
    "data": (SHT_PROGBITS, _WRITABLE),
    "bss": (SHT_NOBITS, _WRITABLE),
    "tdata": (SHT_PROGBITS, _WRITABLE | model.SHF_TLS),
    "tbss": (SHT_NOBITS, _WRITABLE | model.SHF_TLS),
    **{name: (SECTION_KINDS[name], _WRITABLE) for name in ("init_array", "fini_array", "preinit_array")},
}
"""The default type and flags of a section named `.KEY` or `.KEY.suffix`."""
_SECTION_ALIASES = {".init": "text", ".fini": "text", ".rodata1": "rodata", ".data1": "data"}
_PREDEFINED_SECTIONS = {
    **dict.fromkeys([".debug_str", ".debug_line_str"], (model.SHF_MERGE | model.SHF_STRINGS, 1)),
    **dict.fromkeys([".eh_frame", ".gcc_except_table"], (SHF_ALLOC, 0)),
    **{f".rodata.cst{size}": (SHF_ALLOC | model.SHF_MERGE, size) for size in (4, 8, 16, 32)},
}
"""The flags and the entry size that LLVM gives these sections if `.section` has only the name."""


@python_class
class SectionState:
    def __init__(self, parser: AsmParser) -> None:
        self.section_stack: list[tuple[SectionBuffer, int, SectionBuffer | None, int]] = []
        """The current and the previous section, each with its subsection."""
        self.sections_by_operand_text: dict[bytes, SectionBuffer] = {}
        """A cache: compilers repeat the same few `.section` directives for every function."""
        self.parser = parser
        self.links: list[tuple[model.Section, AsmSymbol, SourceRange]] = []
        """Each section with the flag `o`, and the symbol whose section it is linked to."""

    def on_finish(self) -> None:
        for section, symbol, source_range in self.links:
            if symbol.section is None:
                error = Rejected(f"the linked-to symbol {symbol.name} is not in a section", code="symbol")
                self.parser.diagnostics.report_error(error, source_range)
            else:
                section.link = symbol.section.section


def _get_default_attributes(name: str) -> tuple[int, int]:
    if name.startswith(".note"):
        return model.SHT_NOTE, 0
    prefix = name.split(".")[1] if name.startswith(".") else ""
    return _DEFAULT_ATTRIBUTES.get(_SECTION_ALIASES.get(name, prefix), (SHT_PROGBITS, 0))


def _switch_section(parser: AsmParser, section: SectionBuffer, subsection: i64) -> None:
    parser.streamer.previous_section = parser.streamer.section
    parser.streamer.previous_subsection = parser.streamer.subsection
    if subsection or parser.streamer.subsection:
        parser.get_state(SubsectionState).switch_subsection(section, subsection)
    elif section is not parser.streamer.section:
        parser.notify_listeners("on_section_exit")
        parser.streamer.section = section
    parser.register_usage.start_region()


def _parse_subsection_number(parser: AsmParser) -> i64:
    number: i64 = 0 if parser.lexer.peek_char() == END_OF_STATEMENT else parser.expression_parser.parse_absolute()
    if not 0 <= number <= _MAX_SUBSECTION:
        raise Rejected(f"subsection {number} is out of range", f"the range is 0 to {_MAX_SUBSECTION}")
    return number


def parse_subsection(parser: AsmParser) -> None:
    _switch_section(parser, parser.streamer.section, _parse_subsection_number(parser))


def parse_standard_section(name: str, kind: int, flags: int, parser: AsmParser) -> None:
    _switch_section(parser, parser.streamer.get_or_create_section(name, kind, flags), _parse_subsection_number(parser))


def _parse_section_name(lexer: Lexer) -> str:
    if lexer.peek_char() == ord('"'):
        return lexer.expect_identifier("a section's name").text
    start: i64 = lexer.position
    while lexer.look_ahead(0) not in b" \t\n\r\f\v\0,;":
        if lexer.look_ahead(0) == ord("/") and lexer.look_ahead(1) in b"/*":
            break
        lexer.position += 1
    if lexer.position == start:
        raise lexer.make_expected_error("a section's name")
    return decode_text(lexer.get_slice(start, lexer.position))


def _parse_section_flags(lexer: Lexer) -> int:
    if lexer.peek_char() != ord("#"):
        raw_text: bytes = lexer.expect_string()
        if raw_text[:1].isdigit():
            return parse_unsigned_literal(raw_text, 32)
        letters = decode_text(raw_text)
        return sum(
            {_INHERITS_GROUP if letter == "?" else _lookup_section_flag(letter, FLAG_LETTERS) for letter in letters}
        )
    flags = 0
    while lexer.accept_char(ord("#")):
        flags |= _lookup_section_flag(lexer.expect_identifier("a section flag").text, _SUN_FLAGS)
        lexer.accept_char(ord(","))
    return flags


def _lookup_section_flag(name: str, flags_by_name: dict[str, int]) -> int:
    if name not in flags_by_name:
        raise Rejected(f"unknown section flag {name}", f"the flags are {', '.join(flags_by_name)}")
    return flags_by_name[name]


def _parse_section_type(lexer: Lexer) -> int:
    if lexer.peek_char() in b"@%":
        lexer.position += 1
    if lexer.is_number_start(lexer.peek_char()):
        return lexer.expect_unsigned(32)
    identifier: Identifier = lexer.expect_identifier("a section type, such as @progbits")
    if identifier.raw_text[:1].isdigit():
        return parse_unsigned_literal(identifier.raw_text, 32)
    type_name = identifier.text
    if type_name not in SECTION_KINDS:
        raise Rejected(f"unknown section type {type_name}", f"the types are {', '.join(SECTION_KINDS)}")
    return SECTION_KINDS[type_name]


def parse_section(parser: AsmParser) -> None:
    lexer: Lexer = parser.lexer
    cache: dict[bytes, SectionBuffer] = parser.get_state(SectionState).sections_by_operand_text
    start, operand_text = lexer.position, lexer.read_rest_of_statement()
    buffer = cache.get(operand_text)
    if buffer is None:
        lexer.position = start
        buffer = _parse_section_operands(parser, _parse_section_name(lexer))
        if b"unique" not in operand_text and b"?" not in operand_text:  # both depend on the preceding source
            cache[operand_text] = buffer
    _switch_section(parser, buffer, 0)


def _parse_name_or_number(lexer: Lexer, expected: str) -> Identifier:
    return lexer.read_identifier() if lexer.is_number_start(lexer.peek_char()) else lexer.expect_identifier(expected)


def _parse_section_operands(parser: AsmParser, name: str) -> SectionBuffer:
    lexer, comma = parser.lexer, ord(",")
    kind, flags = _get_default_attributes(name)
    explicit_flags = _parse_section_flags(lexer) if lexer.accept_char(comma) else 0
    inherits_group, explicit_flags = explicit_flags & _INHERITS_GROUP, explicit_flags & ~_INHERITS_GROUP
    explicit_kind = _parse_section_type(lexer) if lexer.accept_char(comma) else None
    kind, flags = kind if explicit_kind is None else explicit_kind, flags | explicit_flags
    entry_size, is_comdat, unique_id = 0, False, None
    group: Identifier | None = None
    if flags & model.SHF_MERGE:
        lexer.expect_char(comma)
        entry_size = parser.expression_parser.parse_absolute()
        if not 0 < entry_size < 1 << 32:
            raise Rejected(f"entry size {entry_size} is out of range", f"the range is 1 to {(1 << 32) - 1}")
    elif not explicit_flags and explicit_kind is None and name in _PREDEFINED_SECTIONS:
        flags, entry_size = _PREDEFINED_SECTIONS[name]
    linked_name: Identifier | None = None
    if flags & model.SHF_LINK_ORDER:
        lexer.expect_char(comma)
        linked_name = _parse_name_or_number(lexer, "the linked-to symbol")
    if flags & model.SHF_GROUP:
        if inherits_group:
            raise Rejected("the section flags G and ? exclude each other")
        lexer.expect_char(comma)
        group = _parse_name_or_number(lexer, "the name of a section group")
    while lexer.accept_char(comma):
        keyword = lexer.expect_identifier("comdat or unique").text
        if keyword == "comdat" and group:
            is_comdat = True
        elif keyword == "unique":
            lexer.expect_char(comma)
            unique_id = parser.expression_parser.parse_absolute()
        else:
            raise Rejected(f"unexpected operand {keyword}", "comdat must follow a group name; unique takes an ID")
    if inherits_group and parser.streamer.section.group is not None:
        group = parser.context.identifiers.intern_bytes(encode_text(parser.streamer.section.group.name))
        flags, is_comdat = flags | model.SHF_GROUP, parser.streamer.section.section.is_comdat
    unique_key = (group, linked_name, unique_id) if group or linked_name or unique_id is not None else None
    is_new = (name, unique_key) not in parser.streamer.sections
    buffer = parser.streamer.get_or_create_section(name, kind, flags, unique_key)
    if is_new:
        buffer.section.entry_size, buffer.section.is_comdat = entry_size, is_comdat
        buffer.group = group and parser.context.identifiers.get_or_create_symbol(group)
        if linked_name is not None and linked_name.text != "0":
            symbol: AsmSymbol = parser.context.identifiers.get_or_create_symbol(linked_name)
            parser.get_state(SectionState).links.append(
                (buffer.section, symbol, parser.diagnostics.get_statement_range())
            )
    elif (explicit_flags and buffer.section.flags != flags) or explicit_kind not in (None, buffer.section.kind):
        raise Rejected(f"section {name} was already declared with different flags or a different type")
    elif explicit_flags and entry_size != buffer.section.entry_size:
        raise Rejected(f"section {name} was already declared with the entry size {buffer.section.entry_size}")
    return buffer


def parse_pushsection(parser: AsmParser) -> None:
    lexer, streamer = parser.lexer, parser.streamer
    parser.get_state(SectionState).section_stack.append(
        (streamer.section, streamer.subsection, streamer.previous_section, streamer.previous_subsection)
    )
    name = _parse_section_name(lexer)
    name_end: i64 = lexer.position
    subsection: i64 = 0
    if lexer.accept_char(ord(",")) and lexer.peek_char() not in b'"#\n':
        subsection = _parse_subsection_number(parser)
    else:
        lexer.position = name_end
    _switch_section(parser, _parse_section_operands(parser, name), subsection)


def parse_popsection(parser: AsmParser) -> None:
    section_stack = parser.get_state(SectionState).section_stack
    if not section_stack:
        raise Rejected("no .pushsection is open here", code="syntax")
    section, subsection, previous_section, previous_subsection = section_stack.pop()
    _switch_section(parser, section, subsection)
    parser.streamer.previous_section, parser.streamer.previous_subsection = previous_section, previous_subsection


def parse_previous(parser: AsmParser) -> None:
    if parser.streamer.previous_section is None:
        raise Rejected("there is no previous section", code="syntax")
    _switch_section(parser, parser.streamer.previous_section, parser.streamer.previous_subsection)


def parse_ident(parser: AsmParser) -> None:
    comment = parser.streamer.get_or_create_section(".comment", SHT_PROGBITS, model.SHF_MERGE | model.SHF_STRINGS)
    comment.section.entry_size = 1
    comment.emit_bytes(b"\0" * (not comment.size) + parser.lexer.expect_string() + b"\0", 1)


DIRECTIVES: dict[str, Callable[[AsmParser], None]] = {
    **{
        name: partial(parse_standard_section, name, *_DEFAULT_ATTRIBUTES[name[1:]])
        for name in (".text", ".data", ".rodata", ".bss", ".tdata", ".tbss")
    },
    ".section": parse_section,
    ".subsection": parse_subsection,
    ".pushsection": parse_pushsection,
    ".popsection": parse_popsection,
    ".previous": parse_previous,
    ".ident": parse_ident,
}
