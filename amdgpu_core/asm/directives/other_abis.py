"""Directives of code object version 2 and of the graphics ABIs (PAL and Mesa), and `.amdgpu_lds`."""

from collections.abc import Callable

from amdgpu_core.asm.directives.blocks import SettingsBlock, TextBlock
from amdgpu_core.asm.directives.kernels import (
    KernelState,
    declare_code_object_version,
    declare_os_abi,
    declare_target,
    emit_note,
    get_descriptor_layout,
    parse_metadata_block,
    parse_target_triple,
)
from amdgpu_core.asm.directives.symbols import is_redeclaration
from amdgpu_core.asm.kernel_checks import KernelDefinition
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.diagnostics import Lossy, Rejected
from amdgpu_core.isa.descriptors import KERNEL_CODE_SIZE
from amdgpu_core.isa.targets import XNACK
from amdgpu_core.objects.elf import model, notes
from amdgpu_core.objects.elf.isa_note import ARCHITECTURE_NAME, VENDOR_NAME, IsaVersion, find_isa_target, pack_isa_note
from amdgpu_core.objects.elf.structures import pack_dwords
from amdgpu_core.syntax.expression_tree import make_constant_expr
from amdgpu_core.syntax.identifiers import NO_BINDING, AsmSymbol
from amdgpu_core.syntax.sources import decode_text, encode_text
lazy from amdgpu_core.asm.metadata_checks import V2_KEYS, MetadataBlock
lazy from amdgpu_core.objects.metadata.document import MetadataError, pack_document, parse_metadata
lazy from amdgpu_core.objects.metadata.pal import parse_pal_metadata
lazy from amdgpu_core.objects.metadata.v2 import V2_METADATA, pack_v2

_COMMA = ord(",")
_MAX_ISA_NAME_LENGTH = 0xFFFE


def _parse_dword(parser: AsmParser, after_comma: bool = True) -> int:
    if after_comma:
        parser.lexer.expect_char(_COMMA)
    value = parser.expression_parser.parse_absolute()
    if not -(1 << 31) <= value < 1 << 32:
        raise Lossy(f"{value} does not fit in 32 bits", f"the range is 0 to {(1 << 32) - 1}")
    return value % (1 << 32)


def _imply_code_object_v2(parser: AsmParser) -> None:
    """Select code object version 2 under HSA, for a directive that is also valid under the graphics ABIs."""
    if parser.context.os_abi == model.OSABI_HSA:
        declare_code_object_version(parser, 2)


# Version and ISA notes


def parse_hsa_code_object_version(parser: AsmParser) -> None:
    major, minor = _parse_dword(parser, after_comma=False), _parse_dword(parser)
    declare_code_object_version(parser, 2)
    emit_note(parser, notes.V2_VERSION, pack_dwords([major, minor]))


def parse_hsa_code_object_isa(parser: AsmParser) -> None:
    lexer = parser.lexer
    declare_code_object_version(parser, 2)
    names = [VENDOR_NAME, ARCHITECTURE_NAME]
    if lexer.peek_char() == ord("\n"):
        version = parser.context.get_target().version
    else:
        version = (_parse_dword(parser, after_comma=False), _parse_dword(parser), _parse_dword(parser))
        for index in range(len(names)):
            lexer.expect_char(_COMMA)
            names[index] = lexer.expect_string()
        if max(map(len, names)) > _MAX_ISA_NAME_LENGTH:
            raise Lossy(f"the vendor or architecture name is longer than {_MAX_ISA_NAME_LENGTH} bytes")
        _check_isa_version(parser, version)
    stored_version = get_descriptor_layout(parser).kernel_code().noted_version(version)
    emit_note(parser, notes.V2_ISA, pack_isa_note(stored_version, *names))


