"""Directives that preserve the addresses of a disassembly: `.section_address`, `.pc_label` and `.assert_layout`."""

from collections.abc import Callable

from amdgpu_core.asm.diagnostic_engine import SourceRange
from amdgpu_core.asm.fixups import Fixup
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.objects.elf import layout_assertions, model
from amdgpu_core.support.records import Record
from amdgpu_core.syntax.expression_tree import SUBTRACT, Expr
from amdgpu_core.syntax.sources import decode_text

_MAX_ADDRESS = 1 << 47
_MAX_PC_LABEL_DISTANCE = 4096


class _LabelDistance(Record):
    label: Expr
    source_range: SourceRange
    expected: int


class _Assertion(Record):
    description: str
    origin: Expr
    distances: list[_LabelDistance]


class LayoutAssertions:
    """Checks distances within a section at the end of the source, and stores cross-section distances for the linker."""

    def __init__(self, parser: AsmParser) -> None:
        self.parser = parser
        self.assertions: list[_Assertion] = []

    def on_finish(self) -> None:
        for assertion in self.assertions:
            for distance in assertion.distances:
                try:
                    self._check_distance(assertion, distance)
                except Rejected as error:
                    self.parser.diagnostics.report_error(error, distance.source_range)
                    break

    def _check_distance(self, assertion: _Assertion, distance: _LabelDistance) -> None:
        expression_parser = self.parser.expression_parser
        difference = Expr(SUBTRACT, [distance.label, assertion.origin])
        value = expression_parser.evaluator.evaluate_relocatable(difference)
        if (
            value
            and value.added_symbol
            and value.added_symbol.section
            and value.subtracted_symbol
            and value.subtracted_symbol.section
        ):
            self._store_for_linker(assertion, distance)
        elif (actual := expression_parser.evaluate_absolute(difference)) != distance.expected:
            source_range = distance.source_range
            label = decode_text(source_range.frame.text[source_range.start : source_range.end])
            message = layout_assertions.format_violation(assertion.description, label, actual, distance.expected)
            raise Rejected(message, layout_assertions.HINT, code="layout")

    def _store_for_linker(self, assertion: _Assertion, distance: _LabelDistance) -> None:
        parser, source_range = self.parser, distance.source_range
        section = parser.streamer.get_or_create_section(
            model.LAYOUT_ASSERTIONS_SECTION, model.SHT_PROGBITS, model.SHF_EXCLUDE
        )
        for field_offset, address in ((0, assertion.origin), (8, distance.label)):
            parser.streamer.fixups.append(Fixup(section, section.size + field_offset, 8, address, source_range))
        location = source_range.frame.get_location(source_range.start, source_range.end)
        section.emit_bytes(layout_assertions.pack_record(distance.expected, location, assertion.description), 1)


def _parse_address(parser: AsmParser) -> tuple[Expr, SourceRange]:
    lexer = parser.lexer
    lexer.expect_char(ord(","))
    lexer.peek_char()
    start = lexer.position
    parser.expression_parser.parse_expression()
    if parser.expression_parser.expr is None:
        raise Rejected("expected a label, not a constant", code="symbol")
    return parser.expression_parser.expr, SourceRange(lexer.frame, start, lexer.get_token_end())


def parse_assert_layout(parser: AsmParser) -> None:
    """Parse `.assert_layout "description", origin, label, distance[, label, distance]...`."""
    lexer = parser.lexer
    assertion = _Assertion(decode_text(lexer.expect_string()), _parse_address(parser)[0], [])
    while not assertion.distances or lexer.peek_char() == ord(","):
        label, source_range = _parse_address(parser)
        lexer.expect_char(ord(","))
        assertion.distances.append(_LabelDistance(label, source_range, parser.expression_parser.parse_absolute()))
    parser.get_state(LayoutAssertions).assertions.append(assertion)


def parse_section_address(parser: AsmParser) -> None:
    address, section = parser.expression_parser.parse_absolute(), parser.streamer.section.section
    if not 0 < address < _MAX_ADDRESS:
        raise Rejected(f"section address {address:#x} is out of range", f"the range is 1 to {_MAX_ADDRESS - 1:#x}")
    if not section.flags & model.SHF_ALLOC:
        raise Rejected(f"section {section.name} is not loaded, so it has no address", 'add the flag "a"')
    if section.address not in (0, address):
        raise Rejected(f"section {section.name} already has the address {section.address:#x}")
    section.address = address


class PcReadEncodings:
    """The opcode bits of the instructions that read the program counter."""

    def __init__(self, parser: AsmParser) -> None:
        parser.context.get_target()
        instruction_set = parser.context.instruction_set
        self.forms = [
            form for name in sorted(instruction_set.addressing.starts) for form in instruction_set.find_forms(name)
        ]
        self.sizes: dict[bytes, int] = {}

    def find_size(self, code: bytes) -> int:
        """Return the size of the instruction at the start of `code` if it reads the program counter, or else 0."""
        if code not in self.sizes:
            bits = int.from_bytes(code, "little")
            forms = (
                form for form in self.forms if not (bits ^ form.bits) & (form.format.mask | form.format.opcode.mask)
            )
            self.sizes[code] = next((sum(form.sizes(bits)) for form in forms), 0)
        return self.sizes[code]


def parse_pc_label(parser: AsmParser) -> None:
    """Define a label at the end of the nearest preceding instruction that reads the program counter.

    Unlike a plain label, it stays correct if a line is inserted between that instruction and the directive.
    """
    name, section = parser.lexer.expect_identifier("a label"), parser.streamer.section
    encodings = parser.get_state(PcReadEncodings)
    for offset in range(section.size - 4, max(section.size - _MAX_PC_LABEL_DISTANCE, -1), -4):
        if size := encodings.find_size(bytes(section.storage[offset : offset + 8])):
            symbol = parser.context.define_symbol(name)
            symbol.section, symbol.value = section, offset + size
            return
    message = f"no instruction in the {_MAX_PC_LABEL_DISTANCE} bytes before {name.text} reads the program counter"
    raise Rejected(message, "put the directive directly after the instruction that reads it", code="layout")


DIRECTIVES: dict[str, Callable[[AsmParser], None]] = {
    ".section_address": parse_section_address,
    ".pc_label": parse_pc_label,
    ".assert_layout": parse_assert_layout,
}