def _check_isa_version(parser: AsmParser, version: IsaVersion) -> None:
    """Warn if an explicit `version` does not match the target. If no target is set, select it by `version`."""
    if parser.context.instruction_set is None and (noted_target := find_isa_target(version)):
        parser.configure_target(noted_target)
    target, layout = parser.context.get_target(), get_descriptor_layout(parser).kernel_code()
    stored_version = layout.noted_version(version)
    if version != target.version and layout.match_isa_version(version) is None:
        message = f"the ISA version is {version}, but {target.name} has version {target.version}"
        hint = "the loader reads this note; omit the operands to use the target's version"
    elif stored_version != version and target.setting(XNACK) is None:
        message = f"the note stores {stored_version}, not {version}, so the code object loads only with xnack on"
        hint = f"assemble for {target.name}:xnack- or {target.name}:xnack+"
    else:
        return
    parser.diagnostics.report_warning(Rejected(message, hint, code="kernel-target"))


def parse_amd_amdgpu_isa(parser: AsmParser) -> None:
    isa_name = parser.lexer.expect_string()
    architecture, target_id = parse_target_triple(parser, decode_text(isa_name))
    if parser.is_ended:
        return
    _imply_code_object_v2(parser)
    if not _is_xnack_alias(parser, target_id):
        declare_target(parser, architecture, target_id)
    emit_note(parser, notes.ISA_NAME, isa_name)


def _is_xnack_alias(parser: AsmParser, target_id: str) -> bool:
    """Return whether `target_id` is the alias that code object version 2 uses for the target with xnack on."""
    if parser.context.instruction_set is None or parser.context.code_object_version != 2:
        return False
    target = parser.context.get_target()
    *_, stepping = get_descriptor_layout(parser).kernel_code().noted_version(target.version)
    return target_id == f"{target.name[:-1]}{stepping:x}"


# Kernels with an amd_kernel_code_t header before their code


def parse_amdgpu_hsa_kernel(parser: AsmParser) -> None:
    symbol = parser.context.identifiers.get_or_create_symbol(parser.lexer.expect_identifier("the kernel's name"))
    _imply_code_object_v2(parser)
    symbol.kind = model.STT_AMDGPU_HSA_KERNEL
    parser.start_kernel_counters(is_reset=True)


def parse_amd_kernel_code(parser: AsmParser) -> None:
    settings = SettingsBlock(parser, ".end_amd_kernel_code_t", separator=ord("="))
    try:
        _imply_code_object_v2(parser)
        layout = get_descriptor_layout(parser).kernel_code()
    except Rejected as error:
        parser.diagnostics.report_error(error, settings.header_range)
        return
    start = parser.streamer.create_temporary_label()
    parser.streamer.section.reserve_bytes(KERNEL_CODE_SIZE)
    kernel = KernelDefinition(start, start, layout, settings.header_range, settings)
    parser.get_state(KernelState).kernels.append(kernel)


def parse_v2_metadata_block(parser: AsmParser) -> None:
    """Parse `.amd_amdgpu_hsa_metadata`. With `verbatim`, store the text unchanged, to keep older tools' formatting."""
    header_range = parser.diagnostics.get_statement_range()
    lexer = parser.lexer
    is_verbatim = lexer.is_identifier_start(lexer.peek_char())
    if is_verbatim and (operand := lexer.read_identifier().text) != "verbatim":
        parser.diagnostics.report_error(Rejected(f"unknown operand {operand}", "the only operand is verbatim"))
    block = TextBlock(parser, ".end_amd_amdgpu_hsa_metadata", is_verbatim)
    try:
        declare_os_abi(parser, model.OSABI_HSA, ".amd_amdgpu_hsa_metadata")
        declare_code_object_version(parser, 2)
    except Rejected as error:
        parser.diagnostics.report_error(error, header_range)
        return
    document = None
    if is_verbatim:
        emit_note(parser, notes.V2_METADATA, encode_text(block.text))
        try:
            document = parse_metadata(block.text, V2_METADATA)
        except MetadataError as error:  # The earliest compilers used other keys.
            warning = Rejected(f"the metadata is not checked: {error.message}", error.hint, code="kernel-metadata")
            parser.diagnostics.report_warning(warning, block.get_source_range(error.line, error.column, error.length))
    elif document := parse_metadata_block(parser, block, lambda text: parse_metadata(text, V2_METADATA)):
        emit_note(parser, notes.V2_METADATA, pack_v2(document))
    if document:
        parser.get_state(KernelState).metadata.append(MetadataBlock(block, document, V2_KEYS))


# PAL metadata


class _PalMetadata:
    """The PAL metadata of one pass: either MessagePack or register pairs. It is emitted as the last note."""

    def __init__(self, parser: AsmParser) -> None:
        self.parser = parser
        self.registers: dict[int, int] = {}
        self.packed = b""

    def reject_duplicate(self, has_earlier: object) -> None:
        if has_earlier:
            message = "an object has only one PAL metadata note, so this would replace the earlier metadata"
            raise Lossy(message, "merge the two into one block")

    def on_finish(self) -> None:
        if self.packed:
            emit_note(self.parser, notes.METADATA, self.packed)
        elif self.registers:
            pairs = sorted(self.registers.items())
            emit_note(self.parser, notes.PAL_REGISTERS, pack_dwords([word for pair in pairs for word in pair]))


def parse_pal_registers(parser: AsmParser) -> None:
    """Parse `register, value` pairs. The values of a repeated register are ORed together."""
    declare_os_abi(parser, model.OSABI_PAL, ".amd_amdgpu_pal_metadata")
    state = parser.get_state(_PalMetadata)
    state.reject_duplicate(state.packed)
    while True:
        register = _parse_dword(parser, after_comma=False)
        state.registers[register] = state.registers.get(register, 0) | _parse_dword(parser)
        if not parser.lexer.accept_char(_COMMA):
            return


def parse_pal_metadata_block(parser: AsmParser) -> None:
    block = TextBlock(parser, ".end_amdgpu_pal_metadata")
    if parser.context.options.os_abi is None and parser.context.previous_pass.os_abi is None:
        declare_os_abi(parser, model.OSABI_PAL, ".amdgpu_pal_metadata")
    state = parser.get_state(_PalMetadata)
    state.reject_duplicate(state.packed or state.registers)
    if document := parse_metadata_block(parser, block, parse_pal_metadata):
        state.packed = pack_document(document)


# LDS variables


class _LdsSymbols:
    def __init__(self, parser: AsmParser) -> None:
        self.parser = parser
        self.symbols: list[AsmSymbol] = []

    def on_finish(self) -> None:
        """As in LLVM, make each symbol without a binding global, and omit it unless a relocation refers to it."""
        for symbol in self.symbols:
            if symbol.binding == NO_BINDING:
                symbol.binding = model.STB_GLOBAL
                symbol.is_omitted = True


def parse_amdgpu_lds(parser: AsmParser) -> None:
    lexer = parser.lexer
    name = lexer.expect_identifier("a symbol")
    lexer.expect_char(_COMMA)
    size = parser.expression_parser.parse_absolute()
    alignment = parser.expression_parser.parse_absolute() if lexer.accept_char(_COMMA) else 4
    max_size = get_descriptor_layout(parser).lds_size
    if not 0 <= size <= max_size:
        raise Rejected(f"size {size} of LDS variable {name.text} is out of range", f"the range is 0 to {max_size}")
    if alignment.bit_count() != 1 or not 0 < alignment < 1 << 31:
        message = f"invalid alignment {alignment} for LDS variable {name.text}"
        raise Rejected(message, "the alignment must be a power of two below 2**31")
    if is_redeclaration(name, model.SHN_AMDGPU_LDS, size, alignment):
        return
    symbol = parser.context.define_symbol(name)
    symbol.kind, symbol.size = model.STT_OBJECT, make_constant_expr(size)
    symbol.special_section, symbol.value = model.SHN_AMDGPU_LDS, alignment
    parser.get_state(_LdsSymbols).symbols.append(symbol)


DIRECTIVES: dict[str, Callable[[AsmParser], None]] = {
    ".hsa_code_object_version": parse_hsa_code_object_version,
    ".hsa_code_object_isa": parse_hsa_code_object_isa,
    ".amd_amdgpu_isa": parse_amd_amdgpu_isa,
    ".amdgpu_hsa_kernel": parse_amdgpu_hsa_kernel,
    ".amd_kernel_code_t": parse_amd_kernel_code,
    ".amd_amdgpu_hsa_metadata": parse_v2_metadata_block,
    ".amd_amdgpu_pal_metadata": parse_pal_registers,
    ".amdgpu_pal_metadata": parse_pal_metadata_block,
    ".amdgpu_lds": parse_amdgpu_lds,
}
